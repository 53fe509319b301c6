#include "report/sections.h"

#include "base/containers.h"
#include "base/json.h"

namespace rocroot {

void describe_release(Document& document, const ReleaseSummary& release) {
  Strings parts;
  for (const auto& [name, version] : {std::pair("ROCm", release.toolchain.rocm),
                                      {"HIP", release.toolchain.hip},
                                      {"clang", release.toolchain.clang}}) {
    if (!version.empty()) parts.push_back(fmt::format("{} {}", name, version));
  }
  if (!parts.empty()) document.lead("Release", join(parts), Tone::plain);
  Strings floors;
  for (const auto& [family, version] : release.floors)
    floors.push_back(fmt::format("{} {}", family, version));
  if (parts.empty() && !floors.empty()) document.heading("Host");
  if (!floors.empty()) document.line("needs from the host: " + join(floors));
  if (!release.host_libraries.empty())
    document.line("libraries from the host: " + join(release.host_libraries));
}

void describe_unchecked(Document& document, const Verdict& verdict, const Style& style, const Strings& more) {
  std::map<std::string, Strings> checks_by_reason;
  for (const CheckStatus& status : verdict.checks) {
    if (status.status != CheckState::skipped) continue;
    // That a tree has no links to check is true, and no help to the reader.
    if (status.nothing_to_check && !style.verbose) continue;
    checks_by_reason[status.reason].emplace_back(name_of(status.check));
  }
  if (checks_by_reason.empty() && more.empty()) return;

  document.heading("Not checked");
  for (const auto& [reason, checks] : checks_by_reason) {
    document.item(fmt::format("{}: {}", join(checks), before(reason, "\n")));
    const std::string_view quoted = after(reason, "\n");
    if (!trim(quoted).empty()) document.quote(std::string(quoted));
  }
  document.items(more, style.most(12));
}

void describe_notes(Document& document, const Strings& notes) {
  for (const std::string& note : notes) document.lead("Note", note, Tone::plain);
}

void add_table(Document& document, std::vector<Strings> rows, size_t most_rows) {
  const size_t hidden = rows.size() - 1 - std::min(rows.size() - 1, most_rows);
  rows.resize(rows.size() - hidden);
  document.table(std::move(rows));
  if (hidden > 0) document.line(fmt::format("and {} more rows (--verbose lists them)", hidden));
}

Strings finding_counts(const Verdict& verdict) {
  const auto count = [&](Severity severity) {
    return count_where(verdict.findings,
                       [&](const Finding& finding) { return finding.severity == severity; });
  };
  Strings counts{counted(count(Severity::error), "error"), counted(count(Severity::warning), "warning")};
  const size_t waived =
      count_where(verdict.findings, [](const Finding& finding) { return !finding.waived.empty(); });
  if (waived > 0) counts.push_back(fmt::format("{} waived", waived));
  return counts;
}

Document with_verdict(const Document& body, Result result, const std::string& summary, const Style& style) {
  constexpr std::array labels{"PASS", "FAIL", "ERROR"};
  Document verdict;
  verdict.lead(labels[static_cast<size_t>(result)], summary, result == Result::pass ? Tone::good : Tone::bad);

  const bool verdict_goes_first = style.format == Format::markdown;
  Document whole = verdict_goes_first ? verdict : body;
  whole.add(verdict_goes_first ? body : verdict);
  return whole;
}

Document concluded(Document body, const Verdict& verdict, const Strings& notes, const Style& style) {
  describe_unchecked(body, verdict, style);
  describe_notes(body, notes);
  return with_verdict(body, verdict.result, join(finding_counts(verdict)), style);
}

}  // namespace rocroot
