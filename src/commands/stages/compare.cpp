// Works out what a recipe or the user takes from a release, and runs the comparison.
#include "commands/stages/compare.h"

#include "base/containers.h"
#include "commands/stages/interface.h"
#include "commands/stages/project_code.h"
#include "formats/compile_commands/database.h"
#include "formats/headers/user_source.h"
#include "source/user_binaries.h"
#include "transform/outputs/select.h"

namespace rocroot {
namespace {

Manifest with_rules_of(const Recipe& recipe, Manifest manifest) {
  manifest.require = recipe.require;
  manifest.targets = recipe.targets;
  manifest.needs = recipe.needs;
  return manifest;
}

bool is_excluded_by(const Recipe& recipe, const TreePath& path, const Entry& entry) {
  return any_of(recipe.exclude, [&](const GlobRule& rule) { return rule.glob.covers(path, entry.type); });
}

std::set<TreePath> shipped_paths(const Recipe& recipe, Analysis& analysis) {
  std::set<TreePath> paths;
  for (const OutputSpec& spec : recipe.outputs) {
    for (const auto& [path, entry] : select_output(analysis, spec, read_binaries_of(spec)).tree) {
      if (!is_excluded_by(recipe, path, entry)) paths.insert(path);
    }
  }
  return paths;
}

RecipeUse recipe_use(const Recipe& recipe, const Manifest& old, const Manifest& fresh) {
  const Manifest old_with_rules = with_rules_of(recipe, old);
  const Manifest new_with_rules = with_rules_of(recipe, fresh);
  Analysis before(old_with_rules);
  Analysis after(new_with_rules);
  RecipeUse use{.shipped = shipped_paths(recipe, before),
                .shipped_now = shipped_paths(recipe, after),
                .glibc_limit = recipe.require.glibc};
  for (const auto& [path, reason] : before.required().members) use.required.insert(path);
  return use;
}

// A project that has no database here is reported by its own check.
UserCode code_of_recipe(const Recipe& recipe, const Tree& old) {
  OutputSpec all;
  for (const OutputSpec& output : recipe.outputs) {
    append(all.used_by, output.used_by);
    for (const AddRule& rule : output.add) {
      if (!any_of(all.add, [&](const AddRule& known) { return known.path == rule.path; }))
        all.add.push_back(rule);
    }
  }
  sort_unique(all.used_by);
  UserCode code{read_binaries_of(all)};
  for (const ProjectRule& rule : projects_of(recipe)) {
    if (status_of(database_file(rule.commands))) append(code.sources, read_project_sources(rule, old));
  }
  return code;
}

void add_strings_of_binaries(UserCode& code) {
  for (const auto& [path, entry] : code.binaries.notable()) {
    if (elf_of(entry) && elf_of(entry)->calls_dlopen())
      code.sources.push_back(
          read_strings_of_binary(std::string(path.name()), open_content(*entry.content).bytes()));
  }
}

}  // namespace

DiffScope scope_of(const Recipe* recipe, const Manifest& old, const Manifest& fresh,
                   const std::vector<fs::path>& used_by, const Targets& targets) {
  DiffScope scope{.targets = targets, .users = read_user_code(used_by), .only_users = !used_by.empty()};
  if (recipe) {
    scope.recipe = recipe_use(*recipe, old, fresh);
    if (targets.empty()) scope.targets = recipe->targets;
    if (used_by.empty()) scope.users = code_of_recipe(*recipe, old.tree);
  }
  add_strings_of_binaries(scope.users);
  return scope;
}

Diff compare_releases(const Manifest& old, const Manifest& fresh, const DiffScope& scope) {
  return diff_trees(old, fresh, scope, read_interfaces(old.tree, fresh.tree, scope.users));
}

}  // namespace rocroot
