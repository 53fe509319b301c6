#pragma once

#include "audit/analysis.h"

namespace rocroot {

enum class CheckState { passed, failed, skipped };
constexpr auto names_of(CheckState /*tag*/) {
  return std::to_array<std::string_view>({"passed", "failed", "skipped"});
}

struct CheckStatus {
  std::string check;
  CheckState status = CheckState::passed;
  std::string reason;

  static void fields(auto& self, auto& field) {
    field("check", self.check);
    field("status", self.status);
    field("reason", self.reason);
  }
};

struct AuditOptions {
  // The user named the targets for this audit, so any gap in them is an error.
  bool demands_targets = false;
};

struct Audit {
  Analysis& analysis;
  const AuditOptions& options;
  Findings findings;

  // An error if it touches what is required, and a warning otherwise.
  Severity by_use(const TreePath& path) const {
    return analysis.is_used(path) ? Severity::error : Severity::warning;
  }
};

// One function may serve several checks that share their work.
struct Check {
  Strings names;
  Strings facts;  // the kinds that it needs
  void (*run)(Audit&);
};

const std::vector<Check>& checks();
// Whether the check's findings are errors when the recipe caused them.
bool depends_on_cause(std::string_view check);

struct AuditResult {
  Findings findings;
  std::vector<CheckStatus> checks;  // passed means run, until the findings are weighed
};

// Runs every check, or those for which `wanted` holds.
AuditResult run_audit(Analysis& analysis, const AuditOptions& options = {},
                      bool (*wanted)(std::string_view) = nullptr);

void check_links(Audit& audit);
void check_library_names(Audit& audit);
void check_duplicates(Audit& audit);
void check_needed(Audit& audit);
void check_runtime_needs(Audit& audit);
void check_symbols(Audit& audit);
void check_floor(Audit& audit);
void check_elf_files(Audit& audit);
void check_build_files(Audit& audit);
void check_device_code(Audit& audit);
void check_required(Audit& audit);
void check_staged_subsets(Audit& audit);

}  // namespace rocroot
