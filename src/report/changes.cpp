#include "base/containers.h"
#include "report/render.h"

namespace rocroot {
namespace {

using ChangeGroup = std::vector<const Difference*>;

std::string change_text(const Difference& change) {
  std::string text = (change.demangled.empty() ? change.name : change.demangled).substr(0, 160);
  if (!change.version.empty()) text += "@" + change.version;
  if (change.kind == "library-removed" || change.kind == "library-added") {
    text += fmt::format(" ({}{})", change.from, change.to);
  } else if (change.kind == "symbol-removed") {
    text += change.to.empty() ? "" : fmt::format(" (now {})", change.to);
  } else if (!change.from.empty() || !change.to.empty()) {
    text += fmt::format(": {} -> {}", change.from.empty() ? "none" : change.from,
                        change.to.empty() ? "none" : change.to);
  }
  return change.needed_by.empty() ? text : text + ", needed by " + join_some(change.needed_by, 3);
}

// Thousands of files are summed by folder, and symbols by library.
Strings change_lines(const ChangeGroup& group, const Style& style) {
  const bool are_files = group[0]->kind.starts_with("file-");
  const bool is_summed = are_files ? group.size() > style.most(6) : !group[0]->library.empty();
  std::map<std::string, Strings> by_owner;
  Strings lines;
  for (const Difference* change : group) {
    Strings folders = words(change->name, "/");
    folders.resize(std::min<size_t>(2, folders.empty() ? 0 : folders.size() - 1));
    if (folders.empty()) folders.emplace_back(".");
    (is_summed ? by_owner[are_files ? join(folders, "/") + "/" : change->library] : lines)
        .push_back(change_text(*change));
  }
  std::vector<std::pair<std::string, Strings>> owners(by_owner.begin(), by_owner.end());
  if (are_files)
    std::stable_sort(owners.begin(), owners.end(),
                     [](const auto& a, const auto& b) { return a.second.size() > b.second.size(); });
  for (const auto& [owner, texts] : owners) {
    if (are_files || (group[0]->kind == "symbol-added" && texts.size() > style.most(3))) {
      lines.push_back(fmt::format("{}: {}", owner, counted(texts.size(), are_files ? "file" : "symbol")));
    } else {
      lines.push_back(fmt::format(
          "{}: {}", owner,
          join_some(
              texts,
              style.most(group[0]->needed_by.empty() && !group[0]->kind.starts_with("target") ? 3 : 20))));
    }
  }
  return lines;
}

Strings edit_lines(const std::vector<Change>& edits, const std::function<bool(const Change&)>& wanted) {
  Strings lines;
  for (const Change& edit : edits) {
    if (!wanted(edit)) continue;
    lines.push_back(edit.action == "moved"    ? fmt::format("{} was renamed to {}", edit.from, edit.path)
                    : edit.action == "linked" ? fmt::format("{} now links to {}", edit.path, edit.to)
                                              : fmt::format("{} was {}", edit.path, edit.action));
  }
  return lines;
}

}  // namespace

void describe_changes(Document& document, const Differences& changes, const Style& style) {
  for (auto first = changes.begin(); first != changes.end();) {
    ChangeGroup group;
    const Difference& head = *first;
    for (; first != changes.end() && first->kind == head.kind && first->breaking == head.breaking; ++first)
      group.push_back(&*first);
    const Strings lines = change_lines(group, style);
    const std::string label = fmt::format("{}[{}]", head.breaking ? "breaking" : "change", head.kind);
    document.lead(label, lines.size() == 1 ? lines[0] : std::to_string(group.size()),
                  head.breaking ? Tone::bad : Tone::plain);
    if (lines.size() > 1) document.items(lines, style.most(head.breaking ? 20 : 5));
  }
}

void describe_release(Document& document, const Report& report, const Style& style) {
  Differences rest = report.changes;
  const auto take = [&](const std::function<bool(const Difference&)>& wanted) {
    Strings lines;
    for (const Difference& change : rest) {
      if (wanted(change)) lines.push_back(change_text(change) + (change.breaking ? " (breaking)" : ""));
    }
    std::erase_if(rest, wanted);
    return lines;
  };
  const auto section = [&](const char* title, const Strings& lines) {
    document.heading(title);
    document.items(lines.empty() ? Strings{"no change"} : lines, style.most(12));
  };
  const Strings resource_dir =
      take([](const Difference& change) { return change.name == "clang resource directory"; });

  Strings source;
  if (report.bump) {
    source.push_back(fmt::format("{} -> {}", report.bump->from.file, report.bump->to.file));
    source.push_back(fmt::format("sha256 {}, {}", report.bump->to.sha256,
                                 report.bump->pin == "checked"
                                     ? "which matches the pin given"
                                     : "taken on first use: nothing vouches for it but this download"));
  }
  append(source, take([](const Difference& change) { return change.kind == "toolchain-changed"; }));
  section("Source", source);

  Strings sonames = take([](const Difference& change) { return change.kind == "soname-changed"; });
  append(sonames, edit_lines(report.edits, [](const Change& edit) {
           return edit.by == "normalize-sonames" && edit.action == "moved";
         }));
  section("Sonames", sonames);

  Strings clang = resource_dir;
  append(clang, edit_lines(report.edits, [](const Change& edit) { return edit.by == "shim-clang"; }));
  section("Clang resource directory", clang);

  Strings links = edit_lines(
      report.edits, [](const Change& edit) { return edit.by == "normalize-links" || edit.by == "link"; });
  if (report.bump) section("Links", links);
  section("Removed libraries",
          take([](const Difference& change) { return change.kind == "library-removed"; }));
  describe_probes(document, report, style);
  if (!rest.empty()) document.heading("Other changes");
  describe_changes(document, rest, style);
}

}  // namespace rocroot
