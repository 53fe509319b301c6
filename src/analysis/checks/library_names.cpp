// soname-link and duplicate-library: whether each library is there once, under all its names.
#include "model/facts/library_names.h"
#include "analysis/checks/functions.h"
#include "analysis/library_links.h"

namespace rocroot {
namespace {

constexpr const char* no_libraries = "the tree has no shared library";

size_t library_count(const Tree& tree) {
  return count_where(tree.notable(),
                     [](const auto& each) { return library_of(each.first, each.second) != nullptr; });
}

bool is_in_private_folder(const TreePath& path) {
  static const Strings folders = embedded_yaml("library-folders.yaml").texts("private");
  return contains(folders, path.parent().str());
}

// The compiler and the runtime may each bundle a library such as zlib. Each copy serves only its own users.
bool are_private_copies(const std::vector<TreePath>& paths) {
  std::set<TreePath> folders;
  for (const TreePath& path : paths) folders.insert(path.parent());
  return folders.size() == paths.size() && all_of(paths, is_in_private_folder);
}

}  // namespace

CheckResults check_library_names(Analysis& analysis, const AuditOptions& /*options*/) {
  // Nothing is linked against a product, and needed-missing reports each name that its binaries miss.
  if (analysis.manifest.is_product)
    return {.coverage = {{Check::soname_link, 0, "a product needs no linker names"}}};
  CheckResults results;
  for (const MissingName& name : missing_library_names(analysis.tree)) {
    const bool is_linked_against = !analysis.manifest.flat && !is_in_private_folder(name.path);
    if (!name.is_soname && !is_linked_against) continue;
    results.findings.push_back(
        {.check = Check::soname_link,
         .path = name.library.str(),
         .message = fmt::format("{} lacks its {} {}", shown(name.library),
                                name.is_soname ? "SONAME link" : "linker name", printable(name.path.name())),
         .hint = name.target ? "a build adds the link"
                             : "several files could have that name; choose with a link step",
         .subject = std::string(name.path.name())});
  }
  results.coverage = covering({Check::soname_link}, library_count(analysis.tree), no_libraries);
  return results;
}

CheckResults check_duplicates(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  std::map<Strings, std::vector<TreePath>> copies;
  for (const auto& [path, entry] : analysis.tree.notable()) {
    const ElfFacts* elf = library_of(path, entry);
    // A wheel has a copy in place of each link. Only two of ROCm's libraries do harm.
    if (!elf || analysis.is_own_binary(path)) continue;
    // Without a SONAME, only name, folder and size suggest a copy.
    const std::string identity =
        elf->soname.empty()
            ? fmt::format("{}/{} {}", path.parent().str(), linker_name(path.name()), entry.content->size)
            : elf->soname;
    copies[{identity, elf->machine}].push_back(path);
  }
  for (const auto& [identity, paths] : copies) {
    if (paths.size() < 2 || are_private_copies(paths)) continue;
    Strings others;
    for (const TreePath& path : std::span(paths).subspan(1)) others.push_back(shown(path));
    const std::string name = soname_of(paths[0], *elf_of(analysis.tree.at(paths[0])));
    results.findings.push_back(
        {.check = Check::duplicate_library,
         .path = paths[0].str(),
         .message = fmt::format("{} is a separate file as {} and as {}", printable(name), shown(paths[0]),
                                join_some(others, 3)),
         .hint = "which one a process gets depends on what it loads first; a build turns identical ones in "
                 "one folder into links, and a remove or link step settles the rest",
         .subject = name});
  }
  results.coverage = covering({Check::duplicate_library}, library_count(analysis.tree), no_libraries);
  return results;
}

}  // namespace rocroot
