#include "probe/figures.h"

#include "base/cache.h"
#include "base/containers.h"
#include "formats/device/code_object.h"
#include "model/cache_sections.h"

namespace rocroot {
namespace {

constexpr std::string_view planted_kernel = R"(extern "C" __attribute__((global)) void planted(int* p) {
  __attribute__((shared)) volatile int tile[256];
  volatile int spilled[8192];
  spilled[p[0]] = tile[p[1]] = p[2];
  p[3] = spilled[p[4]] + tile[p[5]];
})";

// Occupancy is not in a code object. Clang prints it, a few lines after the kernel's symbol:
//
//   a.hip:1:1: remark: Function Name: _Z4tilePi [-Rpass-analysis=kernel-resource-usage]
//   a.hip:1:1: remark:     Occupancy [waves/SIMD]: 8 [-Rpass-analysis=kernel-resource-usage]
std::map<std::string, uint64_t> occupancies(std::string_view messages) {
  std::map<std::string, uint64_t> by_kernel;
  std::string kernel;
  for (const std::string_view line : split(messages, '\n')) {
    if (has(line, "Function Name: ")) kernel = before(after(line, "Function Name: "), " ");
    if (const auto waves = parse_number(before(after(line, "Occupancy [waves/SIMD]: "), " ")))
      by_kernel[kernel] = *waves;
  }
  return by_kernel;
}

std::string overrun_of(const KernelFigure& figure, const KernelFigures& limits) {
  const uint64_t* limit = lookup(limits, figure.name);
  if (!limit) return "";
  if (figure.more_is_better && figure.value < *limit)
    return fmt::format("{} {} is below the limit of {}", figure.name, figure.value, *limit);
  if (!figure.more_is_better && figure.value > *limit)
    return fmt::format("{} {} is past the limit of {}", figure.name, figure.value, *limit);
  return "";
}

}  // namespace

Strings to_code_object(const fs::path& output) {
  // The last action wins, and this one stops short of the linker, which not every release ships.
  return {"-S", "-Xclang", "-emit-obj", "-Rpass-analysis=kernel-resource-usage", "-fno-caret-diagnostics",
          "-o", output};
}

std::vector<KernelUsage> read_figures(const std::string& code_object, std::string_view messages,
                                      const Target& target) {
  const CodeObject object =
      with_context("cannot read the compiler's output; is one of the flags changing it?",
                   [&] { return read_code_object(code_object, target); });
  const auto waves = occupancies(messages);
  std::vector<KernelUsage> kernels;
  for (const CodeObjectKernel& kernel : object.kernels) {
    KernelUsage usage{.kernel = std::string(kernel.symbol),
                      .target = target,
                      .vgpr = kernel.resources.vgpr,
                      .sgpr = kernel.resources.sgpr,
                      .scratch = kernel.resources.scratch,
                      .lds = kernel.resources.lds,
                      .spills = kernel.resources.spills};
    if (const uint64_t* occupancy = lookup(waves, usage.kernel)) usage.occupancy = *occupancy;
    kernels.push_back(usage);
  }
  std::sort(kernels.begin(), kernels.end(),
            [](const KernelUsage& a, const KernelUsage& b) { return a.kernel < b.kernel; });
  return kernels;
}

Findings judge_limits(const KernelFigures& limits, const std::vector<KernelUsage>& kernels,
                      const Where& rule) {
  const auto names = short_kernel_names(kernels);
  Findings findings;
  for (const KernelUsage& kernel : kernels) {
    if (limits.contains("occupancy") && !kernel.occupancy)
      fail("the compiler did not tell the occupancy of {}, so its limit cannot be checked",
           names.at(kernel.kernel));
    Strings overruns;
    for (const KernelFigure& figure : kernel.figures()) overruns.push_back(overrun_of(figure, limits));
    std::erase(overruns, "");
    if (overruns.empty()) continue;
    findings.push_back({.check = Check::kernel_resources,
                        .message = fmt::format("overrun: {} in {} on {}", join(overruns),
                                               names.at(kernel.kernel), kernel.target),
                        .hint = "make the kernel fit, or change the limit",
                        .subject = kernel.kernel,
                        .target = kernel.target,
                        .kind = "overrun",
                        .where = rule});
  }
  return findings;
}

void prove_limits_can_fail(Compiler& compiler) {
  const Strings key{"control kernel", compiler.identity().setup};
  if (load_cached<bool>(probe_cache, key)) return;

  Strings flags = device_flags(Target(), true);
  append(flags, to_code_object("-"));
  flags.emplace_back(standard_input);
  const ProcessResult result = compiler.run(flags, std::string(planted_kernel));
  if (!result.ok()) fail("the control kernel does not compile\n{}", compiler.complaint(result));
  const auto kernels =
      with_context("the control kernel", [&] { return read_figures(result.out, result.err, Target()); });
  for (const char* figure : {"scratch", "lds"}) {
    if (judge_limits({{figure, 0}}, kernels, {}).empty())
      fail("the control kernel was planted to overrun its {} limit, and did not", figure);
  }
  store_cached(probe_cache, key, true);
}

}  // namespace rocroot
