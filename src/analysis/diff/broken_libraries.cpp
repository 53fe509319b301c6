// Finds the libraries and programs of both releases that have a new fault in loading.
#include "analysis/diff/comparison.h"
#include "analysis/judge/judge.h"
#include "base/containers.h"

namespace rocroot {

Candidates find_broken_libraries(Comparison& comparison) {
  std::map<TreePath, Strings> lacking_by_file;
  for (const Finding& fault : comparison.new_load_faults) {
    // A file that is opened later does not keep a library from loading.
    // Another wheel or a launcher may supply what a product is only warned about.
    if (comparison.fresh.analysis.manifest.is_product && severity_by_use(fault) != Severity::error) continue;
    const Entry* entry = comparison.fresh.tree.find(fault.path);
    if (fault.check == Check::dlopen_missing || (entry && entry->is_users())) continue;
    add_once(lacking_by_file[TreePath(fault.path)], fault.subject.empty() ? fault.message : fault.subject);
  }
  if (lacking_by_file.empty()) return {};

  const std::set<TreePath> public_files = comparison.fresh.public_files();
  Candidates found;
  for (const auto& [path, lacking] : lacking_by_file) {
    const TreePath& new_path = path;
    const LibraryPair* pair =
        first_where(comparison.pairs, [&](const LibraryPair& each) { return each.fresh == new_path; });
    const TreePath old_path = pair && pair->old ? *pair->old : path;
    if (!comparison.old.tree.find(old_path)) continue;
    const std::string name = pair ? pair->name : path.str();
    found.push_back(
        {{.kind = DifferenceKind::library_broken,
          .name = name,
          .library = pair ? name : "",
          .summary = "cannot load without " + join_some(lacking, 3)},
         Use{.is_private = !public_files.contains(path), .paths = {old_path}, .loaded = {old_path}}});
  }
  return found;
}

}  // namespace rocroot
