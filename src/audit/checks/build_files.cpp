#include "audit/audit.h"

namespace rocroot {

void check_build_files(Audit& audit) {
  const Tree& tree = audit.analysis.tree;
  // Text that the recipe wrote is the user's own.
  std::set<std::string> written;
  for (const Change& change : audit.analysis.manifest.changes) {
    if (change.by == "write") written.insert(change.path);
  }
  for (const auto& [path, entry] : tree.notable()) {
    const FileFacts& facts = facts_of(entry);
    if ((!facts.leaked_paths.empty() || !facts.interpreter.empty()) && !written.contains(path.str())) {
      const Strings leaks = facts.interpreter.empty() ? facts.leaked_paths : Strings{facts.interpreter};
      audit.findings.push_back(
          {.check = "path-leak",
           .severity = Severity::warning,
           .path = path.str(),
           .message = fmt::format("{} {} {}", shown(path), facts.interpreter.empty() ? "names" : "is run by",
                                  printable(join_some(leaks, 2))),
           .hint = "that is a path of the machine it was built on; a build rewrites it when its meaning is "
                   "clear, and a replace step otherwise",
           .subject = join(leaks, " ")});
    }
    for (const std::string& reference : facts.references) {
      const std::string relative = reference_path(tree, path, reference);
      if (relative.empty()) continue;
      // CMake applies ".." to the text, and the kernel to the folders. Either will do.
      const auto named = path.parent().lexically(relative);
      if (resolve(tree, path.parent(), relative) || (named && resolve(tree, *named))) continue;
      const std::string target = named ? named->str() : fs::path(relative).lexically_normal().native();
      audit.findings.push_back(
          {.check = "reference-broken",
           .severity = audit.by_use(path),
           .path = path.str(),
           .message =
               fmt::format("{} refers to {}, which is not in the tree", shown(path), printable(target)),
           .hint =
               "find_package or pkg-config fails on it; ship that file too, or remove the package with it",
           .subject = target});
    }
  }
}

}  // namespace rocroot
