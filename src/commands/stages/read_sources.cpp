#include "commands/stages/read_sources.h"

#include "base/containers.h"
#include "base/hash.h"
#include "formats/manifest/manifest.h"
#include "model/gpu/target_files.h"
#include "publish/verify.h"
#include "source/intake.h"
#include "source/layout/library_folder.h"

namespace rocroot {
namespace {

// Says of a path in the tree whether the recipe leaves it out.
using Exclusion = std::function<bool(const TreePath&, EntryType)>;

// Null if the recipe leaves nothing of this source out.
Exclusion exclusion_of(const Recipe& recipe, const RecipeSource& source) {
  if (source.exclude.empty() && !recipe.drop_other_targets) return nullptr;
  Targets all_targets = recipe.targets;
  for (const OutputSpec& output : recipe.outputs) append(all_targets, output.targets);
  return [&recipe, &source, all_targets](const TreePath& path, EntryType type) {
    if (any_of(source.exclude, [&](const GlobRule& rule) { return rule.glob.covers(path, type); }))
      return true;
    return recipe.drop_other_targets && serves_only_other_targets(path, all_targets);
  };
}

// A source's root is known only once all of it has been read, so any folder above a member may be it.
bool may_be_left_out(const TreePath& member, const RecipeSource& source, const Exclusion& excludes) {
  if (source.from) {
    return !member.is_within(*source.from) ||
           (excludes && excludes(source.into / member.below(*source.from), EntryType::file));
  }
  if (!excludes) return false;
  for (const TreePath& name : {member, place_in_lib(member)}) {
    for (std::string_view rest = name.str(); !rest.empty(); rest = after(rest, "/")) {
      if (excludes(source.into / rest, EntryType::file)) return true;
    }
  }
  return false;
}

// A build of the whole tree stages it as it is read. Any other build reads a second time just what it ships,
// which takes less disk, unless the archive is one that is slow to read again.
Keep keep_for(const std::vector<const OutputSpec*>& shipped, Staging& staging) {
  Keep keep{.staging = &staging};
  if (!shipped.empty()) keep.files = Keep::Files::if_slow_to_read_again;
  for (const OutputSpec* spec : shipped) {
    if (!spec->starts_from_everything()) continue;
    keep.files = Keep::Files::all;
    if (spec->archive) keep.git_blob_ids = true;
  }
  return keep;
}

// With its manifest in it. `source_number` is 0 if it is the recipe's only source.
Tree read_earlier_output(const fs::path& folder, uint32_t source_number) {
  const Manifest stored = read_manifest(folder / manifest_path, ManifestParts::entries);
  const Findings differences = verify_folder(folder, stored.tree);
  if (!differences.empty()) {
    Strings messages;
    for (const Finding& finding : differences) messages.push_back(finding.message);
    fail("{} is no longer what its manifest says: {}", printable(folder.native()), join_some(messages, 5));
  }
  Tree tree = read_directory(folder, {inspector()});
  // The hashes have just been checked, and the modes may be a chmod step's.
  for (const auto& [path, listed] : stored.tree) {
    if (!listed.is_file()) continue;
    const Entry* found = tree.find(path);
    if (!found || !found->is_file()) fail("{} changed while it was read", printable(folder.native()));
    const auto content = std::make_shared<Content>(*found->content);
    content->sha256 = listed.content->sha256;
    content->source = source_number == 0 ? listed.content->source : source_number;
    tree.put(path, Entry::file(content, listed.mode));
  }
  return tree;
}

// Its files get their hashes if they are shipped.
PlacedSource place_unpinned_folder(const Source& source, uint32_t source_number) {
  const Tree tree =
      read_directory(source.location, {.inspector = inspector(), .source_number = source_number});
  return {place_source(tree, source.file_name(), Container::folder), {source.file_name()}};
}

// Of several sources, an earlier output is known by the hash of its manifest.
PlacedSource place_earlier_output(const RecipeSource& source, uint32_t source_number) {
  const std::string name = Source{source.sysroot}.file_name();
  const Tree tree = read_earlier_output(source.sysroot, source_number);
  return {place_source(tree, name, Container::folder, {source.from.value_or(TreePath()), source.into}),
          {name, sha256_of_file(source.sysroot / manifest_path)}};
}

}  // namespace

Release read_sources(const Recipe& recipe, Staging& staging, const FetchOptions& options,
                     const std::vector<const OutputSpec*>& shipped) {
  if (recipe.sources.empty()) return {describe_tree({}, true)};
  std::vector<PlacedSource> placed(recipe.sources.size());
  const bool has_several = recipe.sources.size() > 1;
  std::vector<Source> places;
  for (const RecipeSource& source : recipe.sources) places.push_back(source.pinned);
  for_each_source(places, [&](size_t i) {
    const RecipeSource& source = recipe.sources[i];
    const uint32_t number = has_several ? i + 1 : 0;
    const Exclusion excludes = exclusion_of(recipe, source);
    if (source.needs_no_pin && source.pinned.is_folder()) {
      placed[i] = place_unpinned_folder(source.pinned, number);
    } else if (source.sysroot.empty()) {
      ReadOptions read{options, keep_for(shipped, staging), number};
      read.keep.bars_from_disk = [&](const TreePath& member) {
        return may_be_left_out(member, source, excludes);
      };
      placed[i] = read_placed_source(source.pinned, read, {source.from, source.into});
    } else {
      placed[i] = place_earlier_output(source, number);
    }
    if (!excludes) return;
    Layer& layer = placed[i].placed.layer;
    for (const auto& [path, entry] : layer.tree) {
      if (excludes(path, entry.type)) layer.excluded.insert(layer.excluded.end(), path);
    }
  });
  // An earlier output goes on naming the release that it was built from.
  if (!has_several && !recipe.sources[0].sysroot.empty())
    return {describe_tree(placed[0].placed.layer.tree, true), placed[0].placed.layer.excluded};
  return describe_release(std::move(placed));
}

}  // namespace rocroot
