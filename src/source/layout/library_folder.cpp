#include "source/layout/library_folder.h"

#include "base/containers.h"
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

}  // namespace

Tree with_libraries_in_lib(const Tree& package) {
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

TreePath place_in_lib(const TreePath& member) {
  static const Globs folders = make_globs(packaging_data().texts("library-folders"));
  for (TreePath folder = member.parent(); !folder.is_root(); folder = folder.parent()) {
    if (any_of(folders, [&](const Glob& glob) { return glob.matches(folder); }))
      return TreePath("usr/lib") / member.below(folder);
  }
  return member;
}

}  // namespace rocroot
