#include "source/layout/root.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/log.h"
#include "model/facts/file_facts.h"
#include "model/layout.h"
#include "model/package.h"
#include "model/packaging.h"
#include "model/tree/glob.h"
#include "source/layout/library_folder.h"

namespace rocroot {
namespace {

using Folders = std::vector<TreePath>;

bool is_root_name(std::string_view name) {
  static const Strings names = layout_data().texts("root-names");
  return contains(names, name);
}

bool is_wheel_root(std::string_view name) {
  static const Strings patterns = packaging_data().texts("wheel-roots");
  return any_wildcard_match(patterns, name);
}

bool is_real_folder(const Tree& tree, const TreePath& path) {
  const Entry* entry = tree.find(path);
  return entry && entry->is_directory();
}

bool holds_layout(const Tree& tree, const TreePath& folder) {
  return any_of(tree.children(folder), [](const TreePath& child) { return is_root_name(child.name()); });
}

Folders real_folders_matching(const Tree& tree, const std::string& pattern) {
  Folders found = Glob(pattern).find(tree);
  std::erase_if(found, [&](const TreePath& path) { return !is_real_folder(tree, path); });
  return found;
}

std::string names_of_folders(const Folders& folders) {
  Strings names;
  for (const TreePath& folder : folders) names.push_back(shown(folder));
  return join_some(names, 8);
}

[[noreturn]] void fail_ambiguous(const Folders& candidates) {
  fail_with_hint("it holds more than one ROCm: " + names_of_folders(candidates),
                 "give one of those folders, or name it in the recipe's source with 'from'");
}

Folders artifact_roots(const Tree& tree) {
  const std::string& name = packaging_data().at("artifact-manifest").text();
  const Entry* manifest = tree.find(name);
  if (!manifest || !manifest->is_file()) return {};
  Folders roots;
  for (const std::string& line : words(read_content(*manifest->content), "\r\n")) {
    const TreePath prefix = with_context(name, [&] { return TreePath(trim(line)); });
    // A component that put no file under a prefix still lists it.
    if (is_real_folder(tree, prefix)) add_once(roots, prefix);
  }
  // An artifact that was unpacked flat may still have its manifest.
  if (roots.empty() && holds_layout(tree, {})) return {};
  for (const auto& [path, entry] : tree) {
    const auto holds_it = [&path = path](const TreePath& root) { return path.is_within(root); };
    if (!entry.is_directory() && path.str() != name && !any_of(roots, holds_it))
      fail("{} is under none of the folders that {} lists", shown(path), name);
  }
  return roots;
}

// pip makes folders such as bin and share beside the wheels, so those do not show a release.
bool has_own_libraries(const Tree& tree) {
  return tree.find(own_folder) || !Glob("lib/libamdhip64.so*").find(tree).empty();
}

Folders wheel_roots(const Tree& tree) {
  Folders roots = tree.children({});
  std::erase_if(roots,
                [&](const TreePath& top) { return !is_wheel_root(top.str()) || !is_real_folder(tree, top); });
  return roots;
}

Folders package_root(const Tree& tree) {
  for (const std::string& pattern : packaging_data().texts("package-roots")) {
    Folders found = real_folders_matching(tree, pattern);
    if (found.size() > 1) fail_ambiguous(found);
    if (!found.empty()) return found;
  }
  return {};
}

// The folder itself, unless it only has links to a release that it holds.
TreePath release_behind_links(const Tree& tree, const TreePath& folder) {
  const std::string& link_start = packaging_data().at("release-links").text();
  const Entry* lib = tree.find(folder / "lib");
  if (!lib || !lib->is_link() || !lib->target.starts_with(link_start)) return folder;
  Folders releases = tree.children(folder);
  std::erase_if(releases, [&](const TreePath& child) {
    return !wildcard_match(packaging_data().at("release-folders").text(), child.name()) ||
           !is_real_folder(tree, child);
  });
  if (releases.size() > 1) fail_ambiguous(releases);
  return releases.empty() ? folder : releases[0];
}

TreePath top_folder(const Tree& tree) {
  static const Strings litter = packaging_data().texts("beside-top-folder");
  Folders tops = tree.children({});
  std::erase_if(tops, [](const TreePath& top) { return any_wildcard_match(litter, top.str()); });
  const bool is_packaging = tops.size() == 1 && !is_root_name(tops[0].str()) && holds_layout(tree, tops[0]);
  return is_packaging ? tops[0] : TreePath();
}

Folders find_roots(const Tree& tree, Container container) {
  Folders roots = artifact_roots(tree);
  if (roots.empty() && !has_own_libraries(tree)) roots = wheel_roots(tree);
  if (roots.empty() && container == Container::system_package) roots = package_root(tree);
  if (!roots.empty()) return roots;
  return {release_behind_links(tree, container == Container::folder ? TreePath() : top_folder(tree))};
}

// Where the root holds no more than a package's documents, the user cannot have meant it.
void tell_of_files_outside(const Tree& package, const TreePath& root, const std::string& name) {
  Strings outside;
  bool has_binary_inside = false;
  bool has_binary_outside = false;
  for (const auto& [path, entry] : package) {
    if (!entry.is_file() || is_licence_name(path.name())) continue;
    if (!path.is_within(root)) outside.push_back(shown(path));
    if (elf_of(entry)) (path.is_within(root) ? has_binary_inside : has_binary_outside) = true;
  }
  if (outside.empty()) return;
  const std::string what =
      fmt::format("{} outside {}: {}", counted(outside.size(), "file"), shown(root), join_some(outside, 5));
  if (has_binary_outside && !has_binary_inside)
    fail_with_hint("all its binaries would be left out, with the " + what,
                   "name the folder to take with the source's 'from'");
  log(fmt::format("{}: left out {}", printable(name), what));
}

// A wheel has its licence in NAME.dist-info, and one of AMD's packages may have it under /usr.
void add_licences_from_outside(const Tree& source, const Folders& roots, const Package& package,
                               const TreePath& into, Tree& tree) {
  for (const auto& [path, entry] : source) {
    const auto holds_it = [&path = path](const TreePath& root) { return path.is_within(root); };
    if (!entry.is_file() || !is_licence_name(path.name()) || any_of(roots, holds_it)) continue;
    const std::string_view in_folder = after(path.str(), ".dist-info/");
    const TreePath place = into / "share/doc" / package.name / (in_folder.empty() ? path.name() : in_folder);
    TreePath nearest = place;
    while (!tree.find(nearest)) nearest = nearest.parent();
    if (nearest != place && is_real_folder(tree, nearest)) tree.put(place, entry);
  }
}

void require_folder(const Tree& tree, const TreePath& from) {
  if (is_real_folder(tree, from)) return;
  TreePath nearest = from.parent();
  while (!is_real_folder(tree, nearest)) nearest = nearest.parent();
  fail_with_hint(fmt::format("'from' names {}, which is no folder of it", shown(from)),
                 fmt::format("{} holds {}", nearest.is_root() ? "its top" : shown(nearest),
                             names_of_folders(tree.children(nearest))));
}

// For each file that another wheel has, the devel wheel has a link to the same path in that wheel's folder.
bool leads_to_other_wheel(const TreePath& link, const std::string& target, const TreePath& root) {
  const std::optional<TreePath> end = link.parent().lexically(target);
  if (target.starts_with('/') || !end || end->is_root() || end->is_within(root)) return false;
  const TreePath other_root(before(end->str(), "/"));
  return is_wheel_root(other_root.str()) && end->below(other_root) == link.below(root);
}

// A link that leaves the root only to come back, or is absolute and leads into the root where it is
// installed.
std::optional<TreePath> end_inside_root(const TreePath& link, const std::string& target, const TreePath& root,
                                        Container container) {
  if (container != Container::system_package) return std::nullopt;
  const std::optional<TreePath> end =
      target.starts_with('/') ? TreePath().lexically(target.substr(1)) : link.parent().lexically(target);
  const bool stays_inside = !target.starts_with('/') && TreePath(link.below(root)).parent().lexically(target);
  if (stays_inside || !end || !end->is_within(root)) return std::nullopt;
  return TreePath(end->below(root));
}

Layer move_root(const Tree& source, const TreePath& root, const TreePath& into, Container container) {
  if (root.is_root() && into.is_root()) return {.tree = source};
  static const Strings scaffolding = packaging_data().texts("wheel-scaffolding");
  const bool is_wheel = is_wheel_root(root.str()) && root.parent().is_root();
  Layer layer;
  for (const auto& [old_path, entry] : source.below(root)) {
    const std::string_view inside = old_path.below(root);
    if (is_wheel && contains(scaffolding, before(inside, "/"))) continue;
    const TreePath path = into / inside;
    Entry moved = entry;
    if (entry.is_link() && is_wheel && leads_to_other_wheel(old_path, entry.target, root)) {
      layer.stand_ins.insert(path);
    } else if (entry.is_link()) {
      if (const auto end = end_inside_root(old_path, entry.target, root, container))
        moved.target = (into / end->str()).relative_to(path.parent());
    }
    layer.tree.put(path, std::move(moved));
  }
  return layer;
}

}  // namespace

Tree with_wheels_at_top(const Tree& tree) {
  if (has_own_libraries(tree)) return tree;
  for (const std::string& pattern : packaging_data().texts("site-folders")) {
    for (const TreePath& site : real_folders_matching(tree, pattern)) {
      Tree wheels;
      for (const auto& [path, entry] : tree.below(site)) {
        if (is_wheel_root(before(path.below(site), "/"))) wheels.put(TreePath(path.below(site)), entry);
      }
      if (wheels.begin() != wheels.end()) return wheels;
    }
  }
  return tree;
}

PlacedTree place_source(const Tree& as_packed, const std::string& name, Container container,
                        const Placement& placement) {
  return with_context(printable(name), [&] {
    const bool is_package = container == Container::system_package;
    Tree source = as_packed;
    if (!placement.from)
      source = is_package ? with_libraries_in_lib(as_packed) : with_wheels_at_top(as_packed);
    if (placement.from) require_folder(source, *placement.from);
    const Folders roots = placement.from ? Folders{*placement.from} : find_roots(source, container);
    if (is_package && !placement.from && roots.size() == 1) tell_of_files_outside(source, roots[0], name);
    std::vector<Layer> layers;
    for (const TreePath& root : roots) {
      layers.push_back(move_root(source, root, placement.into, container));
      layers.back().name = root.str();
    }
    PlacedTree placed{overlay(layers)};
    placed.layer.name = name;
    if (const std::optional<Package> package = package_named(name); package && !placement.from)
      add_licences_from_outside(source, roots, *package, placement.into, placed.layer.tree);
    if (roots.size() == 1 && placement.into.is_root() && as_packed.find(roots[0])) placed.root = roots[0];
    return placed;
  });
}

}  // namespace rocroot
