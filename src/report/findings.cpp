// Lists findings, grouped by their cause, so that one hint serves all that share it.
#include <map>
#include <span>
#include <tuple>

#include "base/containers.h"
#include "base/json.h"
#include "model/explanations.h"
#include "report/sections.h"

namespace rocroot {
namespace {

using FindingGroup = std::vector<const Finding*>;

// Findings that differ only in the target that ends their message: "… has no code for gfx942, gfx1100".
struct FindingLine {
  const Finding* first;
  Strings more_targets;

  std::string text(const Style& style) const {
    Strings parts{first->message};
    append(parts, more_targets);
    std::string line = join(parts);
    if (!first->output.empty()) line += fmt::format(" (in {})", first->output);
    if (!first->places.empty()) return line + fmt::format(" ({})", join_some(first->places, style.most(20)));
    if (!first->where.file.empty()) line += fmt::format(" ({}:{})", first->where.file, first->where.line);
    return line;
  }
};

Strings finding_lines(const FindingGroup& group, const Style& style) {
  std::vector<FindingLine> lines;
  std::map<std::tuple<std::string_view, std::string, std::string, int>, size_t> line_indexes;
  for (const Finding* finding : group) {
    std::string_view stem = finding->message;
    const bool ends_in_target = !finding->target.empty() && stem.ends_with(finding->target);
    if (ends_in_target) stem.remove_suffix(finding->target.size());

    const auto [place, is_new] = line_indexes.try_emplace(
        {stem, finding->output, finding->where.file, finding->where.line}, lines.size());
    if (is_new) {
      lines.push_back({finding});
    } else if (ends_in_target) {
      lines[place->second].more_targets.push_back(finding->target);
    }
  }
  Strings texts;
  for (const FindingLine& line : lines) texts.push_back(line.text(style));
  return texts;
}

Tone tone_of(Severity severity) {
  if (severity == Severity::error) return Tone::bad;
  return severity == Severity::warning ? Tone::warning : Tone::plain;
}

// How many lines of a group are shown without --verbose.
size_t usual_line_count(const Finding& finding) {
  if (finding.severity != Severity::error) return 3;
  const bool is_to_do_list = (traits_of(finding.check).flags & CheckTraits::lists_every_finding) != 0;
  return is_to_do_list ? 200 : 12;
}

void describe_group(Document& document, const FindingGroup& group, const Style& style) {
  const Finding& first = *group[0];
  const bool is_waived = !first.waived.empty();
  const std::string label =
      fmt::format("{}[{}]", is_waived ? "waived" : name_of(first.severity), name_of(first.check));
  const Strings lines = finding_lines(group, style);
  if (lines.size() == 1) {
    document.lead(label, lines[0], tone_of(first.severity));
  } else {
    const std::string& title = explanation_of(name_of(first.check)).title;
    document.lead(label, fmt::format("{} ({})", title, lines.size()), tone_of(first.severity));
    document.items(lines, style.most(usual_line_count(first)));
  }
  if (is_waived) {
    document.line("reason: " + first.waived);
    return;
  }

  for (const Finding* finding : std::span(group).first(std::min(group.size(), style.most(1)))) {
    if (!finding->detail.empty()) document.quote(finding->detail);
    if (!finding->command.empty()) document.quote("$ " + finding->command);
  }
  document.line("hint: " + first.hint);
}

}  // namespace

void describe_findings(Document& document, const Findings& findings, const Style& style) {
  std::map<std::tuple<Severity, std::string_view, std::string, std::string>, FindingGroup> by_cause;
  for (const Finding& finding : findings) {
    const std::string& advice = finding.waived.empty() ? finding.hint : finding.waived;
    by_cause[{finding.severity, name_of(finding.check), finding.kind, advice}].push_back(&finding);
  }
  for (const auto& [cause, group] : by_cause) describe_group(document, group, style);
}

}  // namespace rocroot
