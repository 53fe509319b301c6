#include "pipeline/recipe_run.h"

#include "audit/weigh.h"
#include "base/containers.h"
#include "output/select.h"
#include "output/shape.h"
#include "pipeline/probing.h"
#include "steps/steps.h"

namespace rocroot {

RecipeRun::RecipeRun(const Recipe& recipe, const RunOptions& options, fs::path work,
                     std::vector<const OutputSpec*> shipped)
    : recipe_(recipe),
      options_(options),
      shipped_(std::move(shipped)),
      work_(std::move(work)),
      staging_(work_ / "files"),
      prepared_(prepare(recipe, staging_, options.fetch, shipped_)) {
  report_.toolchain = whole().toolchain;
  report_.targets = recipe.targets;
  report_.edits = whole().changes;
  std::erase_if(report_.edits, [](const Change& edit) { return edit.by == "source"; });
  report_.note_check({"stale-step"});
  add_findings(prepared_.findings, "");
}

// A fault that several outputs share is reported once, at its worst.
void RecipeRun::add_findings(Findings findings, const std::string& output) {
  for (Finding& finding : findings) {
    const Strings key{finding.check, finding.path, finding.message, std::string(name_of(finding.severity)),
                      std::to_string(finding.where.line)};
    if (!reported_.insert(key).second) continue;
    finding.output = recipe_.outputs.size() > 1 ? output : "";
    report_.findings.push_back(std::move(finding));
  }
}

void RecipeRun::cut_outputs() {
  Analysis analysis(whole());
  for (const OutputSpec& spec : recipe_.outputs) {
    if (!shipped_.empty() && !contains(shipped_, &spec)) {
      is_partial_ = true;
      continue;
    }
    Selection selection = select_output(analysis, spec);
    Workspace workspace(std::move(selection.tree), staging_);
    workspace.findings = std::move(selection.findings);
    if (spec.flat) flatten(workspace, whole());
    if (!spec.flat && spec.has_roots() && recipe_.normalize.sonames)
      add_settled_linker_names(workspace, whole().tree);
    Inputs inputs;
    run_steps(workspace, spec.steps, {recipe_.folder, spec.targets, inputs});
    if (spec.cmake_toolchain) add_cmake_toolchain(workspace, spec.targets, spec.where);
    if (spec.archive) fill_empty_folders(workspace);
    add_findings(std::move(workspace.findings), spec.name);

    Output& output = outputs_.emplace_back(Output{spec, whole(), std::move(selection.reasons)});
    Manifest& manifest = output.manifest;
    output.is_whole = spec.targets == recipe_.targets && workspace.tree() == whole().tree;
    // What the recipe requires of the whole tree, it requires of an output only if that holds it all.
    const bool keeps_all =
        spec.starts_from_everything() && spec.exclude.empty() && spec.steps.empty() && !spec.flat;
    if (!keeps_all)
      manifest.require = {.glibc = recipe_.require.glibc, .host_libraries = recipe_.require.host_libraries};
    manifest.require.add(spec.require);
    manifest.require.add(selection.roots);
    manifest.targets = spec.targets;
    manifest.flat = manifest.flat || spec.flat;
    manifest.tree = workspace.tree();
    append(manifest.changes, workspace.changes);
    append(report_.edits, workspace.changes);
  }
}

void RecipeRun::audit_tree(const Manifest& manifest, const AuditOptions& options, const std::string& output,
                           bool only_what_is_required) {
  Analysis analysis(manifest);
  AuditResult result = run_audit(analysis, options);
  if (only_what_is_required) {
    // The rest matters only in the outputs that ship it.
    std::erase_if(result.findings, [&](const Finding& finding) {
      return finding.severity != Severity::error ||
             (finding.check != "required" && !analysis.is_used(TreePath(finding.path)));
    });
  } else {
    for (const auto& [family, floor] : analysis.survey().highest_floors()) {
      if (version_less(report_.floors[family], floor)) report_.floors[family] = floor;
    }
  }
  blame_recipe(result.findings, [&] {
    if (manifest.tree == prepared_.untouched) return result.findings;
    const Manifest untouched{.toolchain = manifest.toolchain,
                             .targets = manifest.targets,
                             .require = {.host_libraries = manifest.require.host_libraries},
                             .needs = manifest.needs,
                             .tree = prepared_.untouched};
    Analysis before(untouched);
    return run_audit(before, {}, depends_on_cause).findings;
  });
  for (const CheckStatus& status : result.checks) {
    // One output's limit is a check that ran, though another states none.
    const bool ran_elsewhere =
        any_of(report_.checks, [&](const CheckStatus& each) { return each.check == status.check; });
    if (status.status != CheckState::skipped)
      std::erase_if(report_.checks, [&](const CheckStatus& each) { return each.check == status.check; });
    if (status.status != CheckState::skipped || !ran_elsewhere) report_.note_check(status);
  }
  add_findings(std::move(result.findings), output);
}

void RecipeRun::audit(const AuditOptions& options) {
  for (const Output& output : outputs_) audit_tree(output.manifest, options, output.spec.name, false);
  const bool is_covered = any_of(outputs_, [](const Output& output) {
    return output.is_whole && output.spec.starts_from_everything() && output.spec.exclude.empty() &&
           output.spec.steps.empty();
  });
  if (!is_covered) audit_tree(whole(), {}, "", true);
}

void RecipeRun::materialize(Output& output, const fs::path& folder) {
  if (output.folder.empty()) materializer_.write(output.manifest.tree, output.folder = folder);
}

fs::path RecipeRun::view_of_whole() {
  fs::path folder = work_ / "whole";
  if (!status_of(folder)) Materializer::link(whole().tree, folder);
  return folder;
}

void RecipeRun::probe_tree(const fs::path& root, const Requirements& require, const Strings& targets,
                           const std::vector<Manifest*>& holders, const std::string& output) {
  Compiler compiler([&] { return compiler_of_tree(holders[0]->tree, root, true); }, options_.timeout);
  ProbeResults results = run_probes(compiler, require, targets, options_.update_records);
  add_findings(std::exchange(results.findings, {}), output);
  append(headers_, results.headers);
  add_probe_results(report_, results);
  for (ProbeCell& cell : results.cells) cell.detail = cell.command = "";
  for (Manifest* manifest : holders) {
    append(manifest->probes, results.cells);
    append(manifest->kernels, results.kernels);
  }
}

void RecipeRun::probe(const std::function<fs::path(const Output&)>& place) {
  if (recipe_.require.needs_compiler()) {
    Output* same = first_where(outputs_, [](const Output& output) { return output.is_whole; });
    if (same) materialize(*same, place(*same));
    std::vector<Manifest*> holders{&prepared_.whole};
    for (Output& output : outputs_) holders.push_back(&output.manifest);
    probe_tree(same ? same->folder : view_of_whole(), recipe_.require, recipe_.targets, holders, "");
  }
  for (Output& output : outputs_) {
    if (!output.spec.require.needs_compiler()) continue;
    materialize(output, place(output));
    probe_tree(output.folder, output.spec.require, output.spec.targets, {&output.manifest}, output.spec.name);
  }
}

void RecipeRun::skip_probes(const std::string& reason) {
  Requirements all = recipe_.require;
  for (const Output& output : outputs_) all.add(output.spec.require);
  for (const std::string& check : probe_checks(all)) report_.note_check({check, CheckState::skipped, reason});
}

Report RecipeRun::finish(const std::string& command) {
  Report report = report_;
  report.command = command;
  report.note_check({"stale-waiver",
                     is_partial_ && !recipe_.waivers.empty() ? CheckState::skipped : CheckState::passed,
                     is_partial_ && !recipe_.waivers.empty() ? "not every output was built" : ""});
  for (const Waiver& waiver : apply_waivers(report.findings, recipe_.waivers)) {
    const bool was_skipped = any_of(report.checks, [&](const CheckStatus& each) {
      return each.check == waiver.check && each.status == CheckState::skipped;
    });
    if (!is_partial_ && !was_skipped) report.findings.push_back(stale_waiver(waiver));
  }
  return report;
}

}  // namespace rocroot
