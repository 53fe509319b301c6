#include "model/probe_results.h"

#include "base/demangle.h"
#include "model/kernels/names.h"

namespace rocroot {

std::vector<KernelFigure> KernelUsage::figures() const {
  std::vector<KernelFigure> known{{"vgpr", vgpr}, {"sgpr", sgpr}, {"scratch", scratch}, {"lds", lds}};
  if (spills) known.push_back({"spills", *spills});
  if (occupancy) known.push_back({.name = "occupancy", .value = *occupancy, .more_is_better = true});
  return known;
}

std::map<std::string, std::string> short_kernel_names(const std::vector<KernelUsage>& kernels) {
  constexpr size_t longest_name = 64;
  std::map<std::string, std::string> names;
  std::map<std::string, size_t> uses;
  for (const KernelUsage& kernel : kernels) {
    if (names.contains(kernel.kernel)) continue;
    const std::string name = shortened(qualified_kernel_name(kernel.kernel), longest_name);
    names[kernel.kernel] = name;
    ++uses[name];
  }
  for (auto& [symbol, name] : names) {
    if (uses[name] > 1) name = demangled(symbol);
  }
  return names;
}

}  // namespace rocroot
