#include "analysis/loader.h"

#include "base/containers.h"
#include "base/error.h"
#include "model/facts/file_facts.h"
#include "model/facts/host.h"
#include "model/facts/rocm_libraries.h"
#include "model/packaging.h"

namespace rocroot {
namespace {

// glibc's rules for matching a reference with a definition.
bool defines(const ElfFacts& elf, const std::string& symbol, const std::string& version) {
  return any_of(elf.exports, [&](const ExportGroup& group) {
    const bool is_oldest = !elf.versions.empty() && group.version == elf.versions[0];
    const bool fits = version.empty() ? !group.hidden || group.version.empty() || is_oldest
                                      : group.version == version || (group.version.empty() && !group.hidden);
    return fits && std::binary_search(group.names.begin(), group.names.end(), symbol);
  });
}

// Whether a library that is missing, or is the host's, could define it. Only ROCm's define ROCm's symbols.
bool may_be_elsewhere(const Process& process, const std::string& symbol, const std::string& version) {
  const auto is_rocms = [](const std::string& name) { return is_rocm_library(name); };
  const bool could_be =
      !process.missing.empty() || (version.empty() && host_may_define(process.host, symbol));
  return could_be &&
         (!is_rocm_symbol(symbol) || any_of(process.missing, is_rocms) || any_of(process.host, is_rocms));
}

// `named` is the library that the group's version is from. It is null if there is no version.
void add_lacking_imports(const Process& process, const ImportGroup& group, const ElfFacts* named,
                         Strings& lacking) {
  const bool lacks_version = named && !named->versions.empty() && !contains(named->versions, group.version) &&
                             !group.version_is_optional;
  if (lacks_version && group.names.empty())
    lacking.push_back(fmt::format("version {} of {}", group.version, group.file));
  for (const std::string& symbol : group.names) {
    const auto* provider = first_where(process.loaded, [&](const Process::Loaded& other) {
      return !other.module->elf || defines(*other.module->elf, symbol, group.version);
    });
    // ld.so aborts if the file that should have the version has no version table at all.
    const bool aborts = provider && named && provider->module->elf == named && !named->has_version_table;
    if (lacks_version || aborts || (!provider && !may_be_elsewhere(process, symbol, group.version)))
      lacking.push_back(group.version.empty() ? symbol : symbol + "@" + group.version);
  }
}

bool is_python_module(const ElfFacts& elf) {
  return any_of(elf.exports, [](const ExportGroup& group) {
    const auto first = std::lower_bound(group.names.begin(), group.names.end(), "PyInit_");
    return first != group.names.end() && first->starts_with("PyInit_");
  });
}

}  // namespace

std::vector<Dependency> dependencies_of(const ElfFacts& elf) {
  std::vector<Dependency> dependencies;
  for (const std::string& name : elf.needed) dependencies.push_back({name, Dependency::Kind::needed});
  for (const std::string& name : elf.filters) dependencies.push_back({name, Dependency::Kind::filter});
  for (const std::string& name : elf.auxiliaries) dependencies.push_back({name, Dependency::Kind::auxiliary});
  return dependencies;
}

Binding Process::binding_of(const Loaded& each, const std::string& name) const {
  const auto within = [&](const Loaded& owner) -> std::optional<Binding> {
    const auto bound = bindings_of(owner);
    for (size_t i = 0; i < bound.size(); ++i) {
      if (owner.module->dependencies[i].name == name) return bound[i];
    }
    return std::nullopt;
  };
  if (const auto own = within(each)) return *own;
  for (const Loaded& other : loaded) {
    if (const auto bound = within(other)) return *bound;
  }
  return NotLoaded::not_found;
}

Loader::Loader(const Manifest& manifest)
    : tree_(manifest.tree),
      more_host_libraries_(manifest.require.host_libraries),
      is_python_package_(!dist_info_folders(tree_).empty()) {
  for (const std::string& soname : manifest.rocm_from_host)
    more_host_libraries_.push_back(escape_glob(soname));
  for (const TreePath& folder : manifest.installed_folders) {
    if (const Resolution real = resolve(tree_, folder); real.is_directory())
      installed_folders_.push_back({real.path});
  }
}

size_t Loader::id_of(const Key& key) {
  const size_t id = ids_.try_emplace(key, ids_.size()).first->second;
  bound_.resize(ids_.size());
  return id;
}

const Module* Loader::module_at(const TreePath& path) {
  const auto [place, is_new] = modules_.try_emplace(path);
  if (!is_new) return place->second ? &*place->second : nullptr;
  const Resolution real = resolve(tree_, path);
  if (!real.is_file()) return nullptr;
  const ElfFacts* elf = elf_of(*real.entry);
  if (!elf && facts_of(*real.entry).damage.empty()) return nullptr;

  Module& module = place->second.emplace();
  module.found_at = path;
  module.path = real.path;
  module.entry = real.entry;
  module.elf = elf;
  module.file_id_ = id_of({.place = real.path});
  module.soname_id_ = elf && !elf->soname.empty() ? id_of({elf->soname}) : module.file_id_;
  if (!elf) return &module;

  module.origin_ = elf->is_program ? real.path.parent() : resolve(tree_, path.parent()).path;
  module.dependencies = dependencies_of(*elf);
  for (Dependency& dependency : module.dependencies) {
    dependency.host_has_it =
        is_host_library(dependency.name) || any_wildcard_match(more_host_libraries_, dependency.name);
    const bool depends_on_origin = from_origin(dependency.name).has_value();
    module.dependency_ids_.push_back(
        id_of({dependency.name, depends_on_origin ? module.origin_ : TreePath()}));
  }
  for (const std::string& entry : words(elf->search_path().value_or(""), ":")) {
    const auto relative = from_origin(entry);
    Resolution folder = relative ? resolve(tree_, module.origin_, *relative) : Resolution();
    if (folder.is_directory()) module.search_folders.push_back({folder.path, std::move(folder.links)});
  }
  return &module;
}

std::optional<const Module*> Loader::search(const std::vector<SearchFolder>& folders, const std::string& name,
                                            const std::string& machine) {
  for (const SearchFolder& folder : folders) {
    if (!resolve(tree_, folder.path, name)) continue;
    const Module* found = module_at(resolve(tree_, folder.path, name, LastLink::keep).path);
    if (!found || !found->elf || found->elf->machine == machine) return found;
  }
  return std::nullopt;
}

const Module* Loader::find(const Process& process, size_t requester, size_t index) {
  const Module& module = *process.loaded[requester].module;
  const std::string& name = module.dependencies[index].name;
  if (has(name, "/")) {
    const auto relative = from_origin(name);
    const Resolution found =
        relative ? resolve(tree_, module.origin_, *relative, LastLink::keep) : Resolution();
    return found ? module_at(found.path) : nullptr;
  }
  if (!module.own_finds_) {
    auto& finds = module.own_finds_.emplace();
    for (const Dependency& each : module.dependencies)
      finds.push_back(search(module.search_folders, each.name, module.elf->machine));
  }
  auto found = (*module.own_finds_)[index];
  if (module.elf->runpath) return found.value_or(nullptr);
  // The RPATH of each file on the way up to the root.
  size_t above = requester;
  while (!found && above != 0) {
    above = process.loaded[above].parent;
    const Module& ancestor = *process.loaded[above].module;
    if (!ancestor.elf->runpath) found = search(ancestor.search_folders, name, module.elf->machine);
  }
  return found.value_or(nullptr);
}

Binding Loader::bind(size_t id, Binding binding) {
  if (!is_bound(id)) bound_[id] = {load_number_, binding};
  return bound_[id].binding;
}

size_t Loader::add(Process& process, const Module& module, size_t parent) {
  if (!is_bound(module.file_id_)) {
    bind(module.file_id_, process.loaded.size());
    process.loaded.push_back({&module, parent, 0});
  }
  const size_t index = std::get<size_t>(bound_[module.file_id_].binding);
  bind(module.soname_id_, index);
  return index;
}

Binding Loader::bind_dependency(Process& process, size_t requester, size_t index) {
  const Module& module = *process.loaded[requester].module;
  const Dependency& dependency = module.dependencies[index];
  const size_t id = module.dependency_ids_[index];
  if (is_bound(id)) return bound_[id].binding;

  if (const Module* found = find(process, requester, index)) return bind(id, add(process, *found, requester));
  if (dependency.host_has_it) {
    process.host.push_back(dependency.name);
    return bind(id, NotLoaded::from_host);
  }
  if (module.entry->is_users() && !has(dependency.name, "/")) {
    if (const Module* installed =
            search(installed_folders_, dependency.name, module.elf->machine).value_or(nullptr))
      return bind(id, add(process, *installed, requester));
  }
  if (dependency.may_be_absent()) return NotLoaded::absent_auxiliary;
  process.missing.push_back(dependency.name);
  return NotLoaded::not_found;
}

Process Loader::load(const Module& root) {
  ++load_number_;
  Process process;
  if (root.elf && !root.elf->is_program && (is_python_package_ || is_python_module(*root.elf)))
    process.host = libraries_loaded_by_python();
  // Indices of `loaded` whose dependencies are still to be bound. One may be in line twice.
  std::deque<size_t> in_line{add(process, root, 0)};
  std::vector<bool> is_done;
  while (!in_line.empty()) {
    const size_t current = in_line.front();
    in_line.pop_front();
    is_done.resize(process.loaded.size());
    if (is_done[current]) continue;
    is_done[current] = true;

    const Module& module = *process.loaded[current].module;
    process.loaded[current].first_binding = process.bindings.size();
    std::vector<size_t> next_in_line;
    for (size_t i = 0; i < module.dependencies.size(); ++i) {
      const Binding binding = bind_dependency(process, current, i);
      process.bindings.push_back(binding);
      const size_t* index = std::get_if<size_t>(&binding);
      if (!index) continue;
      if (module.dependencies[i].kind == Dependency::Kind::needed) {
        in_line.push_back(*index);
      } else {
        next_in_line.push_back(*index);
      }
    }
    in_line.insert(in_line.begin(), next_in_line.begin(), next_in_line.end());
  }
  return process;
}

Strings Loader::unresolved(const Process& process, const Process::Loaded& each) {
  Strings lacking;
  if (!each.module->elf) return lacking;
  for (const ImportGroup& group : each.module->elf->imports) {
    if (group.version.empty()) {
      add_lacking_imports(process, group, nullptr, lacking);
      continue;
    }
    // A version that the host must have sets a floor, and a missing library is already a finding.
    const Module* named = process.module_of(process.binding_of(each, group.file));
    if (!named) continue;
    if (from_origin(group.file)) {
      // ld.so looks for the file of a version under the unexpanded name, finds none, and aborts.
      lacking.push_back(fmt::format("version {} of {}", group.version, group.file));
    } else {
      add_lacking_imports(process, group, named->elf, lacking);
    }
  }
  return lacking;
}

}  // namespace rocroot
