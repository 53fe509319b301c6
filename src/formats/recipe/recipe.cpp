#include "formats/recipe/recipe.h"

#include "base/containers.h"
#include "formats/recipe/sources.h"
#include "formats/recipe/waivers.h"
#include "formats/wheel/metadata.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

std::vector<Yaml> steps_of(const Yaml& map) {
  std::vector<Yaml> steps;
  for (const Yaml* step : items_of(map, "steps")) steps.push_back(*step);
  return steps;
}

GemmChoice read_gemm(const Yaml& keys) {
  keys.allow_keys({"types", "layouts"});
  GemmChoice choice;
  for (const Yaml* type : items_of(keys, "types")) add_once(choice.types, at_value(*type, parse_gemm_type));
  for (const Yaml* layout : items_of(keys, "layouts"))
    add_once(choice.layouts, at_value(*layout, parse_gemm_layout));
  for (const auto& [key, list] : keys.members()) {
    if (list->list().empty()) list->fail("this lists nothing");
  }
  if (choice.empty()) keys.fail("this names no types or layouts to keep");
  return choice;
}

class RecipeParser {
 public:
  explicit RecipeParser(Recipe& recipe) : recipe_(recipe) {}

  void parse(const Variables& overrides) {
    Yaml root = recipe_.written;
    if (!root.is_map()) root.fail("not a recipe: one starts with 'rocroot: 1' and names a 'source'");
    const Yaml* format = root.find("rocroot");
    if (format && format->text() != "1") format->fail("this rocroot reads recipes of format 1");
    root.allow_keys({"rocroot", "name", "vars", "source", "targets", "normalize", "steps", "require", "waive",
                     "needs", "outputs"});
    if (!format) root.fail("a recipe starts with 'rocroot: 1'");
    apply_variables(root, overrides);

    if (const Yaml* name = root.find("name")) recipe_.name = name->text();
    if (const Yaml* targets = root.find("targets")) recipe_.targets = targets_at(*targets);
    const auto adds_files = [](const auto& output) {
      return output.second->is_map() && output.second->find("add");
    };
    const auto outputs = members_of(root, "outputs");
    if (root.find("source") || outputs.empty() || !all_of(outputs, adds_files))
      parse_sources(root.at("source"), recipe_);
    if (const Yaml* normalize = root.find("normalize")) read_normalize(*normalize);
    recipe_.steps = steps_of(root);
    if (const Yaml* require = root.find("require"))
      recipe_.require = parse_requirements(*require, context(recipe_.targets));
    if (const Yaml* waive = root.find("waive")) recipe_.waivers = parse_waivers(*waive);
    for (const auto& [library, globs] : members_of(root, "needs")) {
      append(recipe_.needs[library_identity(library->text())], glob_texts(root.at("needs"), library->text()));
    }
    read_outputs(root.find("outputs"));
    fail_if_any(missing_);
  }

 private:
  RequireContext context(const Targets& targets) {
    return {recipe_.folder, targets, recipe_.inputs, &missing_};
  }

  void apply_variables(Yaml& root, const Variables& overrides) {
    Strings known;
    for (const auto& [name, written] : members_of(root, "vars")) {
      if (contains(tree_variable_names(), name->text()))
        name->fail("this variable is read from the tree, and cannot be set");
      known.push_back(name->text());
    }
    recipe_.variables = resolve_variables(root, overrides);
    const auto apply = [&](const Yaml& key, Yaml& value) {
      // Steps may use variables of the tree, which are replaced when the step runs.
      const Strings postponed = key.scalar == "steps" ? tree_variable_names() : Strings();
      append(known, substitute(value, recipe_.variables, postponed));
    };
    for (size_t i = 0; i < root.keys.size(); ++i) {
      if (root.keys[i].scalar != "outputs") {
        apply(root.keys[i], root.items[i]);
        continue;
      }
      for (Yaml& output : root.items[i].items) {
        for (size_t j = 0; j < output.keys.size(); ++j) apply(output.keys[j], output.items[j]);
      }
    }
    for (const auto& [name, value] : overrides) {
      if (!contains(known, name))
        fail("--set {}: {} has no such variable{}", printable(name), root.source->name,
             suggestion(name, known));
    }
  }

  void read_normalize(const Yaml& normalize) {
    if (normalize.kind == Yaml::Kind::scalar) {
      recipe_.normalize = {normalize.flag(), normalize.flag(), normalize.flag()};
      return;
    }
    normalize.allow_keys({"sonames", "links", "paths"});
    recipe_.normalize = {flag_of(normalize, "sonames", true), flag_of(normalize, "links", true),
                         flag_of(normalize, "paths", true)};
  }

  void read_outputs(const Yaml* outputs) {
    if (!outputs) {
      recipe_.outputs.push_back({.targets = recipe_.targets, .where = recipe_.written.where()});
      return;
    }
    for (const auto& [name, keys] : outputs->members()) recipe_.outputs.push_back(read_output(*name, *keys));
    if (recipe_.outputs.empty()) outputs->fail("this lists no output");
  }

  AddRule read_add_rule(const Yaml& rule) {
    if (!rule.is_map()) return {context({}).input(rule)};
    rule.allow_keys({"from", "into"});
    const Yaml* into = rule.find("into");
    return {context({}).input(rule.at("from")), into && into->text() != "." ? path_at(*into) : TreePath()};
  }

  static void read_archive(const Yaml& archive, OutputSpec& output) {
    const auto formats = names_of(ArchiveFormat());
    Strings choices(formats.begin(), formats.end());
    choices.emplace_back("wheel");
    const size_t choice = choice_at(archive, choices);
    output.is_wheel = choice == formats.size();
    if (!output.is_wheel) {
      output.archive = static_cast<ArchiveFormat>(choice);
      return;
    }
    const auto adds_wheel = [](const AddRule& rule) {
      return is_wheel_file(rule.path) && rule.into.is_root();
    };
    if (count_where(output.add, adds_wheel) != 1) archive.fail("this needs just one wheel under 'add'");
    if (output.flat) archive.fail("a wheel keeps its own layout, so it cannot be flat");
  }

  OutputSpec read_output(const Yaml& name, const Yaml& keys) {
    keys.allow_keys({"add", "closure", "used-by", "include", "exclude", "targets", "steps", "require",
                     "layout", "gemm", "strip-debug", "sbom", "cmake-toolchain", "archive",
                     "archive-manifest", "archive-url"});
    OutputSpec output{.name = name.text(),
                      .include = glob_rules(keys, "include"),
                      .exclude = glob_rules(keys, "exclude"),
                      .targets = recipe_.targets,
                      .steps = steps_of(keys),
                      .where = name.where()};
    // A name such as sdk.tar.gz could collide with another output's archive.
    if (path_at(name).name() != output.name || output.name.starts_with('.') || has(output.name, ".tar.") ||
        output.name.ends_with(".pins") || printable(output.name) != output.name) {
      name.fail(
          "an output's name is one plain folder name, which does not start with '.' or look like an archive");
    }
    for (const std::string_view key : {"add", "closure", "used-by", "include"}) {
      if (keys.find(key) && items_of(keys, key).empty()) keys.at(key).fail("this lists nothing");
    }
    if (const Yaml* targets = keys.find("targets")) {
      output.targets = targets_at(*targets);
      output.has_own_targets = true;
      if (output.targets.empty()) targets->fail("this lists no target");
    }
    for (const Yaml* root : items_of(keys, "closure"))
      output.closure.push_back({{glob_at(*root).str()}, "", root->where()});
    for (const Yaml* files : items_of(keys, "add")) output.add.push_back(read_add_rule(*files));
    for (const Yaml* binary : items_of(keys, "used-by")) output.used_by.push_back(context({}).input(*binary));
    if (const Yaml* require = keys.find("require"))
      output.require = parse_requirements(*require, context(output.targets));
    if (const Yaml* layout = keys.find("layout")) output.flat = choice_at(*layout, {"tree", "flat"}) == 1;
    if (const Yaml* archive = keys.find("archive")) read_archive(*archive, output);
    for (const std::string_view key : {"archive-manifest", "archive-url"}) {
      if (keys.find(key) && !output.archive)
        keys.at(key).fail(output.is_wheel ? "a wheel has no manifest and no pins"
                                          : "this output has no 'archive'");
    }
    output.archive_manifest = flag_of(keys, "archive-manifest", true);
    if (const Yaml* url = keys.find("archive-url")) output.archive_url = url->text();
    if (const Yaml* gemm = keys.find("gemm")) output.gemm = read_gemm(*gemm);
    output.strip_debug = flag_of(keys, "strip-debug", false);
    output.sbom = flag_of(keys, "sbom", false);
    output.cmake_toolchain = flag_of(keys, "cmake-toolchain", false);
    return output;
  }

  Recipe& recipe_;
  std::vector<Error> missing_;  // the local paths that do not exist
};

}  // namespace

const Strings& tree_variable_names() {
  static const Strings names{"rocm.version", "hip.version", "clang.version", "clang.resource_dir", "root"};
  return names;
}

Recipe parse_recipe(const fs::path& path, std::string text, const Variables& overrides) {
  Recipe recipe{.written = parse_yaml(path, std::move(text)), .folder = path.parent_path()};
  RecipeParser(recipe).parse(overrides);
  return recipe;
}

Recipe load_recipe(const fs::path& path, const Variables& overrides) {
  return parse_recipe(path, read_file(path, largest_yaml), overrides);
}

}  // namespace rocroot
