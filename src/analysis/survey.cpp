// Loads each program and library of a tree in the model of ld.so, and notes what fails and what is left to
// the host. A file is loaded alone, and again as part of each process that loads it, since a library that
// came first can change what a name binds to.
#include <unordered_map>

#include "analysis/analysis.h"
#include "base/containers.h"
#include "base/interrupt.h"
#include "model/facts/host.h"

namespace rocroot {
namespace {

class Surveyor {
 public:
  explicit Surveyor(Analysis& analysis) : analysis_(analysis) {}

  LoadSurvey run() {
    std::vector<const Module*> modules;
    for (const auto& [path, entry] : analysis_.tree.notable()) {
      if (elf_of(entry) && counts(path)) modules.push_back(analysis_.loader.module_at(path));
    }
    for (const Module* module : modules) load_alone(*module);
    for (const Module* module : modules) load_in_context(*module, false);
    for (const TreePath& path : analysis_.required().entry_points) {
      if (const Module* module = analysis_.loader.module_at(path)) load_in_context(*module, true);
    }
    for (auto& [key, fault] : libraries_) survey_.libraries.push_back(std::move(fault));
    for (auto& [path, fault] : symbols_) survey_.symbols.push_back(std::move(fault));
    return std::move(survey_);
  }

 private:
  // How a file fares when it is the root of a process.
  struct Alone {
    std::vector<const Entry*> bound;  // for each dependency; null unless it is in the tree
    bool is_clean = true;             // it lacks no library and no symbol
  };

  // A release that lies beside a product counts only where the product uses it.
  bool counts(const TreePath& path) {
    return !analysis_.manifest.is_product || analysis_.is_part_of_product(path) || analysis_.is_used(path);
  }

  static const Entry* entry_of(const Process& process, Binding binding) {
    const Module* module = process.module_of(binding);
    return module ? module->entry : nullptr;
  }

  void load_alone(const Module& module) {
    check_interrupt();
    const Process process = analysis_.loader.load(module);
    Alone& alone = alone_[module.entry];
    for (const Binding binding : process.bindings_of(process.loaded[0]))
      alone.bound.push_back(entry_of(process, binding));
    alone.is_clean = note_symbols(process, process.loaded[0], false) && process.missing.empty();
    note_floors(process);
  }

  void load_in_context(const Module& root, bool used) {
    check_interrupt();
    const Process process = analysis_.loader.load(root);
    for (const Process::Loaded& each : process.loaded) {
      if (!each.module->elf) continue;
      const auto bindings = process.bindings_of(each);
      if (!alone_.contains(each.module->entry)) load_alone(*each.module);
      const Alone& alone = alone_.at(each.module->entry);
      bool binds_as_alone = true;
      for (size_t i = 0; i < bindings.size(); ++i) {
        binds_as_alone = binds_as_alone && entry_of(process, bindings[i]) == alone.bound[i];
        note_binding(*each.module, each.module->dependencies[i], bindings[i], used);
      }
      // Looking up every symbol in every process would be slow, and mostly tell nothing new.
      if (!binds_as_alone || (used && !alone.is_clean)) note_symbols(process, each, used);
    }
  }

  void note_binding(const Module& module, const Dependency& dependency, Binding binding, bool used) {
    if (binding == Binding(NotLoaded::from_host) && !dependency.may_be_absent())
      survey_.host_libraries[dependency.name].insert(module.path);
    if (binding != Binding(NotLoaded::not_found)) return;
    LoadFault& fault = libraries_[{module.path, dependency.name}];
    fault = {module.path, {dependency.name}, fault.used || used};
  }

  // Returns whether all of the file's symbols resolve.
  bool note_symbols(const Process& process, const Process::Loaded& each, bool used) {
    const Strings lacking = Loader::unresolved(process, each);
    if (lacking.empty()) return true;
    LoadFault& fault = symbols_.try_emplace(each.module->path, LoadFault{each.module->path}).first->second;
    append(fault.lacking, lacking);
    sort_unique(fault.lacking);
    fault.used |= used;
    return false;
  }

  void note_floors(const Process& process) {
    const Process::Loaded& root = process.loaded[0];
    const ElfFacts& elf = *root.module->elf;
    for (const ImportGroup& group : elf.imports) {
      if (group.version.empty() || group.version_is_optional) continue;
      if (process.binding_of(root, group.file) == Binding(NotLoaded::from_host))
        raise_floor(root.module->path, group.version);
    }
    // An older ld.so passes over these relocations, whether or not the file asks for the version.
    if (elf.has_relr && !elf.is_static_pie) raise_floor(root.module->path, relr_version);
  }

  void raise_floor(const TreePath& path, const std::string& version) {
    const auto asked = floor_of_version(version);
    if (!asked) return;
    std::string& floor = survey_.floors[path][asked->family];
    if (version_less(floor, asked->number)) floor = asked->number;
  }

  Analysis& analysis_;
  LoadSurvey survey_;
  std::unordered_map<const Entry*, Alone> alone_;
  std::map<std::pair<TreePath, std::string>, LoadFault> libraries_;
  std::map<TreePath, LoadFault> symbols_;
};

}  // namespace

LoadSurvey survey_loading(Analysis& analysis) { return Surveyor(analysis).run(); }

void add_host_libraries(Strings& names, Analysis& analysis) {
  for (const auto& [name, users] : analysis.survey().host_libraries) names.push_back(name);
  sort_unique(names);
}

std::map<std::string, std::string> LoadSurvey::highest_floors(
    const std::function<bool(const TreePath&)>& counts) const {
  std::map<std::string, std::string> highest;
  for (const auto& [path, families] : floors) {
    if (counts && !counts(path)) continue;
    for (const auto& [family, number] : families) {
      if (version_less(highest[family], number)) highest[family] = number;
    }
  }
  return highest;
}

}  // namespace rocroot
