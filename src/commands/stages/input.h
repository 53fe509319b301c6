// The INPUT of a command.
#pragma once

#include <variant>

#include "base/staging.h"
#include "base/work_folder.h"
#include "commands/stages/prepare.h"
#include "probe/compiler.h"
#include "source/product.h"

namespace rocroot {

// A release or a product in any of its forms, read no further than a command needs.
class Input {
 public:
  Input(const fs::path& path, const RunOptions& options, SdkWheels sdk_wheels = SdkWheels::belong_to_product);
  // The release that --with names. Several paths are the parts of one.
  Input(const std::vector<fs::path>& release, const RunOptions& options);

  bool is_folder() const { return std::holds_alternative<Folder>(form_); }
  // Null unless it is one. It may be changed until manifest() or prepared() is called.
  Recipe* recipe();
  // Of a recipe: its tree after the steps.
  const Prepared& prepared();
  // Where files are put while the input is in use.
  Staging& staging() { return scratch().staging; }
  const fs::path& work_folder() { return scratch().folder.path(); }
  // Of a recipe, its whole tree.
  const Manifest& manifest();
  // Throws, when first used, if there is none to run.
  Compiler& compiler();
  // Without reading more than the few files that tell it.
  Toolchain toolchain();

 private:
  struct Archive {};
  struct Folder {};
  struct Binary {};
  struct StoredManifest {};
  struct RecipeFile {
    Recipe recipe;
    std::optional<Prepared> prepared;
  };
  struct Parts {
    std::vector<fs::path> paths;
  };
  using Form = std::variant<Archive, Folder, Binary, StoredManifest, RecipeFile, Parts>;

  struct Scratch {
    Scratch() : staging(folder.path() / "files") {}

    WorkFolder folder;
    Staging staging;
  };

  static Form form_of(const fs::path& path, const RunOptions& options);
  Scratch& scratch() { return scratch_ ? *scratch_ : scratch_.emplace(); }
  Manifest read(const Archive& archive) const;
  Manifest read(const Folder& folder) const;
  Manifest read(const Binary& binary) const;
  Manifest read(const StoredManifest& stored) const;
  Manifest read(const RecipeFile& file);
  Manifest read(const Parts& parts) const;
  PlacedTree outline_of_folder() const;
  CompilerLocation locate_compiler();

  fs::path path_;
  const RunOptions& options_;
  SdkWheels sdk_wheels_;
  Form form_;
  // Each of these is made when it is first asked for.
  std::optional<Scratch> scratch_;
  std::optional<Manifest> manifest_;
  std::optional<Compiler> compiler_;
};

}  // namespace rocroot
