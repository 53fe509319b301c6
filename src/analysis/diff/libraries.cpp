// Finds libraries that came, went, moved, or changed their SONAME, their machine or what they need.
#include "analysis/diff/comparison.h"
#include "base/containers.h"
#include "model/api/public_interface.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

// Reaches those who link to the library. One that they load only through another library may come and go,
// as long as that other library loads.
Use linking_to(const TreePath& library) {
  return {.is_private = is_private_library(library), .paths = {library}, .linked = library};
}

Candidate library_move(Comparison& comparison, const LibraryPair& pair) {
  Candidate move{{.kind = DifferenceKind::library_moved,
                  .name = pair.name,
                  .library = pair.name,
                  .from = pair.old->str(),
                  .to = pair.fresh->str()}};
  const std::string old_soname = soname_of(*pair.old, comparison.old.elf_at(*pair.old));
  const std::string new_soname = soname_of(*pair.fresh, comparison.fresh.elf_at(*pair.fresh));
  const bool strands_another = any_of(comparison.new_load_faults, [&](const Finding& fault) {
    return wildcard_match(fault.subject, new_soname);
  });
  const bool left_a_link =
      comparison.fresh.analysis.loader.module_at(pair.old->sibling(old_soname)) != nullptr;
  if (strands_another) {
    move.use = Use{.paths = {*pair.old}, .loaded = {*pair.old}};
  } else if (!left_a_link) {
    move.use = linking_to(*pair.old);
  }
  return move;
}

// Whether the new library opens, while it runs, one that the old library named in NEEDED.
bool is_opened_instead(Comparison& comparison, const LibraryPair& pair, const std::string& needed) {
  const auto is_same_library = [&](std::string_view name) {
    return library_identity(name) == library_identity(needed);
  };
  if (any_of(comparison.fresh.elf_at(*pair.fresh).needed, is_same_library)) return false;
  Analysis& fresh = comparison.fresh.analysis;
  return any_of(fresh.runtime_needs(*fresh.loader.module_at(*pair.fresh)), [&](const RuntimeNeed& need) {
    return any_of(need.in_tree(), [&](const TreePath& path) { return is_same_library(path.name()); });
  });
}

void compare_needs(Comparison& comparison, const LibraryPair& pair, Candidates& found) {
  const Strings& before = comparison.old.elf_at(*pair.old).needed;
  const Strings& after = comparison.fresh.elf_at(*pair.fresh).needed;
  for (const std::string& name : before) {
    if (contains(after, name)) continue;
    Candidate loss{{.kind = DifferenceKind::needed_removed, .name = name, .library = pair.name}};
    if (is_opened_instead(comparison, pair, name)) {
      loss.change.summary = "opened with dlopen now, so a runtime that is cut by ldd lacks it";
      loss.use = Use{.is_private = is_private_library(*pair.old), .paths = {*pair.old}};
    }
    found.push_back(std::move(loss));
  }
  for (const std::string& name : after) {
    if (!contains(before, name))
      found.push_back({{.kind = DifferenceKind::needed_added, .name = name, .library = pair.name}});
  }
}

void compare_kept_library(Comparison& comparison, const LibraryPair& pair, Candidates& found) {
  const ElfFacts& was = comparison.old.elf_at(*pair.old);
  const ElfFacts& now = comparison.fresh.elf_at(*pair.fresh);
  const auto change_of = [&](DifferenceKind kind, const std::string& from, const std::string& to) {
    return Difference{.kind = kind, .name = pair.name, .library = pair.name, .from = from, .to = to};
  };
  if (pair.old->parent() != pair.fresh->parent()) found.push_back(library_move(comparison, pair));
  if (!comparison.keeps_soname(pair)) {
    found.push_back(
        {change_of(DifferenceKind::soname_changed, soname_of(*pair.old, was), soname_of(*pair.fresh, now)),
         linking_to(*pair.old)});
  }
  if (was.machine != now.machine) {
    Use use = linking_to(*pair.old);
    use.loaded = {*pair.old};
    found.push_back({change_of(DifferenceKind::machine_changed, was.machine, now.machine), use});
  }
  if (now.executable_stack && !was.executable_stack) {
    Candidate& stack = found.emplace_back(
        Candidate{change_of(DifferenceKind::library_broken, "", ""), linking_to(*pair.old)});
    stack.change.summary = "asks for an executable stack, so glibc 2.41 and later refuse to dlopen it";
    stack.use->loaded = {*pair.old};
  }
  compare_needs(comparison, pair, found);
}

}  // namespace

Candidates compare_libraries(Comparison& comparison) {
  Candidates found;
  for (const LibraryPair& pair : comparison.pairs) {
    Difference change{.name = pair.name, .library = pair.name};
    if (!pair.old) {
      change.kind = DifferenceKind::library_added;
      change.to = pair.fresh->str();
      found.push_back({change});
    } else if (!pair.fresh) {
      change.kind = DifferenceKind::library_removed;
      change.from = pair.old->str();
      found.push_back({change, linking_to(*pair.old)});
    } else {
      compare_kept_library(comparison, pair, found);
    }
  }
  return found;
}

}  // namespace rocroot
