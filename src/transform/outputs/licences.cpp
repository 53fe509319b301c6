#include "transform/outputs/licences.h"

#include "base/containers.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

// So that libamd_comgr.so meets amd-comgr, and libhsa-runtime64.so meets hsa-runtime.
std::string component_key(std::string_view name) {
  static const Strings affixes = embedded_yaml("licences.yaml").texts("affixes");
  std::string key = lower(name);
  for (const std::string& affix : affixes) key = replace_all(key, affix, "");
  std::erase_if(key, [](char c) { return c == '-' || c == '_'; });
  return key;
}

// The keys of the folders that may hold the licence of this file.
Strings component_keys_of(const TreePath& path, const ElfFacts& elf) {
  const std::string soname = soname_of(path, elf);
  const std::string identity = library_identity(soname);
  // A distribution's package is named for the SONAME, as librocblas4 is.
  const std::string package = std::string(before(identity, ".so")) + "-" + library_version(soname);
  Strings keys{component_key(identity), component_key(soname), component_key(package),
               component_key(package + "t64")};
  for (const std::string& name : embedded_yaml("licences.yaml").at("components").texts(identity))
    keys.push_back(component_key(name));
  return keys;
}

// The keys of the folders on the way to a file.
Strings folder_keys_of(const TreePath& file) {
  Strings keys;
  for (const std::string& folder : words(file.parent().str(), "/")) keys.push_back(component_key(folder));
  std::erase(keys, "");
  return keys;
}

// A wheel has its own licence in NAME.dist-info, and that of the release that it carries in NAME.libs.
bool lies_at_top(const TreePath& licence) {
  const std::string_view top = before(licence.str(), "/");
  return licence.parent().is_root() || top.ends_with(".dist-info") ||
         (top.ends_with(".libs") && licence.parent().str() == top);
}

bool is_from_same_source(const Content& one, const Content& other) {
  return one.origin == other.origin && one.source == other.source;
}

}  // namespace

const ManifestSource* source_of(const Manifest& manifest, const Content& content) {
  if (content.origin != Origin::release) return nullptr;
  if (manifest.sources.empty()) return &manifest.source;
  return content.source > 0 && content.source <= manifest.sources.size()
             ? &manifest.sources[content.source - 1]
             : nullptr;
}

Licences::Licences(const Manifest& manifest) : manifest_(manifest) {
  std::set<std::string> components;
  for (const auto& [path, entry] : manifest.tree.notable()) {
    if (!elf_of(entry)) continue;
    for (const std::string& key : component_keys_of(path, *elf_of(entry))) components.insert(key);
  }
  for (const auto& [path, entry] : manifest.tree) {
    if (entry.is_directory() || !is_licence_name(path.name())) continue;
    const Resolution real = resolve(manifest.tree, path);
    if (!real.is_file()) continue;
    const Strings keys = folder_keys_of(path);
    files_.push_back({path, real.entry->content.get(), keys, lies_at_top(path), any_is_in(keys, components)});
  }
}

// A package may hold several projects, each with a folder for its licence. Those of the others count only if
// there is nothing else.
std::vector<TreePath> Licences::of_package(const Content& content, bool has_named_licence) const {
  const ManifestSource* source = source_of(manifest_, content);
  const std::optional<Package> package = source ? package_named(source->file) : std::nullopt;
  if (!package) return {};
  // One of Debian's packages may have only a link to the documents of another.
  const Resolution documents = resolve(manifest_.tree, {}, "share/doc/" + package->name);
  std::vector<TreePath> own;
  std::vector<TreePath> of_others;
  for (const LicenceFile& file : files_) {
    if (documents && file.path.is_within(documents.path)) {
      own.push_back(TreePath("share/doc") / package->name / file.path.below(documents.path));
    } else if (is_from_same_source(*file.content, content)) {
      (file.is_claimed ? of_others : own).push_back(file.path);
    }
  }
  return own.empty() && !has_named_licence ? of_others : own;
}

std::vector<TreePath> Licences::of(const TreePath& path) const {
  const Entry& entry = manifest_.tree.at(path);
  const Content& content = *entry.content;
  const Strings keys = elf_of(entry) ? component_keys_of(path, *elf_of(entry)) : Strings();
  std::vector<TreePath> found;
  bool has_named_licence = false;
  for (const LicenceFile& file : files_) {
    // A step that writes a licence gives it no source.
    const bool is_of_its_source = file.content->origin == content.origin &&
                                  (file.content->source == content.source || file.content->source == 0);
    const bool is_named = any_of(file.keys, [&](const std::string& key) { return contains(keys, key); });
    if (is_named || (file.covers_all && is_of_its_source)) found.push_back(file.path);
    has_named_licence = has_named_licence || is_named;
  }
  append(found, of_package(content, has_named_licence));
  if (found.empty() && elf_of(entry)) found = of_component_folder(path);
  sort_unique(found);
  return found;
}

// A library in a component's own folder, such as lib/llvm/lib, is that component's.
std::vector<TreePath> Licences::of_component_folder(const TreePath& path) const {
  static const Strings shared = embedded_yaml("licences.yaml").texts("shared-folders");
  std::set<std::string> keys;
  for (const std::string& folder : words(path.parent().str(), "/")) {
    if (!any_wildcard_match(shared, folder)) keys.insert(component_key(folder));
  }
  std::vector<TreePath> found;
  for (const LicenceFile& file : files_) {
    if (any_is_in(file.keys, keys)) found.push_back(file.path);
  }
  return found;
}

void add_licences(const Manifest& manifest, Closure& closure) {
  const Licences licences(manifest);
  std::set<uint32_t> sources_of_data;
  decltype(closure.members) added;
  for (const auto& [path, reason] : closure.members) {
    const Entry& entry = manifest.tree.at(path);
    // Files that are no binaries have the licence of their source, so one of each source is enough.
    if (!entry.is_file() || (!elf_of(entry) && !sources_of_data.insert(entry.content->source).second))
      continue;
    for (const TreePath& licence : licences.of(path)) {
      const Closure::Reason why{path, "is its licence"};
      const Resolution real = resolve(manifest.tree, licence);
      for (const TreePath& link : real.links) added.try_emplace(link, why);
      added.try_emplace(real.path, why);
    }
  }
  closure.members.merge(added);
}

std::vector<TreePath> libraries_without_licence(const Manifest& manifest) {
  const Licences licences(manifest);
  std::vector<TreePath> libraries;
  for (const auto& [path, entry] : manifest.tree.notable()) {
    if (library_of(path, entry) && !entry.is_users() && licences.of(path).empty()) libraries.push_back(path);
  }
  return libraries;
}

}  // namespace rocroot
