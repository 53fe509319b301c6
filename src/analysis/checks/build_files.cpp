// path-leak and reference-broken: whether CMake packages, .pc files and scripts work where the tree is.
#include "analysis/checks/functions.h"
#include "analysis/packages.h"

namespace rocroot {
namespace {

Finding path_leak_finding(const TreePath& path, const FileFacts& facts) {
  const bool is_script = !facts.interpreter.empty();
  const Strings leaks = is_script ? Strings{facts.interpreter} : facts.leaked_paths;
  return {.check = Check::path_leak,
          .path = path.str(),
          .message = fmt::format("{} {} {}", shown(path), is_script ? "is run by" : "names",
                                 printable(join_some(leaks, 2))),
          .hint =
              "another machine may not have that path; a build rewrites it only if the release shows "
              "that it means the tree, and a replace step can do the rest",
          .subject = join(leaks, " ")};
}

// The files that a build file refers to and the tree lacks, as paths from the root where they have one.
std::set<std::string> broken_references(const Tree& tree, const TreePath& file) {
  std::set<std::string> broken;
  for (const std::string& reference : facts_of(tree.at(file)).references) {
    const std::string relative = reference_path(tree, file, reference);
    if (relative.empty()) continue;
    // CMake applies ".." to the text, and the kernel to the folders. Either will do.
    const auto named = file.parent().lexically(relative);
    if (resolve(tree, file.parent(), relative) || (named && resolve(tree, *named))) continue;
    broken.insert(named ? named->str() : fs::path(relative).lexically_normal().native());
  }
  return broken;
}

Finding broken_reference_finding(const TreePath& file, const std::string& target) {
  return {.check = Check::reference_broken,
          .path = file.str(),
          .message = fmt::format("{} refers to {}, which is not in the tree", shown(file), printable(target)),
          .hint = "a build that uses the package fails on it; ship that file too, or remove the package",
          .subject = target};
}

Finding missing_package_finding(const TreePath& file, const std::string& package) {
  Finding finding{
      .check = Check::reference_broken,
      .path = file.str(),
      .message = fmt::format("{} asks for the package {}, which is not in the tree", shown(file),
                             printable(package)),
      .hint = "a build that uses this package fails, or takes that one from another ROCm; ship it too",
      .subject = package};
  if (!is_rocm_package(package)) {
    finding.weight = Weight::warning;
    finding.hint = "a build that uses this package fails unless the host has that one";
  }
  return finding;
}

}  // namespace

CheckResults check_build_files(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  const Tree& tree = analysis.tree;
  const Packages packages(tree);
  // Text that the recipe wrote is the user's own.
  std::set<std::string> written;
  for (const Change& change : analysis.manifest.changes) {
    if (change.by == written_by_recipe) written.insert(change.path);
  }

  size_t build_files = 0;
  // Only an unusual #! line is among a manifest's facts, so any executable file may be a script that was
  // read.
  size_t possible_scripts = 0;
  for (const auto& [path, entry] : tree) {
    if (!entry.is_file()) continue;
    const FileFacts& facts = facts_of(entry);
    if (is_cmake_file(path) || is_pkgconfig_file(path)) {
      ++build_files;
      for (const std::string& target : broken_references(tree, path))
        results.findings.push_back(broken_reference_finding(path, target));
      for (const std::string& package : packages.missing_for(path))
        results.findings.push_back(missing_package_finding(path, package));
    } else if (!facts.interpreter.empty() || ((entry.mode & 0111) != 0 && !facts.elf)) {
      ++possible_scripts;
    }
    const bool leaks = !facts.leaked_paths.empty() || !facts.interpreter.empty();
    if (leaks && !written.contains(path.str())) results.findings.push_back(path_leak_finding(path, facts));
  }

  results.coverage = {
      {Check::path_leak, build_files + possible_scripts, "the tree has no CMake file, .pc file or script"},
      {Check::reference_broken, build_files, "the tree has no CMake or .pc file"}};
  return results;
}

}  // namespace rocroot
