#include "audit/users.h"

#include "base/containers.h"
#include "elf/reader.h"

namespace rocroot {
namespace {

constexpr std::string_view user_folder = ".rocroot/used-by";

}  // namespace

UserBinaries read_user_binaries(const std::vector<fs::path>& paths) {
  UserBinaries binaries;
  for (const fs::path& path : paths) {
    const size_t before = binaries.size();
    const auto take = [&](const TreePath& name, const Entry& entry) {
      if (!facts_of(entry).damage.empty() && !elf_of(entry))
        fail("{} is damaged: {}", shown(name), facts_of(entry).damage);
      if (elf_of(entry)) binaries.emplace_back(name.name(), entry);
    };
    if (fs::is_directory(path)) {
      for (const auto& [name, entry] : read_directory(path, {inspector()})) take(name, entry);
    } else if (const Mapping file(path.native()); is_elf(file.bytes())) {
      const TreePath name(path.filename().native());
      take(name,
           Entry::file(std::make_shared<Content>(Content{.facts = inspector().read(name, file.bytes())}),
                       0755));
    }
    if (binaries.size() == before)
      fail("{} is, or holds, no dynamically linked program or library", printable(path.native()));
  }
  return binaries;
}

Manifest with_user_binaries(const Manifest& manifest, const UserBinaries& binaries) {
  Manifest joined = manifest;
  joined.require = {.host_libraries = manifest.require.host_libraries};
  const TreePath folder(user_folder);
  Strings search_path{"$ORIGIN", origin_entry(folder / "file", TreePath("lib"))};
  for (const auto& [path, entry] : manifest.tree) {
    if (library_of(path, entry)) add_once(search_path, origin_entry(folder / "file", path.parent()));
  }
  for (const auto& [name, entry] : binaries) {
    const auto facts = std::make_shared<FileFacts>(FileFacts{.elf = *elf_of(entry)});
    facts->elf->runpath = join(search_path, ":");
    TreePath path = folder / name;
    for (int copy = 2; joined.tree.find(path); ++copy) path = folder / fmt::format("{} ({})", name, copy);
    joined.tree.put(path, Entry::file(std::make_shared<Content>(Content{.facts = facts}), entry.mode));
    joined.require.files.push_back({{escape_glob(path.str())}});
    if (const TreePath soname = folder / soname_of(path, *facts->elf); !joined.tree.find(soname))
      joined.tree.put(soname, Entry::link(std::string(path.name())));
  }
  return joined;
}

bool is_user_binary(const TreePath& path) { return path.str().starts_with(user_folder); }

std::string without_user_folder(std::string_view text) {
  return replace_all(text, std::string(user_folder) + "/", "");
}

}  // namespace rocroot
