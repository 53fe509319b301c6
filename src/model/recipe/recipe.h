// A recipe as plain values, with its variables replaced.
#pragma once

#include "base/yaml.h"
#include "model/archive_format.h"
#include "model/gpu/gemm.h"
#include "model/recipe/requirements.h"
#include "model/recipe/waiver.h"
#include "model/source.h"
#include "model/tree/glob.h"

namespace rocroot {

using Variables = std::map<std::string, std::string>;

// Every file and folder that a recipe draws on, with its fingerprint from before it was read.
using Inputs = std::map<std::string, std::string>;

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

// A file, folder or wheel of the user's, and the folder of the output that it goes in.
struct AddRule {
  fs::path path;
  TreePath into;
};

struct OutputSpec {
  std::string name = "sysroot";
  std::vector<AddRule> add;
  std::vector<NameRule> closure;
  std::vector<fs::path> used_by;
  std::vector<GlobRule> include;
  std::vector<GlobRule> exclude;
  Targets targets;
  bool has_own_targets = false;
  std::vector<Yaml> steps;
  Requirements require;
  bool flat = false;
  GemmChoice gemm;
  bool strip_debug = false;
  bool sbom = false;
  bool cmake_toolchain = false;
  std::optional<ArchiveFormat> archive;
  bool is_wheel = false;  // `archive: wheel`, which is published in place of the folder
  bool archive_manifest = true;
  std::string archive_url;  // the folder that the archive will be served from
  Where where;

  bool has_roots() const { return !closure.empty() || !used_by.empty() || !add.empty(); }
  bool starts_from_everything() const { return !has_roots() && include.empty(); }
  // Such an output is held to all that the recipe requires of the whole tree.
  bool keeps_everything() const {
    return starts_from_everything() && exclude.empty() && steps.empty() && !flat;
  }
};

// One entry of a recipe's `source`.
struct RecipeSource {
  Source pinned;
  fs::path sysroot;              // an earlier output, instead of `pinned`
  std::optional<TreePath> from;  // its folder to take, if that is not left to rocroot
  TreePath into;
  std::vector<GlobRule> exclude;
  bool needs_no_pin = false;  // it was given on the command line, so a folder's unused files are never read
};

// What libraries open at run time, by their identity.
using RuntimeNeeds = std::map<std::string, Strings>;

struct Recipe {
  Yaml written;  // before variables were replaced
  Variables variables;
  fs::path folder;
  std::string name;
  std::vector<RecipeSource> sources;  // none only if every output has `add`

  std::vector<GlobRule> exclude;    // of all the sources
  bool drop_other_targets = false;  // any source may ask for it, and it then holds for all
  Targets targets;
  Normalization normalize;
  std::vector<Yaml> steps;  // parsed when they run, since they may use variables of the tree
  Requirements require;
  std::vector<Waiver> waivers;
  RuntimeNeeds needs;
  std::vector<OutputSpec> outputs;
  Inputs inputs;

  // The sources that have a URL: all but earlier outputs.
  std::vector<Source> pins() const;
  // Stands for the text and the values that it was given.
  std::string digest() const;
};

}  // namespace rocroot
