#include "analysis/diff/judge_changes.h"

namespace rocroot {
namespace {

// A lost library or symbol is not among these, since the audit of the outputs finds that.
bool goes_unnoticed_by_loader(const Difference& change) {
  if (change.kind == DifferenceKind::api_changed) return change.effect != Effect::rebuild;
  return change.effect == Effect::silent;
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
  } else if (!change.needed_by.empty() && goes_unnoticed_by_loader(change)) {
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
