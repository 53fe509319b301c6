// Runs the function of each kind of difference, and weighs what they find by what the user uses.
#include "analysis/diff/diff.h"

#include "analysis/diff/api/api_coverage.h"
#include "analysis/diff/api/c_symbols.h"
#include "analysis/diff/symbol_clash.h"
#include "analysis/diff/used_by.h"
#include "analysis/judge/judge.h"
#include "base/containers.h"
#include "model/user_layer.h"

namespace rocroot {
namespace {

using DifferenceFinder = Candidates (*)(Comparison&);

std::vector<DifferenceFinder> difference_finders() {
  std::vector<DifferenceFinder> finders;
#define OTHER_DIFFERENCE(value, name, effect, listing)
#define TREE_DIFFERENCE(value, name, effect, listing, function) add_once(finders, &(function));
#include "model/differences.def"
#undef OTHER_DIFFERENCE
#undef TREE_DIFFERENCE
  return finders;
}

Findings load_faults_in_scope(const Comparison& comparison) {
  Findings faults;
  for (const Finding& finding : comparison.new_load_faults) {
    if (!comparison.scope.only_users || severity_by_use(finding) == Severity::error)
      faults.push_back(finding);
  }
  return faults;
}

Diff diff_with_users_in_place(const Manifest& old, const Manifest& fresh, Interfaces interfaces,
                              const DiffScope& scope) {
  interfaces.old.api = with_c_symbols(interfaces.old.api, old.tree, fresh.tree);
  interfaces.fresh.api = with_c_symbols(interfaces.fresh.api, fresh.tree, old.tree);
  for (OtherReading& reading : interfaces.other_readings) {
    reading.old = with_c_symbols(reading.old, old.tree, fresh.tree);
    reading.fresh = with_c_symbols(reading.fresh, fresh.tree, old.tree);
  }
  Comparison comparison(old, fresh, interfaces, scope);
  const UsedBy used_by(comparison);
  Diff diff{.not_compared = find_not_compared(comparison, interfaces),
            .load_faults = load_faults_in_scope(comparison)};
  for (const DifferenceFinder find : difference_finders()) {
    for (Candidate& candidate : find(comparison)) diff.changes.push_back(used_by.weigh(std::move(candidate)));
  }
  sort_differences(diff.changes);
  diff.results.add(check_symbol_clashes(comparison));
  diff.results.add(check_api_coverage(comparison, interfaces, diff.not_compared));
  diff.results.add(used_by.check_fit());
  return diff;
}

}  // namespace

Diff diff_trees(const Manifest& old, const Manifest& fresh, const DiffScope& scope,
                const Interfaces& interfaces) {
  if (scope.users.binaries.empty()) return diff_with_users_in_place(old, fresh, interfaces, scope);
  // They must have the same paths over both releases.
  const Tree binaries = moved_clear_of(scope.users.binaries, {&old.tree, &fresh.tree});
  return diff_with_users_in_place(with_user_files(old, binaries, OwnLibraries::found_anywhere),
                                  with_user_files(fresh, binaries, OwnLibraries::found_anywhere), interfaces,
                                  scope);
}

}  // namespace rocroot
