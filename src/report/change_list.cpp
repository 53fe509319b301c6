// Folds changes into entries. An entry is one line, for the changes of one library that have one kind, effect
// and summary:
//
//     breaking[api-changed] source, takes more arguments: hipblasCtrmm, hipblasCtrmmBatched and 22 more
//
// With --verbose each change has a line of its own.
#include "report/change_list.h"

#include <map>

#include "base/containers.h"
#include "base/json.h"

namespace rocroot {
namespace {

using ChangeRun = std::vector<const Difference*>;

constexpr size_t usual_list_width = 130;  // in characters
constexpr size_t whole_list_width = 1000;
constexpr size_t longest_name = 160;
constexpr size_t longest_inline_value = 40;

bool is_listed_whole(DifferenceKind kind) { return traits_of(kind).listing == Listing::whole; }

size_t width_of(const Phrases& phrases) {
  size_t width = 0;
  for (const Phrase& phrase : phrases) width += phrase.text.size();
  return width;
}

// As many as fit in `width`, and at least one.
Phrases list_phrases(const std::vector<Phrases>& items, size_t width) {
  Phrases list;
  size_t shown = 0;
  while (shown < items.size()) {
    const bool is_last = shown + 1 == items.size();
    if (shown > 0 && !is_last && width_of(list) + width_of(items[shown]) > width) break;
    if (shown > 0) list.push_back({", "});
    append(list, items[shown]);
    ++shown;
  }
  if (shown < items.size()) list.push_back({fmt::format(" and {} more", items.size() - shown)});
  return list;
}

// The runs of changes that have the same key, in the order of their first changes.
template <class KeyOf>
std::vector<ChangeRun> runs_by(const ChangeRun& changes, KeyOf key_of) {
  std::vector<ChangeRun> runs;
  std::map<decltype(key_of(*changes[0])), size_t> places;
  for (const Difference* change : changes) {
    const auto [place, is_new] = places.try_emplace(key_of(*change), runs.size());
    if (is_new) runs.emplace_back();
    runs[place->second].push_back(change);
  }
  return runs;
}

ChangeRun changes_where(const Differences& changes, const std::function<bool(const Difference&)>& wanted) {
  ChangeRun run;
  for (const Difference& change : changes) {
    if (wanted(change)) run.push_back(&change);
  }
  return run;
}

// Many enumerators of one enum are named by the enum and one of them.
std::vector<Phrases> items_of(const ChangeRun& run, const Style& style) {
  constexpr size_t most_of_one_owner = 5;
  std::vector<ChangeRun> by_owner = runs_by(run, [](const Difference& change) { return change.owner; });
  // Fields and enumerators come first, since loose constants are more often a header's own helpers.
  std::stable_partition(by_owner.begin(), by_owner.end(),
                        [](const ChangeRun& each) { return !each[0]->owner.empty(); });
  std::vector<Phrases> items;
  for (const ChangeRun& owned : by_owner) {
    if (owned[0]->owner.empty() || owned.size() <= most_of_one_owner) {
      for (const Difference* change : owned) items.push_back(change_phrases(*change, style));
      continue;
    }
    Phrases item = change_phrases(*owned[0], style);
    append(item, Phrases{{fmt::format(" with {} others of ", owned.size() - 1)}, code(owned[0]->owner)});
    items.push_back(std::move(item));
  }
  return items;
}

Phrases users_phrases(const ChangeRun& run, const Style& style) {
  Strings users;
  for (const Difference* change : run) append(users, change->needed_by);
  sort_unique(users);
  if (users.empty()) return {};
  return {{"; needed by " + join_some(users, style.most(3))}};
}

Phrases label_phrases(const Difference& change, bool with_summary) {
  std::string label = fmt::format("{}[{}]", change.breaking ? "breaking" : "change", name_of(change.kind));
  Strings remarks;
  if (change.effect) remarks.emplace_back(name_of(*change.effect));
  if (with_summary && !change.summary.empty()) remarks.push_back(change.summary);
  if (!remarks.empty()) label += " " + join(remarks);
  return {{label + ": "}};
}

Phrases entry_phrases(const ChangeRun& run, const Style& style) {
  const Difference& first = *run[0];
  const bool has_one_summary =
      all_of(run, [&](const Difference* each) { return each->summary == first.summary; });
  const bool names_users = !first.needed_by.empty();
  Phrases entry = label_phrases(first, has_one_summary);
  size_t width = first.effect == Effect::silent ? 2 * usual_list_width : usual_list_width;
  if (is_listed_whole(first.kind) || names_users) width = whole_list_width;
  // The line starts with the library's name already.
  const bool is_about_library = run.size() == 1 && first.name == first.library && !first.from.empty();
  if (is_about_library) {
    entry.push_back(code(first.to.empty() ? first.from : first.from + " -> " + first.to));
  } else {
    append(entry, list_phrases(items_of(run, style), width));
  }
  append(entry, users_phrases(run, style));
  return entry;
}

// Each summary gets an entry, the commonest first. Past a few entries, the rest share the last.
std::vector<ChangeRun> entries_of(const ChangeRun& changes) {
  constexpr size_t most_summaries = 3;
  std::vector<ChangeRun> entries;
  const auto kind_and_users = [](const Difference& change) {
    return std::tuple(change.kind, change.effect, change.needed_by);
  };
  for (const ChangeRun& alike : runs_by(changes, kind_and_users)) {
    std::vector<ChangeRun> runs = runs_by(alike, [](const Difference& change) { return change.summary; });
    std::stable_sort(runs.begin(), runs.end(),
                     [](const auto& a, const auto& b) { return a.size() > b.size(); });
    while (runs.size() > most_summaries && !is_listed_whole(alike[0]->kind)) {
      const ChangeRun smallest = std::move(runs.back());
      runs.pop_back();
      runs.back().insert(runs.back().end(), smallest.begin(), smallest.end());
      // The changes lie in one vector, so this restores their order.
      std::sort(runs.back().begin(), runs.back().end());
    }
    append(entries, runs);
  }
  return entries;
}

void describe_each(Document& document, const ChangeRun& changes, const Phrases& prefix, const Style& style) {
  for (const Difference* change : changes) {
    Phrases line = prefix;
    append(line, label_phrases(*change, true));
    append(line, change_phrases(*change, style));
    append(line, users_phrases({change}, style));
    document.item(line);
    for (const MovedMember& member : change->members)
      document.item(
          Phrases{{"moved: "}, code(member.name), {fmt::format(" ({} -> {})", member.from, member.to)}});
  }
}

void describe_entries(Document& document, const ChangeRun& changes, const Phrases& prefix,
                      const Style& style) {
  if (style.verbose) {
    describe_each(document, changes, prefix, style);
    return;
  }
  for (const ChangeRun& run : entries_of(changes)) {
    Phrases line = prefix;
    append(line, entry_phrases(run, style));
    document.item(line);
  }
}

// By name, with the changes that belong to no library last.
std::vector<ChangeRun> by_library(const ChangeRun& changes) {
  std::vector<ChangeRun> runs = runs_by(changes, [](const Difference& change) { return change.library; });
  const auto rank = [](const ChangeRun& run) {
    return std::pair(run[0]->library.empty(), lower(run[0]->library));
  };
  std::sort(runs.begin(), runs.end(),
            [&](const ChangeRun& a, const ChangeRun& b) { return rank(a) < rank(b); });
  return runs;
}

// A function that is no longer declared is mostly no longer exported either, and once is enough.
void drop_repeated_names(ChangeRun& changes) {
  std::map<std::string_view, const Difference*> undeclared;
  for (const Difference* change : changes) {
    if (change->kind == DifferenceKind::api_removed) undeclared.emplace(change->name, change);
  }
  std::erase_if(changes, [&](const Difference* change) {
    const auto* same = lookup(undeclared, change->name);
    return change->kind == DifferenceKind::symbol_removed && same && (*same)->needed_by == change->needed_by;
  });
}

// "include/hip/" for a file anywhere below that.
std::string folder_group(const std::string& path) {
  constexpr size_t depth = 2;
  Strings folders = words(path, "/");
  folders.pop_back();
  folders.resize(std::min(depth, folders.size()));
  return (folders.empty() ? "." : join(folders, "/")) + "/";
}

Phrases count_phrases(const ChangeRun& run) {
  const bool by_folder = traits_of(run[0]->kind).listing == Listing::by_folder;
  const auto place_of = [&](const Difference& change) {
    return by_folder ? folder_group(change.name) : change.library;
  };
  std::vector<ChangeRun> places = runs_by(run, place_of);
  std::stable_sort(places.begin(), places.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  std::vector<Phrases> counts;
  for (const ChangeRun& place : places) {
    const std::string name = place_of(*place[0]);
    counts.push_back(
        {{fmt::format("{} {}", place.size(), name.empty() ? "outside the libraries" : "in " + name)}});
  }
  return list_phrases(counts, usual_list_width);
}

}  // namespace

Phrases change_phrases(const Difference& change, const Style& style) {
  std::string name =
      (change.demangled.empty() ? change.name : change.demangled).substr(0, style.most(longest_name));
  if (!change.version.empty()) name += "@" + change.version;
  Phrases phrases{code(name)};
  const size_t longest = is_listed_whole(change.kind) ? whole_list_width : style.most(longest_inline_value);
  const bool is_signature = change.from.ends_with(')');
  if (change.from.size() + change.to.size() > longest || (is_signature && !style.verbose)) return phrases;
  if (!change.from.empty() && !change.to.empty()) {
    append(phrases, Phrases{{" ("}, code(change.from + " -> " + change.to), {")"}});
  } else if (!change.from.empty()) {
    append(phrases, Phrases{{" (was "}, code(change.from), {")"}});
  } else if (!change.to.empty()) {
    const bool is_addition = change.kind == DifferenceKind::library_added;
    append(phrases, Phrases{{is_addition ? " (" : " (now "}, code(change.to), {")"}});
  }
  return phrases;
}

void describe_breaking_changes(Document& document, const Differences& changes, const std::string& title,
                               const Style& style) {
  const ChangeRun silent =
      changes_where(changes, [](const Difference& each) { return each.is_open_break() && each.same_soname; });
  if (!silent.empty())
    document.heading("Silent changes under an unchanged SONAME: old binaries load, and go wrong", Tone::bad);
  for (const ChangeRun& run : by_library(silent))
    describe_entries(document, run, {code(run[0]->library), {": "}}, style);

  ChangeRun rest = changes_where(
      changes, [](const Difference& each) { return each.is_open_break() && !each.same_soname; });
  if (rest.empty()) return;
  if (!style.verbose) drop_repeated_names(rest);
  document.heading(title, Tone::bad);
  for (const ChangeRun& run : by_library(rest)) {
    const std::string& library = run[0]->library;
    describe_entries(document, run, library.empty() ? Phrases() : Phrases{code(library), {": "}}, style);
  }
  if (any_of(rest, [](const Difference* change) { return change->effect.has_value(); }))
    document.line(
        "source: your code must change; rebuild: building again mends it; silent: it compiles, and means "
        "something else");
}

void describe_changes_by_place(Document& document, const Differences& changes, const std::string& title,
                               const Style& style) {
  if (!changes.empty()) document.heading(title, Tone::warning);
  for (const Difference& change : changes) {
    Phrases line = change_phrases(change, style);
    line.push_back({fmt::format(": {}, at {}", change.summary.empty() ? name_of(change.kind) : change.summary,
                                join_some(change.used_at, style.most(3)))});
    document.item(line);
  }
}

void describe_waived_changes(Document& document, const Differences& changes, const Style& style) {
  const ChangeRun waived =
      changes_where(changes, [](const Difference& each) { return !each.waived.empty(); });
  for (const ChangeRun& run : runs_by(waived, [](const Difference& change) { return change.waived; })) {
    document.lead("Waived", run[0]->waived, Tone::plain);
    describe_entries(document, run, {}, style);
  }
}

void describe_other_changes(Document& document, const Differences& changes, const Style& style) {
  constexpr size_t most_named = 6;
  const ChangeRun others = changes_where(changes, [](const Difference& each) { return !each.breaking; });
  if (others.empty()) return;
  document.heading("Other changes");
  const auto kind_and_use = [](const Difference& change) {
    return std::pair(change.kind, change.needed_by.empty());
  };
  for (const ChangeRun& run : runs_by(others, kind_and_use)) {
    if (style.verbose) {
      for (const ChangeRun& part : by_library(run)) {
        const std::string& library = part[0]->library;
        describe_each(document, part, library.empty() ? Phrases() : Phrases{code(library), {": "}}, style);
      }
      continue;
    }
    Phrases line = label_phrases(*run[0], false);
    const bool is_of_libraries = !run[0]->library.empty() && run[0]->name != run[0]->library;
    const bool is_by_folder = traits_of(run[0]->kind).listing == Listing::by_folder;
    const bool is_counted =
        run.size() > most_named && run[0]->needed_by.empty() && (is_of_libraries || is_by_folder);
    append(line, is_counted ? count_phrases(run) : list_phrases(items_of(run, style), usual_list_width));
    append(line, users_phrases(run, style));
    document.item(line);
  }
}

}  // namespace rocroot
