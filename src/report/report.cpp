#include "report/report.h"

#include "base/containers.h"

namespace rocroot {

void Report::note_check(const CheckStatus& status) {
  CheckStatus* known =
      first_where(checks, [&](const CheckStatus& each) { return each.check == status.check; });
  if (!known) return checks.push_back(status);
  if (status.status == CheckState::skipped) *known = status;
}

void Report::conclude(bool strict) {
  for (Finding& finding : findings) {
    if (strict && finding.severity == Severity::warning) finding.severity = Severity::error;
    if (finding.severity != Severity::error) continue;
    note_check({finding.check});
    CheckStatus& status =
        *first_where(checks, [&](const CheckStatus& each) { return each.check == finding.check; });
    // A check that could not be finished stays skipped, whatever it found on the way.
    if (status.status != CheckState::skipped || result != Result::error)
      status = {finding.check, CheckState::failed};
    result = std::max(result, Result::fail);
  }
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(a.severity, a.check) < std::tie(b.severity, b.check);
  });
  if (command == "diff" && any_of(changes, [](const Difference& change) { return change.breaking; }))
    result = std::max(result, Result::fail);
}

Findings read_baseline(const fs::path& path) {
  return with_context(fmt::format("{} is not a report saved with --format json", printable(path.native())),
                      [&] {
                        const JsonDocument document(read_file(path, uint64_t{1} << 30));
                        check_format(document.root(), Report::current_format);
                        Findings findings;
                        FieldReader{document.root()}("findings", findings);
                        return findings;
                      });
}

}  // namespace rocroot
