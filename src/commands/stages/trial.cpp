#include "commands/stages/trial.h"

#include "base/containers.h"
#include "commands/stages/instructions.h"

namespace rocroot {

RecipeTrial try_recipe(const Recipe& recipe, const Prepared& prepared,
                       const std::vector<const OutputSpec*>& specs, Staging& staging, const fs::path& folder,
                       const RunOptions& options) {
  Outputs outputs = cut_outputs(recipe, prepared.whole, specs, staging, options.host);
  Examined examined = examine_recipe(recipe, prepared, outputs);
  append(examined.examinations,
         check_instructions(recipe, prepared.whole.tree, outputs, ReleaseLlvm::may_run));
  RecipeProbes probes = probe_recipe(recipe, prepared.whole, outputs, folder, options);
  RecipeRuns runs = run_outputs(recipe, prepared.untouched, outputs, folder, options);

  for (Output& output : outputs)
    output.manifest = with_probes(std::move(output.manifest), probes, output.spec->name);
  append(examined.examinations, probes.examinations);
  append(examined.examinations, runs.examinations);
  if (!probes.clang.empty()) examined.release.toolchain.clang = probes.clang;
  Manifest whole = with_probes(prepared.whole, probes);
  Policy policy = policy_of(recipe, outputs, options);
  return {std::move(whole),
          prepared.untouched.bytes(),
          std::move(outputs),
          std::move(examined.release),
          std::move(probes),
          std::move(runs),
          std::move(examined.examinations),
          std::move(policy)};
}

}  // namespace rocroot
