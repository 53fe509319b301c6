#include "analysis/device_code.h"

#include "base/containers.h"
#include "model/facts/rocm_libraries.h"
#include "model/gpu/target.h"
#include "model/gpu/target_files.h"

namespace rocroot {
namespace {

// Like a glob, but from a folder and with ".." allowed.
std::vector<Resolution> find_from(const Tree& tree, const TreePath& folder, std::string_view pattern) {
  std::vector<Resolution> found{resolve(tree, folder)};
  for (const std::string& part : words(pattern, "/")) {
    std::vector<Resolution> next;
    for (const Resolution& at : found) {
      Strings names{part};
      if (has(part, "*")) {
        names.clear();
        for (const TreePath& child : tree.children(at.path)) {
          if (wildcard_match(part, child.name())) names.emplace_back(child.name());
        }
      }
      for (const std::string& name : names) {
        Resolution step = resolve(tree, at.path, name);
        append(step.links, at.links);
        if (step) next.push_back(std::move(step));
      }
    }
    found = std::move(next);
  }
  return found;
}

// `is_per_target` says that the search path has @GFXARCH@, so the runtime opens only the GPU's own archive.
void add_archive(DeviceSupply& supply, const Resolution& archive, const std::string& kernel_name,
                 bool is_per_target) {
  const TreePath& opened_as = archive.links.empty() ? archive.path : archive.links[0];
  const Targets named = targets_in_name(opened_as.name());
  const FileFacts& facts = facts_of(*archive.entry);
  const Targets* held = lookup(facts.kpack, kernel_name);
  if (held) {
    for (const Target& target : *held) {
      const bool fits_name =
          any_of(named, [&](const Target& name) { return code_is_relevant(name, target); });
      if (!is_per_target || fits_name) supply.row.targets.push_back(target);
    }
  } else if (facts.damage.empty()) {
    return;  // it is another library's
  }
  supply.files.push_back(archive.path);
  append(supply.links, archive.links);
}

DeviceSupply kpack_supply(const Tree& tree, const TreePath& path, const KpackReference& reference) {
  DeviceSupply supply{.row = {path.str(), DeviceKind::kpack},
                      .title = "code",
                      .sought = join(reference.search_paths, " or ")};
  for (const std::string& search_path : reference.search_paths) {
    if (search_path.starts_with('/')) continue;
    const std::string pattern = replace_all(search_path, kpack_target_placeholder, "*");
    for (const Resolution& archive : find_from(tree, path.parent(), pattern)) {
      if (archive.is_file()) add_archive(supply, archive, reference.kernel_name, pattern != search_path);
    }
  }
  sort_unique(supply.row.targets);
  return supply;
}

// `named` are the library's own strings that look like such a folder.
std::optional<Resolution> find_data_folder(const Tree& tree, const TreePath& library_folder,
                                           const DeviceData& data, const Strings& named) {
  for (const std::string& pattern : data.folders) {
    Strings places{pattern};
    if (has(pattern, "*") && !named.empty()) {
      places = named;
      std::erase_if(places, [&](const std::string& place) { return !wildcard_match("/" + pattern, place); });
    }
    for (const std::string& place : places) {
      for (const Resolution& folder : find_from(tree, library_folder, place)) {
        if (folder.is_directory()) return folder;
      }
    }
  }
  return std::nullopt;
}

// The place to name in a message: the one that is called after the library.
std::string usual_data_folder(const DeviceData& data, const Strings& named) {
  for (const std::string& pattern : data.folders) {
    const auto fits = [&](const std::string& place) { return wildcard_match("/" + pattern, place); };
    if (const std::string* own = first_where(named, fits); own && has(pattern, "*")) return own->substr(1);
    if (!has(pattern, "*") && has(data.library, before(pattern, "/"))) return pattern;
  }
  return data.folders[0];
}

DeviceSupply data_supply(const Tree& tree, const TreePath& library_folder, const DeviceData& data,
                         const Strings& named) {
  DeviceSupply supply{.row = {"", DeviceKind::data},
                      .title = data.title,
                      .sought = usual_data_folder(data, named),
                      .optional = data.optional};
  const std::optional<Resolution> folder = find_data_folder(tree, library_folder, data, named);
  if (!folder) return supply;
  supply.row.path = folder->path.str();
  supply.links = folder->links;
  for (const auto& [path, entry] : tree.below(folder->path)) {
    if (entry.is_directory() || (entry.is_link() && !resolve(tree, path))) continue;
    supply.files.push_back(path);
    for (const Target& target : targets_in_name(path.below(folder->path)))
      add_once(supply.row.targets, target);
  }
  if (data.is_tensile) {
    supply.tensile = tensile_service(tree, folder->path, supply.row.targets);
    supply.row.targets = supply.tensile.targets;
  }
  sort_unique(supply.row.targets);
  return supply;
}

}  // namespace

std::vector<DeviceSupply> device_supplies(const Tree& tree, const TreePath& path) {
  std::vector<DeviceSupply> supplies;
  const FileFacts& facts = facts_of(tree.at(path));
  if (!facts.elf) return supplies;
  if (!facts.device_targets.empty())
    supplies.push_back({.row = {path.str(), DeviceKind::bundle, facts.device_targets}, .title = "code"});
  if (facts.kpack_reference) supplies.push_back(kpack_supply(tree, path, *facts.kpack_reference));
  const std::string identity = identity_of(path, *facts.elf);
  for (DeviceSupply& code : supplies) {
    code.only_for = targets_of_optional_code(identity);
    code.optional = !code.only_for.empty();
  }
  for (const DeviceData& data : device_data()) {
    if (data.library == identity)
      supplies.push_back(data_supply(tree, path.parent(), data, facts.data_folders));
  }
  return supplies;
}

std::vector<DeviceRow> device_table(const Tree& tree) {
  std::map<std::string, DeviceRow> rows;
  std::set<TreePath> claimed;
  std::set<std::string> libraries;
  const auto add = [&](const DeviceSupply& supply) {
    if (!supply.row.path.empty()) rows.try_emplace(supply.row.path, supply.row);
    if (supply.row.kind == DeviceKind::kpack) claimed.insert(supply.files.begin(), supply.files.end());
  };
  for (const auto& [path, entry] : tree.notable()) {
    for (const DeviceSupply& supply : device_supplies(tree, path)) add(supply);
    if (elf_of(entry)) libraries.insert(identity_of(path, *elf_of(entry)));
  }
  for (const DeviceData& data : device_data()) {
    if (tree.find("lib") && !libraries.contains(data.library))
      add(data_supply(tree, TreePath("lib"), data, {}));
  }
  // Archives whose library is not in the tree are listed under the name that they know it by.
  for (const auto& [path, entry] : tree.notable()) {
    if (claimed.contains(path)) continue;
    for (const auto& [name, targets] : facts_of(entry).kpack) {
      DeviceRow& row = rows.try_emplace(name, DeviceRow{name, DeviceKind::kpack}).first->second;
      append(row.targets, targets);
      sort_unique(row.targets);
    }
  }
  std::vector<DeviceRow> table;
  for (auto& [path, row] : rows) table.push_back(std::move(row));
  return table;
}

const Targets& targets_to_check(const Manifest& manifest) {
  return manifest.targets.empty() ? manifest.toolchain.release_targets : manifest.targets;
}

}  // namespace rocroot
