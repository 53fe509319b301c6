#include "commands/stages/examine.h"

#include "analysis/blame.h"
#include "base/containers.h"

namespace rocroot {
namespace {

Examination audit_tree(Analysis& analysis, const Prepared& prepared, const AuditOptions& options) {
  Examination examination{.results = run_audit(analysis, options)};
  examination.before_recipe = faults_before_recipe(examination.results.findings, analysis.manifest,
                                                   prepared.untouched, prepared.first_recipe_change);
  return examination;
}

// The lines of a recipe that can stop fitting the release are its steps and its globs.
Coverage step_coverage(size_t lines) { return {Check::stale_step, lines, "the recipe has no steps"}; }

}  // namespace

void add_host_needs(ReleaseSummary& release, Analysis& analysis) {
  for (const auto& [family, floor] : analysis.survey().highest_floors()) {
    if (version_less(release.floors[family], floor)) release.floors[family] = floor;
  }
  add_host_libraries(release.host_libraries, analysis);
}

std::string output_label(const Recipe& recipe, const OutputSpec& spec) {
  return recipe.outputs.size() > 1 ? spec.name : "";
}

Examined examine_recipe(const Recipe& recipe, const Prepared& prepared, const Outputs& outputs,
                        const AuditOptions& options) {
  Examined examined{.release = {prepared.whole.toolchain, recipe.targets}};
  Examinations& examinations = examined.examinations;
  Findings of_release = prepared.findings;
  // A product takes so little of a release that the audit of the output says all that matters.
  if (all_of(outputs, [](const Output& output) { return output.manifest.is_product; }))
    std::erase_if(of_release, [](const Finding& finding) { return finding.check != Check::stale_step; });
  examinations.push_back({{of_release, {step_coverage(recipe.steps.size() + recipe.exclude.size())}}});

  for (const Output& output : outputs) {
    const OutputSpec& spec = *output.spec;
    const Coverage lines = step_coverage(spec.steps.size() + spec.include.size() + spec.exclude.size());
    examinations.push_back({{output.findings, {lines}}, output_label(recipe, spec)});

    Analysis analysis(output.manifest);
    examinations.push_back(audit_tree(analysis, prepared, options));
    examinations.back().output = output_label(recipe, spec);
    add_host_needs(examined.release, analysis);
  }

  // What the recipe requires must be sound even if no output ships it.
  const bool ships_whole_tree = any_of(outputs, [](const Output& output) { return output.is_whole; });
  if (!ships_whole_tree && prepared.whole.require.names_entries()) {
    Analysis analysis(prepared.whole);
    examinations.push_back({.results = run_audit(analysis), .counts_only_required = true});
  }
  return examined;
}

Policy policy_of(const Recipe& recipe, const Outputs& outputs, const RunOptions& options) {
  if (outputs.size() == recipe.outputs.size()) return {.waivers = recipe.waivers, .strict = options.strict};
  return {.unjudged_waivers = recipe.waivers,
          .why_unjudged = "not every output was built",
          .strict = options.strict};
}

}  // namespace rocroot
