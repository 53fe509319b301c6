#include "report/render.h"

#include "base/containers.h"

namespace rocroot {
namespace {

void describe_verdict(Document& document, const Report& report) {
  const auto count = [&](auto predicate) {
    return static_cast<size_t>(std::count_if(report.findings.begin(), report.findings.end(), predicate));
  };
  Strings parts;
  if (report.command == "diff" || report.command == "bump") {
    const auto breaking = std::count_if(report.changes.begin(), report.changes.end(),
                                        [](const Difference& change) { return change.breaking; });
    parts = {counted(breaking, "breaking change"), counted(report.changes.size() - breaking, "other change")};
  }
  parts.push_back(
      counted(count([](const Finding& each) { return each.severity == Severity::error; }), "error"));
  parts.push_back(
      counted(count([](const Finding& each) { return each.severity == Severity::warning; }), "warning"));
  if (const size_t waived = count([](const Finding& each) { return !each.waived.empty(); }))
    parts.push_back(fmt::format("{} waived", waived));
  const char* verdict = report.result == Result::pass   ? "PASS"
                        : report.result == Result::fail ? "FAIL"
                                                        : "ERROR";
  document.lead(verdict, join(parts), report.result == Result::pass ? Tone::good : Tone::bad);
}

void describe_toolchain(Document& document, const Report& report) {
  Strings parts;
  for (const auto& [name, version] : {std::pair("ROCm", report.toolchain.rocm),
                                      {"HIP", report.toolchain.hip},
                                      {"clang", report.toolchain.clang}}) {
    if (!version.empty()) parts.push_back(fmt::format("{} {}", name, version));
  }
  if (!parts.empty()) document.lead("Release", join(parts), Tone::plain);
  Strings floors;
  for (const auto& [family, version] : report.floors) floors.push_back(fmt::format("{} {}", family, version));
  if (parts.empty() && !floors.empty()) document.heading("Release");
  if (!floors.empty()) document.line("needs from the host: " + join(floors));
}

void describe_outputs(Document& document, const Report& report) {
  std::map<std::string, size_t> edits;
  for (const Change& edit : report.edits) ++edits[edit.by];
  Strings counts;
  for (const auto& [by, count] : edits) counts.push_back(fmt::format("{} by {}", count, by));
  if (!counts.empty() && !report.outputs.empty())
    document.lead("Changes", join(counts) + "; the manifest lists them", Tone::plain);
  for (const OutputSummary& output : report.outputs) {
    document.lead("Output",
                  fmt::format("{}, {} entries, {}", output.path, output.entries, format_size(output.bytes)),
                  Tone::plain);
    Strings largest;
    for (const SizedPath& each : output.largest)
      largest.push_back(fmt::format("{} ({})", each.path, format_size(each.bytes)));
    if (output.saved_bytes > output.bytes / 100)
      document.line(fmt::format("saved {}; the largest left: {}", format_size(output.saved_bytes),
                                join_some(largest, 5)));
    if (!output.archive) continue;
    document.line(fmt::format("archive {}, {} bytes; pins to paste in {}", output.archive->path,
                              output.archive->size, output.archive->pins));
    document.line("sha256 " + output.archive->sha256);
    document.line("git-tree-sha1 " + output.archive->git_tree_sha1);
  }
}

void describe_chains(Document& document, const Report& report) {
  for (const Chain& chain : report.chains) {
    document.lead("Why", chain.links.back().path + (chain.output.empty() ? "" : " is in " + chain.output),
                  Tone::plain);
    for (const ChainLink& link : chain.links) document.item(link.path + " " + link.why);
  }
}

void describe_unchecked(Document& document, const Report& report, const Style& style) {
  std::map<std::string, Strings> by_reason;
  for (const CheckStatus& status : report.checks) {
    if (status.status == CheckState::skipped) by_reason[status.reason].push_back(status.check);
  }
  const bool compares = report.command == "diff" || report.command == "bump";
  if (by_reason.empty() && !compares) return;
  if (style.format == Format::text && !compares && report.error.empty()) {
    Strings parts;
    for (const auto& [reason, names] : by_reason)
      parts.push_back(fmt::format("{} ({})", join(names), reason));
    return document.lead("Not checked", join(parts, "; "), Tone::plain);
  }
  document.heading("Not checked");
  for (const auto& [reason, names] : by_reason) {
    document.item(fmt::format("{}: {}", join(names), before(reason, "\n")));
    if (!trim(after(reason, "\n")).empty()) document.quote(std::string(after(reason, "\n")));
  }
  if (compares) document.item("type layouts and headers are not compared, and nothing was run on a GPU");
}

// A terminal shows the error on stderr, but a pull request shows only the report.
Document lay_out_failure(const Report& report, const Style& style) {
  Document document;
  if (style.format != Format::markdown) return document;
  document.lead("ERROR", "the job could not be done", Tone::bad);
  document.quote(report.error);
  return document;
}

Document lay_out(const Report& report, const Style& style) {
  if (!report.error.empty() && report.checks.empty()) return lay_out_failure(report, style);
  Document document;
  const bool has_verdict = !report.checks.empty() || report.command == "diff";
  // A reader of a pull request starts at the top, and one of a terminal at the bottom.
  const bool verdict_first = style.format == Format::markdown;
  if (has_verdict && verdict_first) describe_verdict(document, report);
  const bool is_release_review = report.bump || (report.command == "diff" && verdict_first);
  if (report.command != "diff" && !report.bump) describe_toolchain(document, report);
  if (is_release_review) describe_release(document, report, style);
  if (!is_release_review) describe_changes(document, report.changes, style);
  if (!is_release_review) describe_probes(document, report, style);
  describe_kernels(document, report, style);
  describe_device_code(document, report, style);
  describe_findings(document, report.findings, style);
  describe_outputs(document, report);
  describe_chains(document, report);
  if (!report.cache.empty()) {
    std::vector<Strings> rows{{"section", "files", "size"}};
    for (const CacheUsage& usage : report.cache)
      rows.push_back({usage.section, std::to_string(usage.files), format_size(usage.bytes)});
    document.table(rows);
  }
  describe_unchecked(document, report, style);
  for (const std::string& note : report.notes) document.lead("Note", note, Tone::plain);
  if (has_verdict && !verdict_first) describe_verdict(document, report);
  return document;
}

std::string annotation_text(std::string_view text, bool is_property) {
  std::string escaped;
  for (const std::string_view line : split(text, '\n'))
    escaped += (escaped.empty() ? "" : "%0A") + replace_all(printable(line), "%", "%25");
  return is_property ? replace_all(replace_all(escaped, ":", "%3A"), ",", "%2C") : escaped;
}

}  // namespace

std::string render(const Report& report, const Style& style) {
  if (style.format == Format::json) return to_json(report);
  if (!report.text.empty()) return report.text;
  const Document document = lay_out(report, style);
  // GitHub's runner obeys "##[" anywhere in a line of the log.
  return replace_all(style.format == Format::markdown ? document.markdown() : document.text(style.colour),
                     "##[", "##\\x5b");
}

std::string render_annotations(const Report& report) {
  constexpr size_t most_shown_by_github = 50;
  std::map<Strings, Strings> by_place;
  for (const Finding& finding : report.findings) {
    // A warning about the release has no line to go on, and would only bury those that do.
    if (finding.severity == Severity::note ||
        (finding.severity == Severity::warning && finding.where.file.empty()))
      continue;
    const std::string place =
        finding.where.file.empty()
            ? ""
            : fmt::format("file={},line={},", annotation_text(finding.where.file, true), finding.where.line);
    by_place[{std::string(name_of(finding.severity)), place, finding.check, finding.hint}].push_back(
        printable(finding.message));
  }
  Strings lines;
  for (const auto& [key, messages] : by_place) {
    lines.push_back(fmt::format("::{} {}title={}::{}\n", key[0], key[1], annotation_text(key[2], true),
                                annotation_text(join_some(messages, 10) + "\n" + key[3], false)));
  }
  lines.resize(std::min(lines.size(), most_shown_by_github));
  if (!report.error.empty()) {
    // A mistake in a recipe starts with file:line:column.
    const auto fields = split(report.error, ':');
    const bool has_line = fields.size() > 3 && parse_number(fields[1]);
    lines.push_back(fmt::format(
        "::error {}title=rocroot::{}\n",
        has_line ? fmt::format("file={},line={},", annotation_text(fields[0], true), fields[1]) : "",
        annotation_text(report.error, false)));
  }
  return join(lines, "");
}

}  // namespace rocroot
