#pragma once

#include "base/work_folder.h"
#include "pipeline/recipe_run.h"
#include "probe/compiler.h"

namespace rocroot {

// A tarball, a directory, a manifest or a recipe, read no further than a command needs.
class Input {
 public:
  enum class Kind { tarball, directory, manifest, recipe };

  Input(fs::path path, const RunOptions& options);

  Kind kind() const { return kind_; }
  // Null unless it is one. It may be changed until manifest() or run() is called.
  Recipe* recipe() { return recipe_ ? &*recipe_ : nullptr; }
  RecipeRun& run();
  // Of a recipe, its whole tree.
  const Manifest& manifest();
  // Throws, when first used, if there is none to run.
  Compiler& compiler();
  // Without reading more than the few files that tell it.
  Toolchain toolchain();

 private:
  const fs::path& work_folder();
  CompilerLocation locate_compiler();
  const Manifest& outline();
  Strings toolchain_key() const { return {"toolchain of", origin_}; }

  fs::path path_;
  const RunOptions& options_;
  Kind kind_;
  std::string origin_;  // of a tarball: changes when it does
  std::optional<Recipe> recipe_;
  std::optional<WorkFolder> work_;
  std::optional<RecipeRun> run_;
  std::optional<Manifest> manifest_;
  std::optional<Manifest> outline_;
  std::optional<Compiler> compiler_;
};

}  // namespace rocroot
