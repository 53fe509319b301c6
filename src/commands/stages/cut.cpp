#include "commands/stages/cut.h"

#include "base/containers.h"
#include "base/parallel.h"
#include "commands/stages/product.h"
#include "source/user_binaries.h"
#include "transform/outputs/gemm.h"
#include "transform/outputs/sbom.h"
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

// Files from a folder that is not pinned have none yet.
void add_missing_hashes(Workspace& workspace) {
  std::map<const Content*, std::shared_ptr<Content>> hashed;
  for (const auto& [path, entry] : workspace.tree()) {
    if (entry.is_file() && entry.content->sha256.empty())
      hashed.try_emplace(entry.content.get(), std::make_shared<Content>(*entry.content));
  }
  if (hashed.empty()) return;
  const std::vector<std::pair<const Content*, std::shared_ptr<Content>>> jobs(hashed.begin(), hashed.end());
  parallel_for(jobs.size(), [&](size_t i) { jobs[i].second->sha256 = sha256_of(*jobs[i].first); });
  Tree tree = workspace.tree();
  for (const auto& [path, entry] : workspace.tree()) {
    if (const auto* content = lookup(hashed, entry.content.get()))
      tree.put(path, Entry::file(*content, entry.mode));
  }
  workspace.narrow_to(tree);
}

// `slimmer` is null if no library is to be slimmed.
Output cut_output(const Recipe& recipe, Analysis& whole, const OutputSpec& spec, Staging& staging,
                  const fs::path& host, Slimmer* slimmer) {
  std::optional<Product> product;
  if (!spec.add.empty()) product.emplace(recipe, spec, host);
  Selection selection =
      product ? product->select(whole.manifest) : select_output(whole, spec, read_binaries_of(spec));
  Output output{.spec = &spec, .manifest = whole.manifest};
  Manifest& manifest = output.manifest;
  manifest.require = requirements_of_output(recipe, spec, selection.roots);
  manifest.targets = spec.targets;
  manifest.is_product = product.has_value();

  Workspace workspace(std::move(selection.tree), staging);
  workspace.findings = std::move(selection.findings);
  if (product) product->add_own_files(workspace, manifest);
  // Before the other edits, so that those copy the smaller files.
  if (slimmer) output.slimming = make_smaller(workspace, recipe, spec, *slimmer);
  if (spec.flat) flatten(workspace, manifest);
  manifest.flat = manifest.flat || spec.flat;
  if (product) product->relocate(workspace, manifest);
  if (!product && !spec.flat && spec.has_roots() && recipe.normalize.sonames)
    add_settled_linker_names(workspace, whole.tree);
  run_steps(workspace, spec.steps, {recipe.folder, spec.targets, output.inputs});
  if (spec.cmake_toolchain) add_cmake_toolchain(workspace, spec.targets, spec.where);
  if (spec.archive) fill_empty_folders(workspace);
  add_missing_hashes(workspace);
  if (spec.sbom)
    add_sbom(workspace, manifest, spec.name, product ? product->host_packages() : HostPackages());
  if (product) product->finish(workspace, output);

  output.findings = std::move(workspace.findings);
  output.is_whole =
      spec.keeps_everything() && spec.targets == recipe.targets && workspace.tree() == whole.tree;
  manifest.tree = workspace.tree();
  append(manifest.changes, workspace.changes);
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
                    Staging& staging, const fs::path& host, Slimming slimming) {
  Analysis analysis(whole);
  Slimmer slimmer(staging);
  Outputs outputs;
  for (const OutputSpec* spec : specs)
    outputs.push_back(cut_output(recipe, analysis, *spec, staging, host,
                                 slimming == Slimming::skipped ? nullptr : &slimmer));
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
