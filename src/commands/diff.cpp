// Reads two releases, compares them, and judges the result.
#include "commands/diff.h"

#include "analysis/diff/builtins.h"
#include "analysis/diff/judge_changes.h"
#include "base/containers.h"
#include "base/parallel.h"
#include "commands/stages/compare.h"
#include "commands/stages/input.h"
#include "commands/stages/interface.h"
#include "commands/stages/kernel_changes.h"
#include "formats/manifest/baseline.h"
#include "formats/recipe/waivers.h"
#include "probe/builtins/builtins.h"
#include "probe/builtins/signatures.h"
#include "probe/scan/text_scan.h"

namespace rocroot {
namespace {

void read_both_releases(Input& old, Input& fresh) {
  const std::array sides{&old, &fresh};
  parallel_for(sides.size(), [&](size_t side) { sides[side]->manifest(); });
  for (Input* side : sides) {
    for (const std::string& kind : fact_kinds()) {
      if (!contains(side->manifest().gathered, kind))
        fail("one of the manifests holds no '{}' facts, so they cannot be compared", kind);
    }
  }
}

std::vector<ProbeCell> builtin_table(Compiler& compiler, const Targets& targets) {
  std::vector<BuiltinRule> rules;
  for (const std::string& name : all_builtins(compiler)) rules.push_back({{name}, targets});
  std::vector<ProbeCell> cells;
  for (const auto& row : probe_builtins(compiler, rules)) append(cells, row);
  return cells;
}

Strings builtins_of_recipe(const Recipe& recipe) {
  Requirements all = recipe.require;
  for (const OutputSpec& output : recipe.outputs) all.add(output.require);
  Strings names;
  for (const ScanRule& rule : all.scans) append(names, builtins_named_in(rule.folder));
  for (const BuiltinRule& rule : all.builtins) append(names, rule.any_of);
  return names;
}

// Empty if any builtin may be in use. Binaries that are already built call none.
std::optional<Strings> builtins_in_use(const DiffScope& scope, const Recipe* recipe) {
  if (scope.only_users) {
    Strings names;
    for (const UserSource& source : scope.users.sources) {
      for (const auto& [name, line] : source.names) names.push_back(name);
    }
    return names;
  }
  if (recipe) return builtins_of_recipe(*recipe);
  return std::nullopt;
}

Targets targets_for_builtins(Input& old, const DiffScope& scope) {
  if (!scope.targets.empty()) return scope.targets;
  const Targets& claimed = old.manifest().toolchain.release_targets;
  return claimed.empty() ? old.compiler().identity().processors : claimed;
}

Differences compare_compilers(Input& old, Input& fresh, const Targets& targets,
                              const std::optional<Strings>& used_builtins) {
  const std::vector<ProbeCell> before = builtin_table(old.compiler(), targets);
  const std::vector<ProbeCell> after = builtin_table(fresh.compiler(), targets);
  Differences changes = diff_builtins(before, after, used_builtins);
  append(changes, diff_processors(old.compiler().identity().processors,
                                  fresh.compiler().identity().processors, targets));
  return changes;
}

}  // namespace

DiffResult run_diff(const DiffRequest& request, const RunOptions& options) {
  Policy policy{.strict = options.strict};
  if (!request.baseline.empty()) policy.baseline = read_baseline(request.baseline);
  if (!request.waivers.empty()) policy.waivers = read_waivers(request.waivers);
  Input old(request.old, options, SdkWheels::are_the_release);
  Input fresh(request.fresh, options, SdkWheels::are_the_release);
  read_both_releases(old, fresh);
  const Manifest before = with_files_beside(old.manifest(), request.old);
  const Manifest after = with_files_beside(fresh.manifest(), request.fresh);
  const Recipe* recipe = fresh.recipe() ? fresh.recipe() : old.recipe();
  if (recipe) {
    policy.unjudged_waivers = recipe->waivers;
    policy.why_unjudged = "a recipe's waivers are judged by its build";
  }

  const DiffScope scope = scope_of(recipe, before, after, request.used_by, request.targets);
  Diff diff = compare_releases(before, after, scope);
  DiffResult report{.release = {fresh.manifest().toolchain, scope.targets},
                    .changes = std::move(diff.changes),
                    .not_compared = std::move(diff.not_compared)};
  CheckResults results = std::move(diff.results);
  append(results.findings, diff.load_faults);
  if (request.builtins) {
    const Targets targets = targets_for_builtins(old, scope);
    append(report.changes, compare_compilers(old, fresh, targets, builtins_in_use(scope, recipe)));
    sort_differences(report.changes);
    report.notes.push_back("builtins were compared on " + join_targets(targets));
    results.coverage.push_back({.check = Check::builtin, .examined = targets.size()});
  } else {
    results.coverage.push_back(
        {.check = Check::builtin, .left_out = "--builtins compares the compilers' builtins and GPUs"});
  }
  if (request.kernels) {
    const KernelComparison kernels = compare_built_kernels(before.tree, after.tree, scope.targets);
    report.kernels = kernels.changes;
    results.add(kernels.results);
  }

  if (!options.manifest.empty()) write_manifest(options.manifest, manifest_json(fresh.manifest()));
  report.verdict = judge_changes(report.changes, scope, Failing::every_break, {{results}}, policy);
  return report;
}

}  // namespace rocroot
