// `rocroot audit`: runs the checks on any input, and nothing from the input itself.
#pragma once

#include "commands/options.h"
#include "model/results/audit.h"

namespace rocroot {

struct AuditRequest {
  fs::path input;
  Strings profiles;
  Targets targets;
  fs::path baseline;
  fs::path waivers;
  std::vector<fs::path> with;  // the release that a product is audited against
};

AuditResult run_audit_command(const AuditRequest& request, const RunOptions& options);

}  // namespace rocroot
