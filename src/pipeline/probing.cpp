#include "pipeline/probing.h"

#include "base/containers.h"
#include "tree/layout.h"

namespace rocroot {

CompilerLocation compiler_of_tree(const Tree& tree, const fs::path& root, bool is_temporary) {
  const auto clang = find_clang(tree);
  if (!clang)
    fail("the tree has no clang to probe; it was looked for at {}",
         join_some(layout_data().texts("clang"), 2));
  const fs::path real_root = fs::canonical(root);
  return {real_root / clang->str(), real_root, is_temporary};
}

void add_probe_results(Report& report, const ProbeResults& results) {
  if (!results.clang.empty()) report.toolchain.clang = results.clang;
  append(report.probes, results.cells);
  append(report.kernels, results.kernels);
  append(report.uses, results.uses);
  append(report.findings, results.findings);
  for (const std::string& check : results.checks) {
    const std::string* reason = lookup(results.skipped, check);
    report.note_check({check, reason ? CheckState::skipped : CheckState::passed, reason ? *reason : ""});
    if (!reason) continue;
    report.result = Result::error;
    report.error = fmt::format("the {} check could not be run: {}", check, *reason);
  }
}

}  // namespace rocroot
