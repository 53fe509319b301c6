// What the checks hand to the judge, and what the judge makes of it.
#pragma once

#include "base/containers.h"
#include "model/finding.h"

namespace rocroot {

// What one run of a check looked at. A check passes only if it examined something and left nothing out.
struct Coverage {
  Check check{};
  size_t examined = 0;
  // Why there was nothing to examine, as in "the tree has no links". It is read only if `examined` is 0.
  std::string if_none;
  // What should have been examined and was not, and why. Lines after the first are another program's words.
  std::string left_out;
  // The user asked for this very check, so the job is not done unless it covers something and is finished.
  bool was_asked_for = false;
  // What was seen, and is in a form that rocroot cannot read. A report lists it, and it fails nothing.
  std::string not_understood;
};

struct CheckResults {
  Findings findings;
  std::vector<Coverage> coverage;

  void add(const CheckResults& more) {
    append(findings, more.findings);
    append(coverage, more.coverage);
  }
};

enum class CheckState { passed, failed, skipped };
constexpr auto names_of(CheckState /*tag*/) {
  return std::to_array<std::string_view>({"passed", "failed", "skipped"});
}

struct CheckStatus {
  Check check{};
  CheckState status = CheckState::passed;
  std::string reason;  // why it was skipped
  // It was skipped only because the input holds nothing of the kind that it checks.
  bool nothing_to_check = false;

  static void fields(auto& self, auto& field) {
    field("check", self.check);
    field("status", self.status);
    field("reason", self.reason);
    field.optional("nothing_to_check", self.nothing_to_check);
  }
};

// The values are also the exit statuses.
enum class Result { pass, fail, error };
constexpr auto names_of(Result /*tag*/) { return std::to_array<std::string_view>({"pass", "fail", "error"}); }

struct Verdict {
  Result result = Result::pass;
  std::string error;  // if the result is an error: which check could not be run, and why
  std::vector<CheckStatus> checks;
  Findings findings;          // the worst first
  size_t known_findings = 0;  // left out because the baseline has them

  static void fields(auto& self, auto& field) {
    field("result", self.result);
    field.optional("error", self.error);
    field("checks", self.checks);
    field("findings", self.findings);
    field.optional("known_findings", self.known_findings);
  }
};

// The format of JSON reports. A baseline is such a report.
constexpr uint64_t report_format = 1;

}  // namespace rocroot
