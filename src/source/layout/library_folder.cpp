#include "source/layout/library_folder.h"

#include "base/containers.h"
#include "base/error.h"
#include "model/packaging.h"
#include "model/tree/glob.h"

namespace rocroot {
namespace {

// A link that climbs out of its folder must climb from its new place.
Entry moved_entry(Entry entry, const TreePath& from, const TreePath& to) {
  if (!entry.is_link() || entry.target.starts_with('/') || !has(entry.target, "..")) return entry;
  if (const std::optional<TreePath> end = from.parent().lexically(entry.target))
    entry.target = end->relative_to(to.parent());
  return entry;
}

void move_leaving_link(const Tree& package, const TreePath& from, const TreePath& to, Tree& result) {
  result.put(to, moved_entry(package.at(from), from, to));
  for (const auto& [path, entry] : package.below(from)) {
    const TreePath new_path = to / path.below(from);
    result.put(new_path, moved_entry(entry, path, new_path));
  }
  result.erase(from);
  result.put(from, Entry::link(to.relative_to(from.parent())));
}

bool is_merged_into_usr(std::string_view path) {
  static const Strings folders = packaging_data().texts("merged-into-usr");
  return contains(folders, before(path, "/"));
}

// As an installed system has it. A link may lead into /lib from another package, so each is looked at.
Tree with_usr_merged(const Tree& package) {
  const TreePath usr("usr");
  const auto merged = [&](const TreePath& path) {
    return is_merged_into_usr(path.str()) ? usr / path.str() : path;
  };
  Tree result;
  for (const auto& [path, packed] : package) {
    const TreePath place = merged(path);
    Entry entry = packed;
    if (entry.is_link()) {
      const bool is_absolute = entry.target.starts_with('/');
      const std::optional<TreePath> end =
          is_absolute ? TreePath().lexically(entry.target.substr(1)) : path.parent().lexically(entry.target);
      // It only gave the other of a file's two names.
      if (end && merged(*end) == place && *end != path) continue;
      if (end && (merged(*end) != *end || place != path))
        entry.target = merged(*end).relative_to(place.parent());
    }
    const Entry* earlier = result.find(place);
    if (earlier && !(earlier->is_directory() && entry.is_directory()))
      fail("{} is in it twice, under / and under /usr", shown(place));
    result.put(place, std::move(entry));
  }
  return result;
}

}  // namespace

Tree with_libraries_in_lib(const Tree& as_packed) {
  const Tree package = with_usr_merged(as_packed);
  static const Strings staying = packaging_data().texts("stay-in-library-folder");
  const TreePath lib("usr/lib");
  Tree result = package;
  for (const std::string& pattern : packaging_data().texts("library-folders")) {
    for (const TreePath& folder : Glob(pattern).find(package)) {
      for (const TreePath& child : package.children(folder)) {
        const TreePath new_place = lib / child.name();
        if (!contains(staying, child.name()) && !result.find(new_place))
          move_leaving_link(package, child, new_place, result);
      }
    }
  }
  return result;
}

TreePath place_in_lib(const TreePath& packed) {
  const TreePath member = is_merged_into_usr(packed.str()) ? TreePath("usr") / packed.str() : packed;
  static const Globs folders = make_globs(packaging_data().texts("library-folders"));
  for (TreePath folder = member.parent(); !folder.is_root(); folder = folder.parent()) {
    if (any_of(folders, [&](const Glob& glob) { return glob.matches(folder); }))
      return TreePath("usr/lib") / member.below(folder);
  }
  return packed;
}

}  // namespace rocroot
