#include "analysis/checks/audit.h"

#include "analysis/checks/functions.h"
#include "base/containers.h"

namespace rocroot {
namespace {

using CheckFunction = CheckResults (*)(Analysis&, const AuditOptions&);

struct AuditCheck {
  Check check;
  CheckFunction function;
  std::string_view fact_kinds;
};

const std::vector<AuditCheck>& audit_checks() {
  static const std::vector<AuditCheck> table{
#define OTHER_CHECK(value, name, weight, flags)
#define AUDIT_CHECK(value, name, weight, flags, function, facts) {Check::value, function, facts},
#include "model/checks.def"
#undef OTHER_CHECK
#undef AUDIT_CHECK
  };
  return table;
}

// The first kind of fact that the check reads and the manifest lacks, as checks.def writes it.
std::optional<std::string> lacking_fact_kind(const AuditCheck& row, const Manifest& manifest) {
  for (const std::string& kind : words(row.fact_kinds)) {
    if (!contains(manifest.gathered, before(kind, "?"))) return kind;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Coverage> covering(const std::vector<Check>& checks, size_t examined,
                               const std::string& if_none) {
  std::vector<Coverage> coverage;
  for (const Check check : checks) coverage.push_back({check, examined, if_none});
  return coverage;
}

CheckResults run_audit(Analysis& analysis, const AuditOptions& options, bool (*wanted)(Check)) {
  CheckResults results;
  std::vector<CheckFunction> called;
  for (const AuditCheck& row : audit_checks()) {
    if (wanted && !wanted(row.check)) continue;
    const std::optional<std::string> kind = lacking_fact_kind(row, analysis.manifest);
    if (kind) {
      results.coverage.push_back(
          {.check = row.check,
           .left_out = fmt::format("the manifest holds no '{}' facts", before(*kind, "?")),
           .was_asked_for = row.check == Check::device_code && options.demands_targets});
    }
    if ((!kind || kind->ends_with('?')) && !contains(called, row.function)) {
      called.push_back(row.function);
      results.add(row.function(analysis, options));
    }
  }

  // A function that serves several checks has reported on all of them.
  if (wanted) {
    std::erase_if(results.findings, [&](const Finding& finding) { return !wanted(finding.check); });
    std::erase_if(results.coverage, [&](const Coverage& coverage) { return !wanted(coverage.check); });
  }
  for (Finding& finding : results.findings) {
    if (!finding.is_used) finding.is_used = analysis.is_used(TreePath(finding.path));
  }
  // The faults of a ROCm that lies beside a product are the product's only where it uses that file.
  if (analysis.manifest.is_product) {
    std::erase_if(results.findings, [&](const Finding& finding) {
      return !finding.is_used.value_or(false) && analysis.tree.find(finding.path) &&
             !analysis.is_part_of_product(TreePath(finding.path));
    });
  }
  return results;
}

}  // namespace rocroot
