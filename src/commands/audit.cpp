#include "commands/audit.h"

#include "analysis/device_code.h"
#include "base/containers.h"
#include "commands/stages/examine.h"
#include "commands/stages/input.h"
#include "commands/stages/instructions.h"
#include "commands/stages/probing.h"
#include "formats/manifest/baseline.h"
#include "formats/recipe/requirements.h"
#include "formats/recipe/waivers.h"
#include "model/user_layer.h"

namespace rocroot {
namespace {

constexpr const char* runs_nothing = "audit runs nothing; build and probe do";

Requirements profile_requirements(const Strings& profiles, const Targets& targets) {
  // A profile's probes are skipped, so it does not matter that they may have no target.
  const Targets probe_targets = targets.empty() ? Targets{Target("any")} : targets;
  Inputs inputs;
  Requirements require;
  for (const std::string& name : profiles) require.add(load_profile(name, {"", probe_targets, inputs}));
  return require;
}

// The product on a machine where that release is installed.
Manifest on_release(const Manifest& product, const AuditRequest& request, const RunOptions& options) {
  Manifest release = Input(request.with, options).manifest();
  release.require = {.host_libraries = product.require.host_libraries};
  // The product need not run on every GPU that the release is built for.
  release.toolchain.release_targets.clear();
  Manifest joined = with_user_files(release, as_user_files(product.tree), OwnLibraries::found_by_search_path);
  joined.is_product = true;
  joined.rocm_from_host.clear();
  joined.targets = product.targets;
  joined.waivers = product.waivers;
  std::erase_if(joined.gathered, [&](const std::string& kind) { return !contains(product.gathered, kind); });
  return joined;
}

// Of a release beside a product, only the rows of what the product uses.
std::vector<DeviceRow> device_rows_in_use(Analysis& analysis) {
  if (!analysis.manifest.is_product) return device_table(analysis.tree);
  Tree used;
  for (const auto& [path, entry] : analysis.tree) {
    if (analysis.is_part_of_product(path) || analysis.is_used(path)) used.put(path, entry);
  }
  return device_table(used);
}

AuditResult audit_tree_input(Input& input, const AuditRequest& request, const RunOptions& options,
                             Policy policy) {
  // Before the input is read, so that a mistyped name is refused at once.
  const Requirements profiles = profile_requirements(request.profiles, request.targets);
  Manifest manifest = input.manifest();
  if (!any_of(manifest.tree, [](const auto& each) { return !each.second.is_directory(); }))
    fail("{} holds no file, so there is nothing to audit", printable(request.input.native()));
  if (!request.with.empty()) manifest = on_release(manifest, request, options);
  if (!request.targets.empty()) manifest.targets = request.targets;
  manifest.require.add(profiles);

  Analysis analysis(manifest);
  const Examination audited{run_audit(analysis, {.demands_targets = !request.targets.empty()})};
  // A sysroot's own waivers may be for findings that only its build could make.
  policy.unjudged_waivers = manifest.waivers;
  policy.why_unjudged = "a sysroot's waivers are judged by its build";

  const Examination on_instructions{check_instructions(manifest.require, manifest.tree)};
  AuditResult result{
      .verdict = judge({audited, on_instructions, skipped_probes(manifest.require, runs_nothing)}, policy),
      .release = {manifest.toolchain, manifest.targets},
      .probes = {manifest.probes, manifest.kernels},
      .device_code = device_rows_in_use(analysis)};
  add_host_needs(result.release, analysis);
  return result;
}

AuditResult audit_recipe_input(Input& input, const AuditRequest& request, const RunOptions& options,
                               Policy policy) {
  Recipe& recipe = *input.recipe();
  if (!request.targets.empty()) {
    recipe.targets = request.targets;
    for (OutputSpec& output : recipe.outputs) output.targets = request.targets;
  }
  recipe.require.add(profile_requirements(request.profiles, recipe.targets));
  append(policy.waivers, recipe.waivers);

  const Prepared& prepared = input.prepared();
  const Outputs outputs = cut_outputs(recipe, prepared.whole, chosen_outputs(recipe), input.staging(),
                                      options.host, Slimming::skipped);
  Examined examined =
      examine_recipe(recipe, prepared, outputs, {.demands_targets = !request.targets.empty()});
  append(examined.examinations,
         check_instructions(recipe, prepared.whole.tree, outputs, ReleaseLlvm::must_not_run));
  examined.examinations.push_back(skipped_probes(recipe.require, runs_nothing));
  for (const OutputSpec& output : recipe.outputs)
    examined.examinations.push_back(skipped_probes(output.require, runs_nothing));
  const auto has_runs = [](const OutputSpec& output) { return !output.require.runs.empty(); };
  if (!recipe.require.runs.empty() || any_of(recipe.outputs, has_runs))
    examined.examinations.push_back({{.coverage = {{.check = Check::run, .left_out = runs_nothing}}}});
  return {.verdict = judge(examined.examinations, policy),
          .release = examined.release,
          .device_code = device_table(prepared.whole.tree),
          .edits = reported_edits(prepared.whole, outputs)};
}

}  // namespace

AuditResult run_audit_command(const AuditRequest& request, const RunOptions& options) {
  Policy policy{.strict = options.strict};
  if (!request.baseline.empty()) policy.baseline = read_baseline(request.baseline);
  if (!request.waivers.empty()) policy.waivers = read_waivers(request.waivers);

  Input input(request.input, options);
  if (input.recipe() && !request.with.empty())
    fail("--with is for a product; a recipe names its own release");
  AuditResult result = input.recipe() ? audit_recipe_input(input, request, options, policy)
                                      : audit_tree_input(input, request, options, policy);
  if (const size_t known = result.verdict.known_findings; known > 0)
    result.notes.push_back(fmt::format("{} in the baseline not shown", counted(known, "finding")));
  if (!options.manifest.empty()) write_manifest(options.manifest, manifest_json(input.manifest()));
  return result;
}

}  // namespace rocroot
