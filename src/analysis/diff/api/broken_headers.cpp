// Finds the public headers that gained an #error or an include that the release lacks, or that C can no
// longer compile. Any other new error may be the parser's own, so it only keeps a header from being compared.
#include "analysis/diff/comparison.h"
#include "base/containers.h"
#include "model/api/public_interface.h"
#include "model/tree/glob.h"

namespace rocroot {
namespace {

// The parser was not shown all of the release, and the host's own headers may be older than the user's.
bool may_exist_unseen(const ComparedRelease& release, const HeaderFault& fault) {
  const bool is_standard_cxx = fault.text.find_first_of("./") == std::string::npos;
  if (is_standard_cxx || contains(interface_data().texts("host-headers"), before(fault.text, "/")))
    return true;
  std::vector<TreePath> folders{*release.include_folder, (*release.include_folder / fault.header).parent()};
  for (const Glob& glob : make_globs(interface_data().at("headers").texts("other-folders")))
    append(folders, glob.find(release.tree));
  return any_of(folders, [&](const TreePath& folder) {
    return resolve(release.tree, resolve(release.tree, folder).path, fault.text).is_file();
  });
}

// Why the header no longer compiles, or empty.
std::string new_fault_of(const ComparedRelease& fresh, const Header& was, const Header& now) {
  const auto is_error_directive = [](const HeaderFault& fault) {
    return fault.kind == HeaderFaultKind::error_directive;
  };
  // A header that refused to be included had no users.
  if (any_of(was.faults, is_error_directive) && any_of(was.faults_in_c, is_error_directive)) return "";
  for (const HeaderFault& fault : now.faults) {
    const bool is_old = any_of(was.faults, [&](const HeaderFault& each) {
      // Whoever had one file of a missing folder has the others.
      return each.kind == fault.kind &&
             (before(each.text, "/") == before(fault.text, "/") || is_error_directive(each));
    });
    if (is_old) continue;
    if (is_error_directive(fault)) return "stops with #error " + fault.text;
    if (fault.kind == HeaderFaultKind::missing_include && !may_exist_unseen(fresh, fault))
      return fmt::format("includes {}, which the release lacks", fault.text);
  }
  const bool needs_cxx_now = now.faults.empty() && was.faults_in_c.empty() && !now.faults_in_c.empty();
  return needs_cxx_now ? "no longer compiles as C" : "";
}

}  // namespace

Candidates find_broken_headers(Comparison& comparison) {
  if (!comparison.old.api) return {};
  Candidates found;
  for (const auto& [name, was] : comparison.old.api->headers()) {
    const Header* now = lookup(comparison.fresh.api->headers(), name);
    if (!was.is_public || !now) continue;
    const std::string fault = new_fault_of(comparison.fresh, was, *now);
    if (fault.empty()) continue;
    const TreePath path = *comparison.old.include_folder / name;
    const LibraryPair* library = comparison.library_of_header(name);
    found.push_back({{.kind = DifferenceKind::header_broken,
                      .name = path.str(),
                      .library = library ? library->name : component_of_header(name),
                      .header = name,
                      .summary = fault},
                     Use{.paths = {path}, .include = name, .only_c_sources = now->faults.empty()}});
  }
  return found;
}

}  // namespace rocroot
