// load-refused: binaries that the kernel or ld.so turns down, whichever libraries are there.
#include "analysis/checks/functions.h"
#include "base/containers.h"
#include "model/facts/host.h"

namespace rocroot {
namespace {

Finding foreign_interpreter(const TreePath& path, const std::string& interpreter) {
  return {.check = Check::load_refused,
          .path = path.str(),
          .message = fmt::format("{} is started by {}, which other machines do not have", shown(path),
                                 printable(interpreter)),
          .hint =
              "running it fails with \"No such file or directory\"; use a release that is linked against "
              "the system's ld.so, or leave the program out",
          .subject = interpreter,
          .kind = "interpreter"};
}

// glibc makes this test only of a file that imports versioned symbols and is linked against libc.
bool has_undeclared_relr(const ElfFacts& elf) {
  const bool uses_libc =
      any_of(elf.needed, [](const std::string& name) { return name.starts_with("libc.so."); });
  const bool has_versions =
      any_of(elf.imports, [](const ImportGroup& group) { return !group.version.empty(); });
  const bool declares_it =
      any_of(elf.imports, [](const ImportGroup& group) { return group.version == relr_version; });
  return elf.has_relr && uses_libc && has_versions && !declares_it;
}

Finding undeclared_relr(const TreePath& path) {
  return {.check = Check::load_refused,
          .path = path.str(),
          .message = fmt::format("{} has DT_RELR relocations, but does not ask libc for {}", shown(path),
                                 relr_version),
          .hint =
              "glibc 2.36 refuses it, and older ones skip those relocations, so that it crashes; it must be "
              "linked with -z pack-relative-relocs, not --pack-dyn-relocs=relr",
          .subject = relr_version,
          .kind = "relr"};
}

}  // namespace

CheckResults check_start_up(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  for (const auto& [path, entry] : analysis.tree.notable()) {
    const ElfFacts* elf = elf_of(entry);
    if (!elf) continue;
    if (!elf->interpreter.empty() && !is_host_interpreter(elf->interpreter))
      results.findings.push_back(foreign_interpreter(path, elf->interpreter));
    if (has_undeclared_relr(*elf)) results.findings.push_back(undeclared_relr(path));
  }
  results.coverage = covering({Check::load_refused}, analysis.binary_count(), no_binaries);
  return results;
}

}  // namespace rocroot
