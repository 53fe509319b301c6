#include "analysis/judge/known_findings.h"

#include <map>
#include <set>

#include "model/difference.h"
#include "model/facts/library_names.h"

namespace rocroot {

std::string finding_key(const Finding& finding) {
  // The message has what it changed to, so a struct that grows again is a new break.
  if (is_about_change(finding)) return finding.kind + finding.path + '\0' + finding.message;
  const std::string_view file_name = std::string_view(finding.path).substr(finding.path.rfind('/') + 1);
  const std::string_view name = without_build_suffix(file_name);
  const std::string place = is_library_name(name) ? library_identity(name) : finding.path;
  const std::string check(traits_of(finding.check).name);
  return join({check, place, finding.subject, finding.target}, std::string(1, '\0'));
}

Findings new_findings(const Findings& findings, const Findings& earlier) {
  // Each earlier finding excuses one, so a second copy of a library with the same fault is new.
  std::map<std::string, std::multiset<Severity>> excuses;
  for (const Finding& finding : earlier) excuses[finding_key(finding)].insert(finding.severity);

  Findings fresh;
  for (const Finding& finding : findings) {
    std::multiset<Severity>& severities = excuses[finding_key(finding)];
    // Severities are ordered from worst to mildest.
    const bool was_as_bad = !severities.empty() && *severities.begin() <= finding.severity;
    if (was_as_bad) {
      severities.erase(std::prev(severities.upper_bound(finding.severity)));
    } else {
      fresh.push_back(finding);
    }
  }
  return fresh;
}

}  // namespace rocroot
