#include "audit/audit.h"
#include "elf/names.h"
#include "facts/library_links.h"

namespace rocroot {

void check_library_names(Audit& audit) {
  for (const MissingName& name : missing_library_names(audit.analysis.tree)) {
    if (audit.analysis.manifest.flat && !name.is_soname) continue;
    audit.findings.push_back(
        {.check = "soname-link",
         .severity = Severity::warning,
         .path = name.library.str(),
         .message = fmt::format("{} lacks its {} {}", shown(name.library),
                                name.is_soname ? "SONAME link" : "linker name", printable(name.path.name())),
         .hint = "a build adds the link",
         .subject = std::string(name.path.name())});
  }
}

void check_duplicates(Audit& audit) {
  std::map<Strings, std::vector<TreePath>> copies;
  for (const auto& [path, entry] : audit.analysis.tree.notable()) {
    const ElfFacts* elf = library_of(path, entry);
    if (!elf) continue;
    // Without a SONAME, only name, folder and size suggest a copy.
    const std::string identity =
        elf->soname.empty()
            ? fmt::format("{}/{} {}", path.parent().str(), linker_name(path.name()), entry.content->size)
            : elf->soname;
    copies[{identity, elf->machine}].push_back(path);
  }
  for (const auto& [identity, paths] : copies) {
    if (paths.size() < 2) continue;
    Strings others;
    for (const TreePath& path : std::span(paths).subspan(1)) others.push_back(shown(path));
    const std::string name = soname_of(paths[0], *elf_of(audit.analysis.tree.at(paths[0])));
    audit.findings.push_back(
        {.check = "duplicate-library",
         .severity = Severity::warning,
         .path = paths[0].str(),
         .message = fmt::format("{} is a separate file as {} and as {}", printable(name), shown(paths[0]),
                                join_some(others, 3)),
         .hint = "a process may load two copies; a build turns identical ones in one folder into links",
         .subject = name});
  }
}

}  // namespace rocroot
