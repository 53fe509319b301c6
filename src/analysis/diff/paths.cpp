// Finds the files that only one release has. A lost header, program, bitcode file or name of a library is a
// break; packages.cpp sees to packages. Any other file breaks only a user who names it.
#include "analysis/diff/comparison.h"
#include "analysis/diff/new_places.h"
#include "base/containers.h"
#include "model/api/public_interface.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

// Libraries and their versioned names come and go with a change of their own.
bool is_library_or_its_link(const TreePath& path, const Entry& entry) {
  const ElfFacts* elf = elf_of(entry);
  return (elf && !elf->is_program) || (entry.is_link() && has(path.name(), ".so."));
}

std::vector<TreePath> files_only_in(const Tree& tree, const Tree& other) {
  std::vector<TreePath> paths;
  for (const auto& [path, entry] : tree) {
    if (entry.is_directory() || entry.is_users() || is_library_or_its_link(path, entry)) continue;
    // A file that became a link to nowhere is lost too.
    const Entry* namesake = other.find(path);
    const bool was_usable = !entry.is_link() || resolve(tree, path);
    if (namesake && (!namesake->is_link() || !was_usable)) continue;
    if (!resolve(other, path)) paths.push_back(path);
  }
  return paths;
}

// Such as clang-17, whose successor is clang-21.
bool is_versioned_program(const TreePath& path, const Tree& fresh) {
  const std::string_view name = path.name();
  const size_t dash = name.rfind('-');
  if (dash == std::string_view::npos || !parse_number(name.substr(dash + 1))) return false;
  return resolve(fresh, path.sibling(name.substr(0, dash))).is_file();
}

Candidate lost_header(const Comparison& comparison, const TreePath& path, bool is_folder) {
  const std::string header(path.below(*comparison.old.include_folder));
  const LibraryPair* library = comparison.library_of_header(header);
  const bool is_public = is_folder ? !is_unread_header(header + "/") : is_public_header(header);
  return {{.kind = DifferenceKind::header_removed,
           .name = path.str(),
           .library = library ? library->name : component_of_header(header),
           .header = header},
          Use{.is_private = !is_public, .paths = {path}, .include = header}};
}

Candidate lost_file(const Comparison& comparison, const TreePath& path) {
  const ComparedRelease& old = comparison.old;
  const Resolution target = resolve(old.tree, path);
  if (target && old.include_folder && path.is_within(*old.include_folder)) {
    if (target.is_directory() || has_header_ending(path.name()))
      return lost_header(comparison, path, target.is_directory());
  }
  if (target && is_public_path(path) && !is_versioned_program(path, comparison.fresh.tree)) {
    return {{.kind = DifferenceKind::path_removed, .name = path.str()},
            Use{.paths = {path}, .loaded = {path}, .cmake_word = std::string(path.name())}};
  }
  return {{.kind = DifferenceKind::file_removed, .name = path.str()}};
}

// ld.so looks for a library under its SONAME, and the linker under its linker name.
Candidates lost_library_names(const Comparison& comparison, const LibraryPair& pair) {
  Candidates found;
  const auto note_if_lost = [&](const std::string& name, const char* summary, const Use& use) {
    const TreePath path = pair.old->sibling(name);
    if (!resolve(comparison.old.tree, path).is_file() || resolve(comparison.fresh.tree, path)) return;
    found.push_back(
        {{.kind = DifferenceKind::path_removed, .name = path.str(), .library = pair.name, .summary = summary},
         use});
  };
  const std::string soname = soname_of(*pair.old, comparison.old.elf_at(*pair.old));
  const bool is_private = is_private_library(*pair.old);
  const bool soname_stays = soname == soname_of(*pair.fresh, comparison.fresh.elf_at(*pair.fresh));
  if (soname_stays) {
    note_if_lost(soname, "the name that ld.so looks for",
                 {.is_private = is_private, .paths = {*pair.old}, .loaded = {*pair.old}});
  }
  if (is_library_name(soname) && linker_name(soname) != soname) {
    note_if_lost(linker_name(soname), "the name that the linker looks for",
                 {.is_private = is_private,
                  .paths = {pair.old->sibling(linker_name(soname))},
                  .linked_by_sources = *pair.old});
  }
  return found;
}

// A library that the user opens by a name that is gone, unless the same file also tries one that is there.
Candidates lost_opened_names(const Comparison& comparison) {
  std::map<std::pair<std::string, const LibraryPair*>, std::vector<Where>> lost;
  for (const UserSource& source : comparison.scope.users.sources) {
    for (const auto& [text, line] : source.strings) {
      const LibraryPair* pair = comparison.library_named(text);
      const auto is_still_there = [&](const auto& other) {
        const std::string name = fs::path(other.first).filename();
        return is_library_name(name) && library_identity(name) == pair->name &&
               resolve(comparison.fresh.tree, pair->fresh->sibling(name)).is_file();
      };
      if (pair && (!pair->fresh || !any_of(source.strings, is_still_there)))
        lost[{fs::path(text).filename(), pair}].push_back({source.path, line});
    }
  }
  Candidates found;
  for (const auto& [opened, places] : lost) {
    found.push_back({{.kind = DifferenceKind::path_removed,
                      .name = opened.first,
                      .library = opened.second->name,
                      .summary = std::string(opened_name_summary)},
                     Use{.is_private = true, .places = places}});
  }
  return found;
}

// Where the user's files name each path, such as ".info/version" in "${ROCM_PATH}/.info/version".
std::map<std::string_view, std::vector<Where>> paths_named_by(const UserSources& sources) {
  std::map<std::string_view, std::vector<Where>> named;
  for (const UserSource& source : sources) {
    for (const auto& [text, line] : source.strings) {
      for (std::string_view rest = text; has(rest, "/"); rest = after(rest, "/"))
        named[rest].push_back({source.path, line});
    }
  }
  return named;
}

}  // namespace

Candidates compare_paths(Comparison& comparison) {
  const Tree& old = comparison.old.tree;
  const Tree& fresh = comparison.fresh.tree;
  Candidates found = lost_opened_names(comparison);
  for (const LibraryPair& pair : comparison.pairs) {
    const bool stays_in_folder = pair.old && pair.fresh && pair.old->parent() == pair.fresh->parent();
    if (stays_in_folder) append(found, lost_library_names(comparison, pair));
  }
  std::set<std::string> listed;
  for (const Candidate& loss : found) listed.insert(loss.change.name);

  const NewPlaces new_places(old, fresh);
  const auto named = paths_named_by(comparison.scope.users.sources);
  for (const TreePath& path : files_only_in(old, fresh)) {
    if (listed.contains(path.str())) continue;
    Candidate& loss = found.emplace_back(lost_file(comparison, path));
    if (const std::vector<Where>* places = lookup(named, path.str())) {
      if (!loss.use) loss.use = Use{.is_private = true};
      loss.use->places = *places;
      loss.change.effect = Effect::source;
    }
    if (loss.use) loss.change.to = new_places.of(path);
  }
  for (const TreePath& path : files_only_in(fresh, old))
    found.push_back({{.kind = DifferenceKind::file_added, .name = path.str()}});
  return found;
}

}  // namespace rocroot
