#include "analysis/judge/judge.h"

#include <map>
#include <set>
#include <tuple>

#include "analysis/judge/known_findings.h"
#include "analysis/judge/waivers.h"
#include "base/json.h"

namespace rocroot {
namespace {

Weight weight_of(const Finding& finding) { return finding.weight.value_or(traits_of(finding.check).weight); }

// Use and blame, for the findings on one tree.
Findings weigh(const Examination& examination) {
  std::set<std::string> release_faults;
  if (examination.before_recipe) {
    for (const Finding& finding : *examination.before_recipe) release_faults.insert(finding_key(finding));
  }

  Findings weighed;
  for (Finding finding : examination.results.findings) {
    finding.severity = severity_by_use(finding);
    finding.output = examination.output;
    const bool is_required_error = finding.severity == Severity::error && finding.is_used.value_or(false);
    if (examination.counts_only_required && !is_required_error) continue;

    if (examination.before_recipe && may_be_blamed_on_recipe(finding) &&
        !release_faults.contains(finding_key(finding))) {
      finding.severity = Severity::error;
      finding.hint = "the recipe caused this: " + finding.hint;
    }
    weighed.push_back(std::move(finding));
  }
  return weighed;
}

// A fault that several outputs share is reported once, at its worst.
Findings weigh_all(const Examinations& examinations) {
  Findings all;
  std::map<std::tuple<Check, std::string, std::string, std::string, int>, size_t> places;
  for (const Examination& examination : examinations) {
    for (Finding& finding : weigh(examination)) {
      const std::tuple fault(finding.check, finding.path, finding.message, finding.where.file,
                             finding.where.line);
      const auto [place, is_new] = places.try_emplace(fault, all.size());
      if (is_new) {
        all.push_back(std::move(finding));
      } else if (finding.severity < all[place->second].severity) {
        all[place->second] = std::move(finding);
      }
    }
  }
  return all;
}

// All the runs of each check as one. A gap in any run is a gap in the sum.
class CoverageSums {
 public:
  void add(const Coverage& run) {
    Coverage& sum = sums_.try_emplace(run.check, Coverage{run.check}).first->second;
    sum.examined += run.examined;
    if (sum.if_none.empty()) sum.if_none = run.if_none;
    if (sum.left_out.empty()) sum.left_out = run.left_out;
    if (sum.not_understood.empty()) sum.not_understood = run.not_understood;

    sum.was_asked_for = sum.was_asked_for || run.was_asked_for;
  }

  const std::map<Check, Coverage>& by_check() const { return sums_; }

 private:
  std::map<Check, Coverage> sums_;
};

Finding stale_waiver(const Waiver& waiver) {
  Strings scope{std::string(name_of(waiver.check)), waiver.kind, waiver.path, waiver.target, waiver.subject};
  std::erase(scope, "");
  return {.check = Check::stale_waiver,
          .path = waiver.path,
          .message = fmt::format("the waiver for {} matches nothing", join(scope, " ")),
          .hint = "delete it, or it will hide the fault if that comes back",
          .subject = join(scope, " "),
          .where = waiver.where,
          .severity = Severity::warning};
}

// A waiver is stale only if its check was run to the end.
CheckResults check_waivers(const Policy& policy, const std::vector<Waiver>& idle,
                           const CoverageSums& coverage) {
  CheckResults results;
  for (const Waiver& waiver : idle) {
    const Coverage* covered = lookup(coverage.by_check(), waiver.check);
    if (!covered || covered->left_out.empty()) results.findings.push_back(stale_waiver(waiver));
  }
  if (!policy.waivers.empty()) results.coverage.push_back({Check::stale_waiver, policy.waivers.size()});
  if (!policy.unjudged_waivers.empty())
    results.coverage.push_back({.check = Check::stale_waiver, .left_out = policy.why_unjudged});
  return results;
}

bool is_unmet_request(const Coverage& coverage) {
  return coverage.was_asked_for && (coverage.examined == 0 || !coverage.left_out.empty());
}

CheckStatus status_of_check(const Coverage& coverage, bool found_error) {
  const std::string& reason = coverage.left_out.empty() ? coverage.if_none : coverage.left_out;
  // Such a check stays skipped, whatever it found on the way.
  if (is_unmet_request(coverage)) return {coverage.check, CheckState::skipped, reason};
  if (found_error) return {coverage.check, CheckState::failed};
  if (!coverage.left_out.empty()) return {coverage.check, CheckState::skipped, reason};
  if (!coverage.not_understood.empty()) return {coverage.check, CheckState::skipped, coverage.not_understood};
  if (coverage.examined == 0) return {coverage.check, CheckState::skipped, reason, true};
  return {coverage.check, CheckState::passed};
}

void sort_worst_first(Findings& findings) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::pair(a.severity, name_of(a.check)) < std::pair(b.severity, name_of(b.check));
  });
}

}  // namespace

Severity severity_by_use(const Finding& finding) {
  const Weight weight = weight_of(finding);
  if (weight == Weight::by_use) return finding.is_used.value_or(false) ? Severity::error : Severity::warning;
  if (weight == Weight::error) return Severity::error;
  return weight == Weight::warning ? Severity::warning : Severity::note;
}

bool may_be_blamed_on_recipe(const Finding& finding) {
  return can_be_caused_by_recipe(finding.check) && weight_of(finding) == Weight::by_use &&
         !finding.is_used.value_or(false);
}

Verdict judge(const Examinations& examinations, const Policy& policy) {
  CoverageSums coverage;
  for (const Examination& examination : examinations) {
    for (const Coverage& run : examination.results.coverage) coverage.add(run);
  }

  Findings findings = apply_waivers(weigh_all(examinations), policy.unjudged_waivers).findings;
  Waived waived = apply_waivers(std::move(findings), policy.waivers);
  const CheckResults on_waivers = check_waivers(policy, waived.idle, coverage);
  append(waived.findings, on_waivers.findings);
  for (const Coverage& run : on_waivers.coverage) coverage.add(run);

  Verdict verdict{.findings = new_findings(waived.findings, policy.baseline)};
  verdict.known_findings = waived.findings.size() - verdict.findings.size();

  std::set<Check> with_errors;
  for (Finding& finding : verdict.findings) {
    if (policy.strict && finding.severity == Severity::warning) finding.severity = Severity::error;
    if (finding.severity != Severity::error) continue;
    with_errors.insert(finding.check);
    coverage.add({finding.check, 1});
  }
  sort_worst_first(verdict.findings);

  if (!with_errors.empty()) verdict.result = Result::fail;
  for (const auto& [check, covered] : coverage.by_check()) {
    verdict.checks.push_back(status_of_check(covered, with_errors.contains(check)));
    if (is_unmet_request(covered)) {
      verdict.result = Result::error;
      verdict.error =
          fmt::format("the {} check could not be run: {}", name_of(check), verdict.checks.back().reason);
    }
  }
  return verdict;
}

}  // namespace rocroot
