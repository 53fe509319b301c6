#pragma once

#include <optional>

#include "archive/compress.h"
#include "fetch/source.h"
#include "recipe/requirements.h"
#include "recipe/values.h"

namespace rocroot {

struct Normalization {
  bool sonames = true;
  bool links = true;
  bool paths = true;
};

// A glob that should match something, and the line to blame if it does not.
struct GlobRule {
  Glob glob;
  Where where;
};

struct OutputSpec {
  std::string name = "sysroot";
  std::vector<NameRule> closure;
  std::vector<fs::path> used_by;
  std::vector<GlobRule> include;
  std::vector<GlobRule> exclude;
  Strings targets;
  bool has_own_targets = false;
  std::vector<Yaml> steps;
  Requirements require;
  bool flat = false;
  bool cmake_toolchain = false;
  std::optional<ArchiveFormat> archive;
  bool archive_manifest = true;
  std::string archive_url;  // the folder that the archive will be served from
  Where where;

  bool has_roots() const { return !closure.empty() || !used_by.empty(); }
  bool starts_from_everything() const { return !has_roots() && include.empty(); }
};

// What libraries open at run time, by their identity.
using RuntimeNeeds = std::map<std::string, Strings>;

struct Recipe {
  Yaml written;  // before variables were replaced
  Variables variables;
  fs::path folder;
  std::string name;
  Source source;
  fs::path source_sysroot;  // instead of `source`
  std::vector<GlobRule> exclude;
  bool drop_other_targets = false;
  Strings targets;
  Normalization normalize;
  std::vector<Yaml> steps;  // parsed when they run, since they may use variables of the tree
  Requirements require;
  std::vector<Waiver> waivers;
  RuntimeNeeds needs;
  std::vector<OutputSpec> outputs;
  Inputs inputs;

  // Stands for the text and the values that it was given.
  std::string digest() const;
};

// The variables that steps may use, whose values come from the tree.
const Strings& tree_variable_names();

// `overrides` are the values of --set. Every mistake is reported with file, line and cause.
Recipe parse_recipe(const fs::path& path, std::string text, const Variables& overrides);
Recipe load_recipe(const fs::path& path, const Variables& overrides);

}  // namespace rocroot
