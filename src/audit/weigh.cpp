#include "audit/weigh.h"

#include "base/containers.h"
#include "device/target.h"
#include "elf/names.h"

namespace rocroot {
namespace {

bool waives(const Waiver& waiver, const Finding& finding) {
  if (waiver.check != finding.check) return false;
  if (!waiver.target.empty() && select_targets({finding.target}, {waiver.target}).empty()) return false;
  if (!waiver.subject.empty() && !wildcard_match(waiver.subject, finding.subject)) return false;
  return waiver.path.empty() || waiver.path == finding.path ||
         Glob(waiver.path).covers(TreePath(finding.path), EntryType::file);
}

}  // namespace

std::string finding_key(const Finding& finding) {
  const std::string_view name =
      without_build_suffix(std::string_view(finding.path).substr(finding.path.rfind('/') + 1));
  const std::string place = is_library_name(name) ? library_identity(name) : finding.path;
  return join({finding.check, place, finding.subject, finding.target}, std::string(1, '\0'));
}

void blame_recipe(Findings& findings, const std::function<Findings()>& findings_before) {
  const auto is_open = [](const Finding& finding) {
    return finding.severity == Severity::warning && depends_on_cause(finding.check) &&
           finding.kind != "declared";
  };
  if (!any_of(findings, is_open)) return;
  std::set<std::string> before;
  for (const Finding& finding : findings_before()) before.insert(finding_key(finding));
  for (Finding& finding : findings) {
    if (!is_open(finding) || before.contains(finding_key(finding))) continue;
    finding.severity = Severity::error;
    finding.hint = "the recipe caused this: " + finding.hint;
  }
}

std::vector<Waiver> apply_waivers(Findings& findings, const std::vector<Waiver>& waivers) {
  std::vector<Waiver> idle;
  for (const Waiver& waiver : waivers) {
    bool matched = false;
    for (Finding& finding : findings) {
      if (!waives(waiver, finding)) continue;
      matched = true;
      finding.severity = Severity::note;
      finding.waived = waiver.reason;
    }
    if (!matched) idle.push_back(waiver);
  }
  return idle;
}

Finding stale_waiver(const Waiver& waiver) {
  const std::string scope =
      join(words(join({waiver.check, waiver.path, waiver.target, waiver.subject}, " ")), " ");
  return {.check = "stale-waiver",
          .severity = Severity::warning,
          .path = waiver.path,
          .message = fmt::format("the waiver for {} matches nothing", scope),
          .hint = "delete it, or it will hide the fault if that comes back",
          .subject = scope,
          .where = waiver.where};
}

size_t drop_known(Findings& findings, const Findings& earlier) {
  std::multimap<std::string, Severity> known;
  for (const Finding& finding : earlier) known.emplace(finding_key(finding), finding.severity);
  return std::erase_if(findings, [&](const Finding& finding) {
    auto [at, last] = known.equal_range(finding_key(finding));
    at = std::find_if(at, last, [&](const auto& each) { return each.second <= finding.severity; });
    // Each earlier finding excuses one, so a second copy of a library with the same fault is new.
    if (at == last) return false;
    known.erase(at);
    return true;
  });
}

}  // namespace rocroot
