// Finds the GPUs for which a library gained or lost its code or data.
#include "analysis/device_code.h"

#include "analysis/diff/comparison.h"
#include "base/containers.h"

namespace rocroot {
namespace {

// The GPUs that `had` serves and `has` does not: each in its usual mode, and in those that the user names.
Targets lost_processors(const Targets& had, const Targets& has, const Targets& named) {
  Targets candidates;
  for (const Target& code : had) add_once(candidates, Target(code.processor()));
  for (const Target& target : named) add_once(candidates, target);
  std::erase_if(candidates,
                [&](const Target& target) { return !is_served(had, target) || is_served(has, target); });
  return candidates;
}

// What takes the place of a row of the old device table.
struct RowSuccessor {
  std::string library;
  std::optional<std::string> path;  // empty if the library is gone
};

std::optional<std::string> data_folder_of(const Tree& tree, const TreePath& library) {
  for (const DeviceSupply& supply : device_supplies(tree, library)) {
    if (supply.row.kind == DeviceKind::data && !supply.row.path.empty()) return supply.row.path;
  }
  return std::nullopt;
}

// A library's data is followed through the library, since its folder may carry a version.
std::map<std::string, RowSuccessor> row_successors(const Comparison& comparison) {
  std::map<std::string, RowSuccessor> successors;
  for (const LibraryPair& pair : comparison.pairs) {
    if (!pair.old) continue;
    RowSuccessor code{pair.name};
    if (pair.fresh) code.path = pair.fresh->str();
    successors[pair.old->str()] = code;

    const auto old_data = data_folder_of(comparison.old.tree, *pair.old);
    if (!old_data) continue;
    RowSuccessor data{pair.name};
    if (pair.fresh) data.path = data_folder_of(comparison.fresh.tree, *pair.fresh).value_or(*old_data);
    successors[*old_data] = data;
  }
  return successors;
}

Use using_row(const Tree& tree, const DeviceRow& row) {
  // A row for archives whose library is absent has a name in place of a path.
  const bool is_in_tree = tree.find(row.path) != nullptr;
  if (!is_in_tree) return {};
  std::vector<TreePath> paths{TreePath(row.path)};
  for (const auto& [path, entry] : tree.below(TreePath(row.path))) paths.push_back(path);
  return {.paths = paths, .loaded = paths};
}

}  // namespace

Candidates compare_device_code(Comparison& comparison) {
  const Targets& named = comparison.scope.targets;
  const std::map<std::string, RowSuccessor> successors = row_successors(comparison);
  std::map<std::string, Targets> offered;
  for (DeviceRow& row : device_table(comparison.fresh.tree)) offered[row.path] = std::move(row.targets);

  Candidates found;
  for (const DeviceRow& was : device_table(comparison.old.tree)) {
    const RowSuccessor* known = lookup(successors, was.path);
    const RowSuccessor successor = known ? *known : RowSuccessor{was.path, was.path};
    if (!successor.path) continue;  // the library's removal is reported instead
    const Targets& now = offered[*successor.path];
    const std::string summary = was.kind == DeviceKind::data ? "no data" : "no code";
    for (const Target& target : lost_processors(was.targets, now, named)) {
      Candidate loss{{.kind = DifferenceKind::target_removed,
                      .name = target,
                      .library = successor.library,
                      .summary = summary}};
      const auto is_served_by_it = [&](const Target& wanted) { return code_is_relevant(target, wanted); };
      if (named.empty() || any_of(named, is_served_by_it)) loss.use = using_row(comparison.old.tree, was);
      found.push_back(std::move(loss));
    }
    for (const Target& target : lost_processors(now, was.targets, named))
      found.push_back({{.kind = DifferenceKind::target_added, .name = target, .library = successor.library}});
  }
  return found;
}

}  // namespace rocroot
