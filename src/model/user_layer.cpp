#include "model/user_layer.h"

#include "base/containers.h"

namespace rocroot {
namespace {

bool would_replace_any(const Tree& layer, const Tree& other) {
  return any_of(layer, [&](const auto& each) {
    const Entry* there = other.find(each.first);
    return there && !(there->is_directory() && each.second.is_directory());
  });
}

void add_library_folders(std::vector<TreePath>& folders, const Tree& tree) {
  for (const auto& [path, entry] : tree.notable()) {
    if (library_of(path, entry)) add_once(folders, path.parent());
  }
  // Where the runtime and the compiler each have a copy of a library, the runtime's is shipped in any case.
  std::stable_partition(folders.begin(), folders.end(),
                        [](const TreePath& folder) { return !has(folder.str(), "llvm/"); });
}

// Installing a library gives it a link named for its SONAME.
void add_soname_links(Tree& tree, const Tree& libraries, std::vector<TreePath>& folders) {
  for (const auto& [path, entry] : libraries.notable()) {
    const ElfFacts* elf = elf_of(entry);
    if (!elf || elf->is_program) continue;
    add_once(folders, path.parent());
    const TreePath link = path.sibling(soname_of(path, *elf));
    if (!tree.find(link)) tree.put(link, Entry::link(std::string(path.name())));
  }
}

}  // namespace

Tree as_user_files(const Tree& tree) {
  Tree marked;
  // Entries that share one Content are hard links, and stay so.
  std::map<const Content*, std::shared_ptr<const Content>> marked_contents;
  for (const auto& [path, entry] : tree) {
    Entry copy = entry;
    if (entry.is_file()) {
      Content content = *entry.content;
      content.origin = Origin::user;
      copy.content =
          marked_contents.try_emplace(entry.content.get(), std::make_shared<Content>(content)).first->second;
    }
    marked.put(path, std::move(copy));
  }
  return marked;
}

Tree moved_clear_of(const Tree& layer, const std::vector<const Tree*>& others) {
  if (!any_of(others, [&](const Tree* other) { return would_replace_any(layer, *other); })) return layer;
  TreePath folder("yours");
  for (int number = 2; any_of(others, [&](const Tree* other) { return other->find(folder) != nullptr; });
       ++number)
    folder = TreePath(fmt::format("yours-{}", number));
  Tree moved;
  for (const auto& [path, entry] : layer) moved.put(folder / path.str(), entry);
  return moved;
}

Manifest with_user_files(const Manifest& release, const Tree& user_files, OwnLibraries own_libraries) {
  const Tree layer = moved_clear_of(user_files, {&release.tree});
  Manifest joined = release;
  joined.require = {.host_libraries = release.require.host_libraries};
  for (const auto& [path, entry] : layer) joined.tree.put(path, entry);
  if (own_libraries == OwnLibraries::found_anywhere)
    add_soname_links(joined.tree, layer, joined.installed_folders);
  add_once(joined.installed_folders, TreePath("lib"));
  add_library_folders(joined.installed_folders, release.tree);
  return joined;
}

}  // namespace rocroot
