#include "commands/stages/input.h"

#include <fcntl.h>

#include "base/containers.h"
#include "base/listing.h"
#include "commands/stages/probing.h"
#include "publish/materialize.h"
#include "source/intake.h"
#include "source/release.h"

namespace rocroot {
namespace {

Input::Kind kind_of_input(const fs::path& path) {
  if (has(path.native(), "://"))
    fail("{} is a URL; pin it with `rocroot init`, and give the recipe", printable(path.native()));
  if (fs::is_directory(path)) return Input::Kind::directory;
  const File file(path, O_RDONLY | O_NONBLOCK);
  if (!S_ISREG(file.status().st_mode)) fail("{} is neither a file nor a folder", printable(path.native()));
  if (path.extension() == ".yaml" || path.extension() == ".yml") return Input::Kind::recipe;
  // Enough for zstd's first block.
  std::string head(256 << 10, '\0');
  head.resize(file.read_at(0, head));
  const bool is_text = !contains(head, '\0');
  if (is_text && (has(head, "rocroot:") || has(head, "\"rocroot\":")) && !has(head, "\"gathered\""))
    return Input::Kind::recipe;
  // A tarball's first name may start with a brace, as JSON does.
  const bool is_tar = has(head.substr(0, 512), "ustar");
  return looks_like_manifest(head) && !is_tar ? Input::Kind::manifest : Input::Kind::tarball;
}

}  // namespace

Input::Input(fs::path path, const RunOptions& options)
    : path_(std::move(path)), options_(options), kind_(kind_of_input(path_)) {
  if (kind_ == Kind::recipe) recipe_ = open_recipe(path_, options.set);
  if (kind_ == Kind::tarball) origin_ = fingerprint(path_);
}

const fs::path& Input::work_folder() {
  if (!work_) work_.emplace();
  return work_->path();
}

Staging& Input::staging() {
  if (!staging_) staging_.emplace(work_folder() / "files");
  return *staging_;
}

const Prepared& Input::prepared() {
  if (!prepared_) prepared_ = prepare(*recipe_, staging(), options_.fetch);
  return *prepared_;
}

const Manifest& Input::manifest() {
  if (kind_ == Kind::recipe) return prepared().whole;
  if (manifest_) return *manifest_;
  if (kind_ == Kind::manifest) return manifest_.emplace(read_manifest(path_));
  if (kind_ == Kind::directory)
    return manifest_.emplace(read_folder(inspector(), !options_.manifest.empty()));
  return manifest_.emplace(describe_release({read_placed_source({path_}, {options_.fetch})}).manifest);
}

Manifest Input::read_folder(const Inspector& inspector, bool with_hashes) {
  const Tree listed = read_directory(path_, {inspector, with_hashes});
  const PlacedTree placed = place_source(listed, path_, Container::folder);
  root_in_folder_ = placed.root;
  return describe_tree(placed.layer.tree, with_hashes);
}

// Enough to find and name the compiler. Of a folder, that takes no facts of its binaries.
const Manifest& Input::outline() {
  if (manifest_ || kind_ != Kind::directory) return manifest();
  if (!outline_) outline_ = read_folder(description_inspector(), false);
  return *outline_;
}

CompilerLocation Input::locate_compiler() {
  if (kind_ == Kind::manifest)
    fail("{} is a manifest, which has no compiler to run; give the tarball, tree or recipe",
         printable(path_.native()));
  const Tree& tree = outline().tree;
  if (root_in_folder_) return compiler_of_tree(tree, path_ / root_in_folder_->str(), false);
  const fs::path view = work_folder() / "whole";
  if (!status_of(view)) write_copy(compiler_part_of(tree), view);
  return compiler_of_tree(tree, view, true);
}

Compiler& Input::compiler() {
  if (!compiler_) compiler_.emplace([this] { return locate_compiler(); }, options_.timeout, origin_);
  return *compiler_;
}

Toolchain Input::toolchain() { return outline().toolchain; }

}  // namespace rocroot
