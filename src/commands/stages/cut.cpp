#include "commands/stages/cut.h"

#include "base/containers.h"
#include "source/user_binaries.h"
#include "transform/outputs/gemm.h"
#include "transform/outputs/select.h"
#include "transform/outputs/shape.h"
#include "transform/outputs/slim.h"
#include "transform/steps/steps.h"

namespace rocroot {
namespace {

Requirements requirements_of_output(const Recipe& recipe, const OutputSpec& spec, const Requirements& roots) {
  Requirements require{.glibc = recipe.require.glibc, .host_libraries = recipe.require.host_libraries};
  if (spec.keeps_everything()) require = recipe.require;
  require.add(spec.require);
  require.add(roots);
  return require;
}

SlimmingSummary make_smaller(Workspace& workspace, const Recipe& recipe, const OutputSpec& spec,
                             Slimmer& slimmer) {
  std::optional<GemmSummary> gemm;
  if (!spec.gemm.empty()) gemm = keep_only_gemm(workspace, spec.gemm, spec.where);
  const bool drops_other_gpus = recipe.drop_other_targets || spec.has_own_targets;
  SlimmingSummary summary =
      slimmer.slim(workspace, drops_other_gpus ? spec.targets : Targets(), spec.strip_debug);
  summary.gemm = std::move(gemm);
  return summary;
}

// `slimmer` is null if no library is to be slimmed.
Output cut_output(const Recipe& recipe, Analysis& whole, const OutputSpec& spec, Staging& staging,
                  Slimmer* slimmer) {
  Selection selection = select_output(whole, spec, read_user_binaries(spec.used_by));
  Workspace workspace(std::move(selection.tree), staging);
  workspace.findings = std::move(selection.findings);
  // First, so that the edits below copy the smaller files.
  SlimmingSummary slimming = slimmer ? make_smaller(workspace, recipe, spec, *slimmer) : SlimmingSummary();
  if (spec.flat) flatten(workspace, whole.manifest);
  if (!spec.flat && spec.has_roots() && recipe.normalize.sonames)
    add_settled_linker_names(workspace, whole.tree);
  Inputs inputs;
  run_steps(workspace, spec.steps, {recipe.folder, spec.targets, inputs});
  if (spec.cmake_toolchain) add_cmake_toolchain(workspace, spec.targets, spec.where);
  if (spec.archive) fill_empty_folders(workspace);

  Output output{.spec = &spec,
                .manifest = whole.manifest,
                .findings = std::move(workspace.findings),
                .inputs = std::move(inputs),
                .slimming = std::move(slimming)};
  output.is_whole =
      spec.keeps_everything() && spec.targets == recipe.targets && workspace.tree() == whole.tree;
  output.manifest.require = requirements_of_output(recipe, spec, selection.roots);
  output.manifest.targets = spec.targets;
  output.manifest.flat = whole.manifest.flat || spec.flat;
  output.manifest.tree = workspace.tree();
  append(output.manifest.changes, workspace.changes);
  return output;
}

}  // namespace

std::vector<const OutputSpec*> chosen_outputs(const Recipe& recipe, const Strings& names) {
  std::vector<const OutputSpec*> chosen;
  Strings known;
  for (const OutputSpec& spec : recipe.outputs) {
    known.push_back(spec.name);
    if (names.empty() || contains(names, spec.name)) chosen.push_back(&spec);
  }
  for (const std::string& name : names) {
    if (!contains(known, name)) fail("the recipe has no output '{}', only {}", printable(name), join(known));
  }
  return chosen;
}

Outputs cut_outputs(const Recipe& recipe, const Manifest& whole, const std::vector<const OutputSpec*>& specs,
                    Staging& staging, Slimming slimming) {
  Analysis analysis(whole);
  Slimmer slimmer(staging);
  Outputs outputs;
  for (const OutputSpec* spec : specs)
    outputs.push_back(
        cut_output(recipe, analysis, *spec, staging, slimming == Slimming::skipped ? nullptr : &slimmer));
  return outputs;
}

std::vector<Change> reported_edits(const Manifest& whole, const Outputs& outputs) {
  std::vector<Change> edits = whole.changes;
  // What `source.exclude` leaves out may be most of a release.
  std::erase_if(edits, [](const Change& edit) { return edit.by == excluded_by_source; });
  for (const Output& output : outputs)
    append(edits, std::span(output.manifest.changes).subspan(whole.changes.size()));
  return edits;
}

}  // namespace rocroot
