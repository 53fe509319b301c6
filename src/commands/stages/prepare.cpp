#include "commands/stages/prepare.h"

#include "analysis/analysis.h"
#include "base/containers.h"
#include "commands/stages/read_sources.h"
#include "model/packaging.h"
#include "transform/normalize/normalize.h"
#include "transform/normalize/wheel_paths.h"
#include "transform/steps/steps.h"

namespace rocroot {
namespace {

// What a recipe excludes stays in the tree while that is normalized, so that links and paths which lead to it
// keep their meaning. Meanwhile its files have neither facts nor bytes, so no pass reads or edits them.
class Excluded {
 public:
  explicit Excluded(std::set<TreePath> paths) : paths_(std::move(paths)) {}

  Tree hide_files(Tree tree) {
    for (const TreePath& path : paths_) {
      const Entry* entry = tree.find(path);
      if (!entry || !entry->is_file()) continue;
      const auto blank = std::make_shared<const Content>(
          Content{.size = entry->content->size, .sha256 = entry->content->sha256});
      hidden_[blank] = entry->content;
      tree.put(path, Entry::file(blank, entry->mode));
    }
    return tree;
  }

  // Returns the tree as it was before, with the hidden files put back.
  Tree remove_from(Workspace& workspace) {
    if (paths_.empty()) return workspace.tree();
    // A fault in what is left out is of no interest.
    std::erase_if(workspace.findings,
                  [&](const Finding& finding) { return paths_.contains(TreePath(finding.path)); });
    follow_renames(workspace.changes);
    Tree before = workspace.tree();
    std::vector<TreePath> going;
    const auto is_excluded = [&](const auto& each) { return paths_.contains(each.first); };
    for (const TreePath& path : paths_) {
      const Entry* entry = workspace.tree().find(path);
      // A folder that is named for another target may hold a file for ours.
      if (!entry || !all_of(workspace.tree().below(path), is_excluded)) continue;
      going.push_back(path);
      if (const auto* content = lookup(hidden_, entry->content))
        before.put(path, Entry::file(*content, entry->mode));
    }
    workspace.actor = excluded_by_source;
    workspace.erase_with_links(going);
    return before;
  }

 private:
  void follow_renames(const std::vector<Change>& changes) {
    for (const Change& change : changes) {
      if (change.action != ChangeAction::moved) continue;
      paths_.erase(TreePath(change.path));
      if (paths_.erase(TreePath(change.from)) > 0) paths_.insert(TreePath(change.path));
    }
  }

  std::set<TreePath> paths_;
  std::map<std::shared_ptr<const Content>, std::shared_ptr<const Content>> hidden_;  // by their blanks
};

Findings idle_excludes(const Recipe& recipe, const Tree& tree) {
  Findings findings;
  for (const GlobRule& rule : recipe.exclude) {
    if (any_of(tree, [&](const auto& each) { return rule.glob.covers(each.first, each.second.type); }))
      continue;
    findings.push_back({.check = Check::stale_step,
                        .weight = Weight::warning,
                        .path = rule.glob.str(),
                        .message = fmt::format("exclude: {} matches nothing", printable(rule.glob.str())),
                        .hint = "update or delete the pattern; it is matched against the release's own "
                                "names, and follows no link",
                        .subject = "exclude",
                        .where = rule.where});
  }
  return findings;
}

Closure closure_of_clang(const Tree& tree) {
  static const Strings names = packaging_data().texts("clang-programs");
  std::vector<TreePath> programs;
  for (const auto& [path, entry] : tree.notable()) {
    if (any_wildcard_match(names, path.name()) && resolve(tree, path).is_file()) programs.push_back(path);
  }
  const Manifest manifest{.tree = tree};
  Analysis analysis(manifest);
  return closure_of(analysis, programs, {});
}

}  // namespace

void check_recipe_steps(Recipe& recipe) {
  std::vector<Error> missing;
  const RequireContext context{recipe.folder, recipe.targets, recipe.inputs, &missing};
  check_steps(recipe.steps, context);
  for (const OutputSpec& output : recipe.outputs) check_steps(output.steps, context);
  fail_if_any(missing);
}

Recipe open_recipe(const fs::path& path, const Variables& overrides) {
  Recipe recipe = load_recipe(path, overrides);
  check_recipe_steps(recipe);
  return recipe;
}

Prepared prepare(const Recipe& recipe, Staging& staging, const FetchOptions& options,
                 const std::vector<const OutputSpec*>& shipped) {
  auto [release, excluded_paths] = read_sources(recipe, staging, options, shipped);
  const Findings idle = idle_excludes(recipe, release.tree);
  Excluded excluded(std::move(excluded_paths));
  Workspace workspace(excluded.hide_files(std::move(release.tree)), staging);
  normalize(workspace, recipe.normalize);
  if (recipe.normalize.paths) relocate_wheel_search_paths(workspace);
  Prepared prepared{.first_recipe_change = release.changes.size() + workspace.changes.size()};
  prepared.untouched = excluded.remove_from(workspace);
  workspace.findings.insert(workspace.findings.begin(), idle.begin(), idle.end());
  run_steps(workspace, recipe.steps, {recipe.folder, recipe.targets, prepared.inputs});

  append(release.changes, workspace.changes);
  prepared.findings = std::move(workspace.findings);
  prepared.whole = {.name = recipe.name,
                    .source = release.source,
                    .sources = release.sources,
                    .toolchain = release.toolchain,
                    .targets = recipe.targets,
                    .flat = release.flat,
                    .gathered = release.gathered,
                    .require = recipe.require,
                    .needs = recipe.needs,
                    .waivers = recipe.waivers,
                    .changes = std::move(release.changes),
                    .tree = workspace.tree()};
  return prepared;
}

Tree compiler_part_of(const Tree& tree, bool is_for_drivers) {
  // The HIP runtime, which the smoke test links with, may hold a little device code.
  constexpr uint64_t largest_kept_with_device_code = 32 << 20;
  static const Globs unneeded = make_globs(packaging_data().texts("not-for-compiling"));
  constexpr uint64_t largest_spare_binary = 1 << 20;
  const Closure clang = closure_of_clang(tree);
  Tree part = tree;
  for (const auto& each : tree) {
    const auto& [path, entry] = each;
    if (!entry.is_file()) continue;
    const FileFacts& facts = facts_of(entry);
    const bool has_device_code = !facts.device_targets.empty() || facts.kpack_reference;
    const auto covers_it = [&](const Glob& glob) { return glob.covers(each.first, EntryType::file); };
    const bool is_spare = !is_for_drivers && facts.elf && entry.content->size > largest_spare_binary &&
                          !clang.members.contains(path);
    if (is_spare || (has_device_code && entry.content->size > largest_kept_with_device_code) ||
        any_of(unneeded, covers_it))
      part.erase(path);
  }
  return part;
}

}  // namespace rocroot
