// Finds the versions of glibc and the C++ runtime that the new release asks of the host and the old did not.
// Only the files that the user ships count: those that their binaries load, or else their recipe's outputs.
#include "analysis/diff/comparison.h"
#include "base/containers.h"
#include "model/api/public_interface.h"

namespace rocroot {
namespace {

// The libraries whose functions the user's sources call, and those that their binaries name in NEEDED.
std::set<const LibraryPair*> linked_by_users(Comparison& comparison) {
  std::set<const LibraryPair*> linked;
  for (const UserSource& source : comparison.scope.users.sources) {
    for (const auto& [symbol, line] : comparison.symbols_used_by(source))
      linked.insert(comparison.exporter_of(symbol));
  }
  for (const LibraryPair& pair : comparison.pairs) {
    if (!pair.old) continue;
    const std::string soname = soname_of(*pair.old, comparison.old.elf_at(*pair.old));
    const auto needs_it = [&](const auto& binary) {
      return elf_of(binary.second) && contains(elf_of(binary.second)->needed, soname);
    };
    // A bundled copy of a library may have the same SONAME as the one that is loaded.
    if (any_of(comparison.scope.users.binaries, needs_it) && comparison.old.analysis.is_used(*pair.old))
      linked.insert(&pair);
  }
  return linked;
}

// What the user's code loads once it is built for this release, whatever the SONAMEs are now.
std::set<TreePath> loaded_after_rebuild(Comparison& comparison, ComparedRelease& release) {
  std::vector<TreePath> roots;
  for (const LibraryPair* pair : linked_by_users(comparison)) {
    const std::optional<TreePath>& library = &release == &comparison.old ? pair->old : pair->fresh;
    if (library) roots.push_back(*library);
  }
  std::set<TreePath> loaded;
  for (const auto& [path, reason] : closure_of(release.analysis, roots, {}).members) loaded.insert(path);
  return loaded;
}

std::set<TreePath> shipped_files(Comparison& comparison, ComparedRelease& release) {
  const DiffScope& scope = comparison.scope;
  if (scope.only_users) {
    // These hold the user's own binaries, which set a floor too.
    std::set<TreePath> files = loaded_after_rebuild(comparison, release);
    for (const auto& [path, reason] : release.analysis.required().members) files.insert(path);
    return files;
  }
  if (!scope.recipe) return release.public_files();
  return &release == &comparison.old ? scope.recipe->shipped : scope.recipe->shipped_now;
}

std::map<std::string, std::string> floors_of(ComparedRelease& release, const std::set<TreePath>& files) {
  return release.analysis.survey().highest_floors([&](const TreePath& path) { return files.contains(path); });
}

bool is_met_by_every_host(const std::string& family, const std::string& floor) {
  const Yaml* least = interface_data().at("floors-of-every-host").find(family);
  return least && !version_less(least->text(), floor);
}

bool is_allowed_by_recipe(const DiffScope& scope, const std::string& family, const std::string& floor) {
  const std::string limit = scope.recipe ? scope.recipe->glibc_limit : "";
  return family == "GLIBC" && !limit.empty() && !version_less(limit, floor);
}

}  // namespace

Candidates compare_floors(Comparison& comparison) {
  const std::set<TreePath> old_files = shipped_files(comparison, comparison.old);
  std::map<std::string, std::string> before = floors_of(comparison.old, old_files);
  Candidates found;
  for (const auto& [family, floor] :
       floors_of(comparison.fresh, shipped_files(comparison, comparison.fresh))) {
    const std::string& old_floor = before[family];
    if (!version_less(old_floor, floor)) continue;
    Candidate rise{{.kind = DifferenceKind::floor_raised, .name = family, .from = old_floor, .to = floor}};
    if (!old_floor.empty() && !is_met_by_every_host(family, floor) &&
        !is_allowed_by_recipe(comparison.scope, family, floor)) {
      const std::vector<TreePath> paths(old_files.begin(), old_files.end());
      rise.use = Use{.paths = paths, .loaded = paths};
    }
    found.push_back(std::move(rise));
  }
  return found;
}

}  // namespace rocroot
