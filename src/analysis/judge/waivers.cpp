#include "analysis/judge/waivers.h"

#include <map>

#include "base/containers.h"
#include "model/difference.h"
#include "model/gpu/target.h"
#include "model/tree/glob.h"

namespace rocroot {
namespace {

constexpr std::string_view wildcard_characters = "*?[\\";

// The text that everything the pattern matches starts with.
std::string literal_start(const std::string& pattern) {
  return pattern.substr(0, pattern.find_first_of(wildcard_characters));
}

// Findings sorted by one of their fields, so that a waiver need only be tried on those that start like its
// pattern. Trying each waiver on each finding would take quadratic time on a generated list of waivers.
class FindingIndex {
 public:
  FindingIndex(Findings& findings, std::string Finding::*field) {
    for (Finding& finding : findings) {
      sorted_.emplace(std::pair(finding.check, finding.*field), &finding);
      if (is_about_change(finding)) sorted_.emplace(std::pair(Check::breaking, finding.*field), &finding);
    }
  }

  std::vector<Finding*> starting_with(Check check, const std::string& start) const {
    std::vector<Finding*> found;
    for (auto at = sorted_.lower_bound({check, start}); at != sorted_.end(); ++at) {
      const auto& [its_check, text] = at->first;
      if (its_check != check || !text.starts_with(start)) break;
      found.push_back(at->second);
    }
    return found;
  }

 private:
  std::multimap<std::pair<Check, std::string>, Finding*> sorted_;
};

bool waives(const Waiver& waiver, const Finding& finding) {
  if (!waiver.kind.empty() && waiver.kind != finding.kind) return false;
  if (!waiver.target.empty() && !Target(finding.target).matches(waiver.target)) return false;
  if (!waiver.subject.empty() && !wildcard_match(waiver.subject, finding.subject)) return false;
  if (waiver.path.empty() || waiver.path == finding.path) return true;
  // A finding about the user's own files has a path that is in no tree.
  const auto path = TreePath().lexically(finding.path);
  return path ? Glob(waiver.path).covers(*path, EntryType::file) : wildcard_match(waiver.path, finding.path);
}

}  // namespace

Waived apply_waivers(Findings findings, const std::vector<Waiver>& waivers) {
  Waived result{std::move(findings)};
  if (waivers.empty()) return result;
  const FindingIndex by_path(result.findings, &Finding::path);
  const FindingIndex by_subject(result.findings, &Finding::subject);

  for (const Waiver& waiver : waivers) {
    const std::string path_start = literal_start(waiver.path);
    const std::vector<Finding*> candidates =
        path_start.empty() ? by_subject.starting_with(waiver.check, literal_start(waiver.subject))
                           : by_path.starting_with(waiver.check, path_start);
    bool has_matched = false;
    for (Finding* finding : candidates) {
      if (!waives(waiver, *finding)) continue;
      has_matched = true;
      finding->severity = Severity::note;
      finding->waived = waiver.reason;
    }
    if (!has_matched) result.idle.push_back(waiver);
  }
  return result;
}

}  // namespace rocroot
