#include "commands/kernels.h"

#include "analysis/judge/judge.h"
#include "commands/stages/input.h"
#include "commands/stages/kernels.h"

namespace rocroot {
namespace {

// A kernel that only traps is of note if it does work on another GPU, so with one GPU nothing is decoded.
KernelQuery::Depth depth_for(const KernelsRequest& request) {
  if (!request.uses.empty()) return KernelQuery::Depth::instructions;
  return request.targets.size() == 1 ? KernelQuery::Depth::figures : KernelQuery::Depth::traps;
}

Strings targets_without_code(const Targets& targets, const std::vector<GpuCode>& code) {
  Strings lacking;
  for (const Target& target : targets) {
    const KernelQuery for_it{{target}};
    if (!any_of(code, [&](const GpuCode& object) { return for_it.wants(object.target); }))
      lacking.push_back(target);
  }
  return lacking;
}

// The search was asked for on the GPUs that were named. With none named, it is enough that some were
// searched.
Coverage search_coverage(const KernelsRequest& request, const std::vector<GpuCode>& code) {
  const size_t decoded = count_where(code, [](const GpuCode& object) { return object.not_decoded.empty(); });
  Coverage coverage{.check = Check::instructions, .examined = decoded};
  if (decoded == code.size() || (decoded > 0 && request.targets.empty())) return coverage;
  coverage.left_out = join(decoding_gaps(code), "; ");
  coverage.was_asked_for = true;
  return coverage;
}

size_t functions_with_uses(const std::vector<GpuCode>& code) {
  size_t functions = 0;
  for (const GpuCode& object : code)
    functions +=
        count_where(object.functions, [](const Instructions& function) { return !function.used.empty(); });
  return functions;
}

}  // namespace

KernelsResult run_kernels(const KernelsRequest& request, const RunOptions& options) {
  Input input(request.input, options);
  const Tree& tree = input.manifest().tree;
  // Only a search runs anything from the input.
  GpuDecoder decoder(request.uses, request.uses.empty() ? nullptr : release_llvm_finder(tree));
  KernelInventory inventory = read_tree_kernels(tree, {request.targets, depth_for(request)}, decoder);

  const Strings lacking = targets_without_code(request.targets, inventory.code);
  if (inventory.code.empty() && inventory.damage.empty()) {
    fail("{} holds no GPU code{}{}", printable(request.input.native()),
         lacking.empty() ? "" : " for " + join(lacking),
         inventory.not_read.empty() ? "" : " that can be read: " + printable(inventory.not_read[0]));
  }
  CheckResults results = damage_results(inventory);
  if (!request.uses.empty()) results.coverage.push_back(search_coverage(request, inventory.code));

  KernelsResult result{
      .verdict = judge({{results}}, {}), .uses = request.uses, .not_checked = inventory.not_read};
  if (result.verdict.result != Result::error) append(result.not_checked, decoding_gaps(inventory.code));
  if (!lacking.empty()) result.notes.push_back("there is no code for " + join(lacking));
  if (const size_t functions = functions_with_uses(inventory.code); functions > 0)
    result.notes.push_back(
        fmt::format("{} is also in {} that kernels call", request.uses, counted(functions, "function")));
  result.code = std::move(inventory.code);
  return result;
}

}  // namespace rocroot
