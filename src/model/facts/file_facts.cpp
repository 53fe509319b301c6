#include "model/facts/file_facts.h"

#include <climits>

#include "model/facts/library_names.h"

namespace rocroot {

const Strings& all_fact_kinds() {
  static const Strings kinds{"elf",         "symbols",         "device",        "text", weak_symbol_facts,
                             loading_facts, device_unit_facts, dependency_facts};
  return kinds;
}

const FileFacts& facts_of(const Entry& entry) {
  static const FileFacts none;
  return entry.content && entry.content->facts ? *entry.content->facts : none;
}

const ElfFacts* library_of(const TreePath& path, const Entry& entry) {
  const ElfFacts* elf = elf_of(entry);
  return elf && !elf->is_program && is_library_name(without_build_suffix(path.name())) ? elf : nullptr;
}

std::string soname_of(const TreePath& path, const ElfFacts& elf) {
  const bool is_file_name = !elf.soname.empty() && elf.soname.size() <= NAME_MAX && !has(elf.soname, "/") &&
                            !elf.soname.starts_with('.');
  return is_file_name ? elf.soname : std::string(path.name());
}

bool is_cmake_file(const TreePath& path) { return path.str().ends_with(".cmake"); }
bool is_pkgconfig_file(const TreePath& path) { return path.str().ends_with(".pc"); }
bool is_kpack_file(const TreePath& path) { return path.str().ends_with(".kpack") && path.name() != ".kpack"; }

bool is_tensile_index(std::string_view file_name) {
  const bool is_code = file_name.ends_with(".co") || file_name.ends_with(".hsaco");
  return !is_code && (is_lazy_tensile_index(file_name) || file_name.starts_with("TensileLibrary_gfx") ||
                      file_name.starts_with("TensileLibrary."));
}

bool is_lazy_tensile_index(std::string_view file_name) {
  return file_name.starts_with("TensileLibrary_lazy_gfx");
}

TreePath flat_path(const TreePath& path) {
  return is_kpack_file(path) ? TreePath("kpack") / path.name() : without_top_folder(path);
}

TreePath without_top_folder(const TreePath& path) {
  Strings folders = words(path.parent().str(), "/");
  if (!folders.empty() && (folders[0] == "lib" || folders[0] == "bin")) folders.erase(folders.begin());
  for (std::string& folder : folders) folder.erase(0, folder.find_first_not_of('.'));
  std::erase(folders, "");
  return TreePath(join(folders, "/")) / path.name();
}

std::optional<std::string> from_origin(std::string_view entry) {
  for (const std::string_view origin : {"${ORIGIN}", "$ORIGIN"}) {
    const std::string_view rest = after(entry, origin);
    if (entry.starts_with(origin) && (rest.empty() || rest.starts_with('/'))) return "." + std::string(rest);
  }
  return std::nullopt;
}

std::string origin_entry(const TreePath& file, const TreePath& folder) {
  return folder == file.parent() ? "$ORIGIN" : "$ORIGIN/" + folder.relative_to(file.parent());
}

}  // namespace rocroot
