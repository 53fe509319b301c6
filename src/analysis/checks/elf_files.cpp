// elf-damaged, exec-stack and runpath-absolute: the checks that look at one binary at a time.
#include "analysis/checks/functions.h"
#include "base/containers.h"
#include "model/packaging.h"

namespace rocroot {
namespace {

// The entries of a search path that do not start from $ORIGIN.
Strings fixed_search_entries(const ElfFacts& elf) {
  Strings fixed;
  // ld.so ignores an empty search path, but takes an empty entry of one for the working folder.
  if (!elf.search_path() || elf.search_path()->empty()) return fixed;
  for (const std::string_view entry : split(*elf.search_path(), ':')) {
    if (entry.empty()) {
      add_once(fixed, "the working folder (an empty entry)");
    } else if (!from_origin(entry)) {
      fixed.emplace_back(entry);
    }
  }
  return fixed;
}

}  // namespace

CheckResults check_elf_files(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  for (const auto& [path, entry] : analysis.tree.notable()) {
    const FileFacts& facts = facts_of(entry);
    if (!facts.damage.empty() && !is_kpack_file(path)) {
      // An empty file may be a placeholder, and matters only if something loads it.
      results.findings.push_back({.check = Check::elf_damaged,
                                  .weight = entry.content->size == 0 ? Weight::by_use : Weight::error,
                                  .path = path.str(),
                                  .message = fmt::format("{} is damaged: {}", shown(path), facts.damage),
                                  .hint = "take the file from the release again; patchelf before 0.19, and "
                                          "strip, can do this to a split library"});
    }
    if (!facts.elf) continue;
    if (facts.elf->executable_stack && !facts.elf->is_program) {
      results.findings.push_back(
          {.check = Check::exec_stack,
           .path = path.str(),
           .message = shown(path) + " asks for an executable stack",
           .hint = "glibc 2.41 and later refuse to dlopen it; use a release that fixes it"});
    }
    const Strings fixed = fixed_search_entries(*facts.elf);
    if (!fixed.empty()) {
      results.findings.push_back(
          {.check = Check::runpath_absolute,
           .path = path.str(),
           .message = fmt::format("{} searches {}, which does not move with the tree", shown(path),
                                  printable(join_some(fixed, 3))),
           .hint = analysis.manifest.is_product
                       ? "`rocroot bundle --with` drops such an entry unless a library may come from there"
                       : "a build rewrites or drops such an entry when that is safe; otherwise use a "
                         "set-runpath step",
           .subject = join(fixed, ":")});
    }
  }
  results.coverage = covering({Check::elf_damaged, Check::exec_stack, Check::runpath_absolute},
                              analysis.binary_count(), no_binaries);
  if (const Strings unread = windows_libraries(analysis.tree); !unread.empty())
    results.coverage[0].left_out = "Windows files are not read: " + join_some(unread, 3);
  return results;
}

}  // namespace rocroot
