#include "analysis/diff/judge_changes.h"

namespace rocroot {
namespace {

// A lost library or symbol is not among these, since the audit of the outputs finds that.
bool goes_unnoticed_by_loader(const Difference& change) {
  if (change.summary == opened_name_summary) return true;
  if (change.kind == DifferenceKind::api_changed) return change.effect != Effect::rebuild;
  return change.effect == Effect::silent;
}

// The compiler and the link check decide the rest of what a project needs.
bool stops_configuring(const Difference& change) {
  const bool is_about_package =
      change.kind == DifferenceKind::package_removed || change.kind == DifferenceKind::package_changed;
  // The build machine may well have what a package has started to need.
  return is_about_package && !change.used_at.empty() && !change.summary.starts_with("needs ");
}

// A change that breaks the recipe is a finding of the check whose promise it breaks.
Finding finding_in_scope(const Difference& change, const DiffScope& scope) {
  Finding finding = finding_of(change);
  if (!scope.recipe || scope.only_users) return finding;
  if (change.kind == DifferenceKind::header_broken &&
      scope.recipe->required.contains(TreePath(change.name))) {
    finding.check = Check::required;
    finding.path = change.name;
    finding.hint = "supply what it lacks, or waive this if every build machine has it";
  } else if (stops_configuring(change)) {
    finding.check = Check::project;
    finding.hint = "CMake no longer configures the project; change " + join_some(change.used_at, 3);
  } else if (change.reaches_binary() && goes_unnoticed_by_loader(change)) {
    finding.check = Check::used_by;
    finding.hint = "build them for the new release, and then waive this; ld.so does not notice such a change";
  }
  return finding;
}

}  // namespace

Verdict judge_changes(Differences& changes, const DiffScope& scope, Failing failing,
                      Examinations examinations, const Policy& policy) {
  CheckResults& results = examinations.emplace_back().results;
  if (failing == Failing::every_break) results.coverage.push_back({Check::breaking, 1});
  std::multimap<std::pair<std::string, std::string>, Difference*> by_finding;
  for (Difference& change : changes) {
    if (!change.breaking) continue;
    Finding& finding = results.findings.emplace_back(finding_in_scope(change, scope));
    if (failing == Failing::recipe_breaks && finding.check == Check::breaking) finding.weight = Weight::note;
    by_finding.emplace(std::pair(finding.path, finding.message), &change);
    change.in_baseline = true;  // unless the verdict has its finding
  }

  Verdict verdict = judge(examinations, policy);
  for (const Finding& finding : verdict.findings) {
    const auto [first, last] = by_finding.equal_range({finding.path, finding.message});
    for (auto each = first; each != last; ++each) {
      each->second->in_baseline = false;
      each->second->waived = finding.waived;
    }
  }
  std::erase_if(verdict.findings, [&](const Finding& finding) {
    return failing == Failing::every_break ? is_about_change(finding) : finding.check == Check::breaking;
  });
  return verdict;
}

}  // namespace rocroot
