// The pages of `rocroot diff` and `rocroot bump`.
#include <filesystem>
#include <set>

#include "base/containers.h"
#include "base/json.h"
#include "report/change_list.h"
#include "report/pages.h"
#include "report/sections.h"

namespace rocroot {
namespace {

using Lines = std::vector<Phrases>;

// Removes the wanted changes, and returns a line for each.
Lines take_changes(Differences& changes, const std::function<bool(const Difference&)>& wanted,
                   const Style& style) {
  Lines lines;
  for (const Difference& change : changes) {
    if (!wanted(change)) continue;
    Phrases& line = lines.emplace_back(change_phrases(change, style));
    if (change.breaking) line.push_back({", breaking"});
    if (!change.needed_by.empty())
      line.push_back({", needed by " + join_some(change.needed_by, style.most(3))});
  }
  std::erase_if(changes, wanted);
  return lines;
}

Lines take_kind(Differences& changes, DifferenceKind kind, const Style& style) {
  return take_changes(
      changes, [&](const Difference& change) { return change.kind == kind; }, style);
}

std::string edit_text(const Change& edit) {
  if (edit.action == ChangeAction::moved) return fmt::format("{} was renamed to {}", edit.from, edit.path);
  if (edit.action == ChangeAction::linked) return fmt::format("{} now links to {}", edit.path, edit.to);
  return fmt::format("{} was {}", edit.path, name_of(edit.action));
}

// What the steps or normalizations with these names did to the new release.
Lines edit_lines(const std::vector<Change>& edits, const Strings& makers,
                 std::optional<ChangeAction> only = std::nullopt) {
  Lines lines;
  for (const Change& edit : edits) {
    if (contains(makers, edit.by) && (!only || edit.action == *only)) lines.push_back({{edit_text(edit)}});
  }
  return lines;
}

void add_section(Document& document, const char* title, const Lines& lines, const Style& style) {
  document.heading(title);
  if (lines.empty()) document.item("no change");
  document.items(lines, style.most(12));
}

Lines source_lines(const BumpSummary& bump) {
  const char* trust = bump.pin == PinTrust::checked ? "which matches the pin given" : "taken on first use";
  return {{{fmt::format("{} -> {}", bump.from.file, bump.to.file)}},
          {{fmt::format("sha256 {}, {}", bump.to.sha256, trust)}}};
}

// What a reviewer of a bump looks for in any release. The changes that it shows are taken out of `changes`.
Document release_sections(const BumpResult& result, Differences& changes, const Style& style) {
  Lines clang = take_changes(
      changes, [](const Difference& change) { return change.name == resource_directory_part; }, style);
  append(clang, edit_lines(result.edits, {"shim-clang"}));

  Lines source = source_lines(result.bump);
  append(source, take_kind(changes, DifferenceKind::toolchain_changed, style));

  Lines sonames = take_kind(changes, DifferenceKind::soname_changed, style);
  append(sonames, edit_lines(result.edits, {"normalize-sonames"}, ChangeAction::moved));

  Document document;
  add_section(document, "Source", source, style);
  add_section(document, "Sonames", sonames, style);
  add_section(document, "Clang resource directory", clang, style);
  add_section(document, "Links", edit_lines(result.edits, {"normalize-links", "link"}), style);
  add_section(document, "Removed libraries", take_kind(changes, DifferenceKind::library_removed, style),
              style);
  return document;
}

void describe_gaps(Document& document, const auto& result, const Style& style) {
  Strings more;
  if (style.verbose) {
    for (const NotCompared& each : result.not_compared)
      more.push_back(fmt::format("{} was not compared: {}", each.name, each.reason));
  }
  if (result.kernels) append(more, result.kernels->not_checked);
  more.emplace_back("nothing was run on a GPU");
  describe_unchecked(document, result.verdict, style, more);
  describe_notes(document, result.notes);
}

size_t count_breaking(const Differences& changes) {
  return count_where(changes, [](const Difference& change) { return change.is_open_break(); });
}

void describe_trial(Document& document, const BumpResult& result, const Findings& findings,
                    const Style& style) {
  describe_findings(document, findings, style);
  describe_builtins(document, result.probes, style);
  describe_kernel_changes(document, result.kernels, style);
  if (!result.kernels) describe_kernels(document, result.probes.kernels, style);
}

Document release_page(const BumpResult& result, const Style& style) {
  Differences changes = result.changes;
  const Document release = release_sections(result, changes, style);
  Document document;
  describe_trial(document, result, result.verdict.findings, style);
  describe_breaking_changes(document, changes, "Changes that can break code which uses the outputs", style);
  describe_waived_changes(document, changes, style);
  document.add(release);
  describe_other_changes(document, changes, style);
  return document;
}

// Removes the faults in the release's files that fail nothing, and returns one line for them all.
Lines take_harmless_findings(Findings& findings, const Style& style) {
  const auto is_harmless = [](const Finding& finding) {
    return finding.severity != Severity::error && is_about_files(finding.check) && !finding.path.empty();
  };
  std::set<std::string> files;
  for (const Finding& finding : findings) {
    if (is_harmless(finding)) files.insert(std::filesystem::path(finding.path).filename().string());
  }
  const size_t count = std::erase_if(findings, is_harmless);
  if (count == 0) return {};
  return {{{fmt::format("{} in {}; --verbose shows why", counted(count, "lesser finding"),
                        join_some(Strings(files.begin(), files.end()), style.most(6)))}}};
}

// With a project, the user has said what matters. The rest of the release is only counted.
Document project_page(const BumpResult& result, const Style& style) {
  Differences silent;
  Differences used;
  Differences unused;
  for (const Difference& change : result.changes) {
    const bool is_silent =
        change.is_open_break() && change.effect == Effect::silent && !change.used_at.empty();
    (is_silent ? silent : change.needed_by.empty() ? unused : used).push_back(change);
  }
  Findings findings = result.verdict.findings;
  const Lines harmless = take_harmless_findings(findings, style);
  Document document;
  describe_changes_by_place(
      document, silent, "Silent changes that your sources use: they compile, and mean something else", style);
  describe_trial(document, result, findings, style);
  describe_breaking_changes(document, used, "Other changes that reach your code", style);
  describe_waived_changes(document, used, style);
  describe_other_changes(document, used, style);

  Lines source = source_lines(result.bump);
  const auto is_version = [](const Difference& change) {
    return change.kind == DifferenceKind::toolchain_changed && !has(change.name, " ");
  };
  Phrases versions;
  for (const Phrases& version : take_changes(unused, is_version, style)) {
    if (!versions.empty()) versions.push_back({", "});
    append(versions, version);
  }
  if (!versions.empty()) source.push_back(versions);
  if (!unused.empty())
    source.push_back({{fmt::format("{} ({} breaking) in the release; --verbose lists them",
                                   counted(unused.size(), "other change"), count_breaking(unused))}});
  append(source, harmless);
  document.heading("Source");
  document.items(source, source.size());
  return document;
}

}  // namespace

Document lay_out(const DiffResult& result, const Style& style) {
  Document document;
  describe_kernel_changes(document, result.kernels, style);
  describe_breaking_changes(document, result.changes, "Breaking changes", style);
  describe_findings(document, result.verdict.findings, style);
  describe_waived_changes(document, result.changes, style);
  describe_other_changes(document, result.changes, style);
  describe_gaps(document, result, style);

  const size_t breaking = count_breaking(result.changes);
  const size_t others = count_where(result.changes, [](const Difference& each) { return !each.breaking; });
  const size_t accepted = result.changes.size() - breaking - others;
  Strings summary{breaking == 0 ? "nothing breaking" : counted(breaking, "breaking change")};
  if (accepted > 0) summary[0] += fmt::format(" besides {} waived or in the baseline", accepted);
  summary.push_back(counted(others, "other change"));
  append(summary, finding_counts(result.verdict));
  return with_verdict(document, result.verdict.result, join(summary), style);
}

Document lay_out(const BumpResult& result, const Style& style) {
  const bool is_for_project = !result.probes.projects.empty() && !style.verbose;
  Document document = is_for_project ? project_page(result, style) : release_page(result, style);
  describe_runs(document, result.runs);
  describe_gaps(document, result, style);

  constexpr std::array outcomes{"the recipe works on the new release", "the new release breaks this recipe",
                                "the recipe could not be tried in full"};
  std::string summary =
      fmt::format("{} ({}). The release has {}", outcomes[static_cast<size_t>(result.verdict.result)],
                  join(finding_counts(result.verdict)), counted(result.changes.size(), "change"));
  const size_t breaking = count_breaking(result.changes);
  if (breaking > 0 && !is_for_project) {
    summary += fmt::format(", of which {} can reach code that uses the outputs", breaking);
  }
  return with_verdict(document, result.verdict.result, summary, style);
}

}  // namespace rocroot
