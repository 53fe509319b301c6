// One thing that a check found wrong.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/check.h"

namespace rocroot {

enum class Severity { error, warning, note };
constexpr auto names_of(Severity /*tag*/) {
  return std::to_array<std::string_view>({"error", "warning", "note"});
}

struct Finding {
  Check check{};
  // Set only where this finding counts for more or less than its check's findings usually do.
  std::optional<Weight> weight;
  // Whether it touches what the user requires. If the check leaves this open, the audit goes by `path`.
  std::optional<bool> is_used;
  std::string path;
  std::string message;
  std::string hint;
  // What is missing or wrong at `path`. With check, path and target it identifies the finding from run to
  // run.
  std::string subject;
  std::string target;
  std::string kind;     // tells apart the ways in which one check fails
  std::string output;   // the recipe's output that it is in
  std::string detail;   // another program's own words
  std::string command;  // repeats the failure
  Where where;
  std::vector<std::string> places;  // each FILE:LINE that needs an edit, if there are several

  // The judge sets these two.
  Severity severity = Severity::error;
  std::string waived;  // the waiver's reason

  static void fields(auto& self, auto& field) {
    field("check", self.check);
    field("severity", self.severity);
    field("path", self.path);
    field("message", self.message);
    field("hint", self.hint);
    field.optional("subject", self.subject);
    field.optional("target", self.target);
    field.optional("kind", self.kind);
    field.optional("output", self.output);
    field.optional("detail", self.detail);
    field.optional("command", self.command);
    field.optional("waived", self.waived);
    field.optional("file", self.where.file);
    field.optional("line", self.where.line);
    field.optional("places", self.places);
  }
};

using Findings = std::vector<Finding>;

}  // namespace rocroot
