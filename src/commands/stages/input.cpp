#include "commands/stages/input.h"

#include <fcntl.h>

#include "base/containers.h"
#include "base/listing.h"
#include "commands/stages/probing.h"
#include "formats/elf/reader.h"
#include "publish/materialize.h"
#include "source/intake.h"

namespace rocroot {

Input::Form Input::form_of(const fs::path& path, const RunOptions& options) {
  if (has(path.native(), "://"))
    fail("{} is a URL; pin it with `rocroot init`, and give the recipe", printable(path.native()));
  if (fs::is_directory(path)) return Folder();
  const File file(path, O_RDONLY | O_NONBLOCK);
  if (!S_ISREG(file.status().st_mode)) fail("{} is neither a file nor a folder", printable(path.native()));
  // Enough for zstd's first block.
  std::string head(256 << 10, '\0');
  head.resize(file.read_at(0, head));
  const bool reads_as_recipe = !contains(head, '\0') &&
                               (has(head, "rocroot:") || has(head, "\"rocroot\":")) &&
                               !has(head, "\"gathered\"");
  if (path.extension() == ".yaml" || path.extension() == ".yml" || reads_as_recipe)
    return RecipeFile{open_recipe(path, options.set)};
  if (is_elf(head)) return Binary();
  // A tarball's first name may start with a brace, as JSON does.
  const bool is_tar = has(head.substr(0, 512), "ustar");
  if (looks_like_manifest(head) && !is_tar) return StoredManifest();
  return Archive();
}

Input::Input(const fs::path& path, const RunOptions& options, SdkWheels sdk_wheels)
    : path_(path), options_(options), sdk_wheels_(sdk_wheels), form_(form_of(path, options)) {}

Input::Input(const std::vector<fs::path>& release, const RunOptions& options)
    : Input(release.at(0), options, SdkWheels::are_the_release) {
  if (release.size() > 1) form_ = Parts{release};
}

Recipe* Input::recipe() {
  auto* file = std::get_if<RecipeFile>(&form_);
  return file ? &file->recipe : nullptr;
}

const Prepared& Input::prepared() {
  auto& file = std::get<RecipeFile>(form_);
  if (!file.prepared) file.prepared = prepare(file.recipe, staging(), options_.fetch);
  return *file.prepared;
}

const Manifest& Input::manifest() {
  if (!manifest_) manifest_ = std::visit([this](const auto& form) { return read(form); }, form_);
  return *manifest_;
}

Manifest Input::read(const Archive& /*archive*/) const {
  const SourceTree packed = read_source({path_}, {options_.fetch});
  const std::string name = path_.filename();
  const ReleaseOrProduct found = place_release_or_product(packed.tree, name, packed.container, sdk_wheels_);
  Manifest manifest = describe_release({{found.placed, {name, packed.sha256}}}).manifest;
  if (found.is_product) mark_as_product(manifest);
  return manifest;
}

Manifest Input::read(const Folder& /*folder*/) const {
  const bool with_hashes = !options_.manifest.empty();
  const ReleaseOrProduct found = place_release_or_product(read_directory(path_, {inspector(), with_hashes}),
                                                          path_, Container::folder, sdk_wheels_);
  Manifest manifest = describe_tree(found.placed.layer.tree, with_hashes);
  if (found.is_product) mark_as_product(manifest);
  return manifest;
}

Manifest Input::read(const Binary& /*binary*/) const {
  const bool with_hashes = !options_.manifest.empty();
  Manifest manifest = describe_tree(read_single_file(path_, {inspector(), with_hashes}), with_hashes);
  mark_as_product(manifest);
  return manifest;
}

Manifest Input::read(const StoredManifest& /*stored*/) const { return read_manifest(path_); }

Manifest Input::read(const RecipeFile& /*file*/) { return prepared().whole; }

Manifest Input::read(const Parts& parts) const {
  std::vector<Source> sources;
  for (const fs::path& path : parts.paths) sources.push_back({path});
  std::vector<PlacedSource> placed(sources.size());
  for_each_source(sources, [&](size_t i) { placed[i] = read_placed_source(sources[i], {options_.fetch}); });
  return describe_release(std::move(placed)).manifest;
}

// Enough to find and name the compiler, which takes no facts of the folder's binaries.
PlacedTree Input::outline_of_folder() const {
  return place_source(read_directory(path_, {description_inspector()}), path_, Container::folder);
}

CompilerLocation Input::locate_compiler() {
  if (std::holds_alternative<StoredManifest>(form_))
    fail("{} is a manifest, which has no compiler to run; give the tarball, tree or recipe",
         printable(path_.native()));
  const PlacedTree placed = is_folder() ? outline_of_folder() : PlacedTree{{.tree = manifest().tree}};
  const Tree& tree = placed.layer.tree;
  if (placed.root) return compiler_of_tree(tree, path_ / placed.root->str(), false);
  const fs::path view = work_folder() / "whole";
  if (!status_of(view)) write_copy(compiler_part_of(tree), view);
  return compiler_of_tree(tree, view, true);
}

Compiler& Input::compiler() {
  if (!compiler_)
    compiler_.emplace([this] { return locate_compiler(); }, options_.timeout,
                      std::holds_alternative<Archive>(form_) ? origin_of(manifest().tree) : "");
  return *compiler_;
}

Toolchain Input::toolchain() {
  return is_folder() && !manifest_ ? describe_tree(outline_of_folder().layer.tree, false).toolchain
                                   : manifest().toolchain;
}

}  // namespace rocroot
