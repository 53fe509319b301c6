// Works out a closure: some roots, and all that they need when they are used. It is a breadth-first walk.
// An entry that is "opened" is followed in turn: a program or library is loaded in the model of ld.so, a
// folder gives what it holds, and a CMake file what it names. An entry that is only "added", such as a NEEDED
// library or a data file, has been followed as part of what pulled it in.
#include <deque>

#include "analysis/device_code.h"
#include "analysis/packages.h"
#include "base/containers.h"
#include "model/gpu/target_files.h"

namespace rocroot {
namespace {

std::string why_loaded(const Dependency& dependency) {
  return dependency.kind == Dependency::Kind::needed ? "is NEEDED by it" : "is loaded with it, as a filter";
}

// The first of the module's imports that matches one of the wildcards.
std::optional<std::string> first_import_of(const Module& module, const Strings& patterns) {
  if (!module.elf) return std::nullopt;
  for (const ImportGroup& group : module.elf->imports) {
    for (const std::string& name : group.names) {
      if (any_wildcard_match(patterns, name)) return name;
    }
  }
  return std::nullopt;
}

class ClosureWalk {
 public:
  ClosureWalk(Analysis& analysis, const Targets& targets)
      : analysis_(analysis), tree_(analysis.tree), targets_(targets) {
    for (const TreePath& link : tree_.links()) {
      const Resolution real = resolve(tree_, link);
      if (real.is_file() && elf_of(*real.entry) && real.path.parent() == link.parent())
        aliases_.emplace(real.path, link);
    }
  }

  Closure run(const std::vector<TreePath>& roots) {
    for (const TreePath& root : roots) open(root, {}, "is a root");
    while (!pending_.empty()) {
      follow(pending_.front());
      pending_.pop_front();
    }
    std::erase_if(closure_.entry_points,
                  [&](const TreePath& path) { return helper_programs_.contains(path); });
    return std::move(closure_);
  }

 private:
  // Adds an entry, and each link on the way to the file that it stands for.
  void add(const TreePath& path, TreePath parent, std::string why) {
    Resolution real = resolve(tree_, path);
    if (real) real.links.push_back(real.path);
    for (const TreePath& step : real.links) {
      closure_.members.try_emplace(step, Closure::Reason{parent, why});
      parent = step;
      why = "is what that link leads to";
    }
  }

  void open(const TreePath& path, const TreePath& parent, const std::string& why) {
    if (!opened_.insert(path).second) return;
    add(path, parent, why);
    pending_.push_back(path);
  }

  void follow(const TreePath& path) {
    const Resolution real = resolve(tree_, path);
    if (!real) return;
    if (real.is_directory()) {
      for (const TreePath& child : tree_.children(real.path)) open(child, real.path, "is in that folder");
    } else if (is_cmake_file(real.path) || is_pkgconfig_file(real.path)) {
      follow_build_file(real.path);
    } else if (const Module* module = analysis_.loader.module_at(path)) {
      closure_.entry_points.push_back(path);
      follow_process(analysis_.loader.load(*module));
    }
  }

  void follow_build_file(const TreePath& file) {
    if (is_cmake_file(file)) {
      for (const TreePath& sibling : tree_.children(file.parent())) {
        if (is_cmake_file(sibling)) open(sibling, file, "is in the same CMake package");
      }
    }
    for (const std::string& reference : facts_of(tree_.at(file)).references) {
      const std::string relative = reference_path(tree_, file, reference);
      if (relative.empty()) continue;
      const Resolution target = resolve(tree_, file.parent(), relative, LastLink::keep);
      if (!target) continue;
      // A package names folders such as include and lib, but does not need all that they hold.
      if (resolve(tree_, target.path).is_directory()) {
        add(target.path, file, "is named by it");
      } else {
        open(target.path, file, "is named by it");
      }
    }
    if (!packages_) packages_.emplace(tree_);
    for (const TreePath& package : packages_->needed_by(file))
      open(package, file, "is a package that it asks for");
  }

  void follow_process(const Process& process) {
    for (const Process::Loaded& each : process.loaded) {
      const Module& module = *each.module;
      const auto bindings = process.bindings_of(each);
      for (size_t i = 0; i < bindings.size(); ++i) {
        const Dependency& dependency = module.dependencies[i];
        if (const Module* library = process.module_of(bindings[i])) {
          add(library->found_at, module.path, why_loaded(dependency));
        } else if (bindings[i] == Binding(NotLoaded::not_found) && !has(dependency.name, "/")) {
          // A flat layout, or a step, may yet bring it within reach.
          const auto elsewhere = analysis_.find_library(escape_glob(dependency.name));
          if (!elsewhere.empty())
            open(elsewhere[0], module.path, why_loaded(dependency) + ", though out of its reach");
        }
      }
      if (followed_.insert(&module).second) follow_module(module);
      if (module.entry->is_users()) follow_calls(module, process);
    }
  }

  // A user's binary may call a function for which ROCm opens an optional library.
  void follow_calls(const Module& caller, const Process& process) {
    for (const Process::Loaded& each : process.loaded) {
      for (const RuntimeNeed& need : analysis_.runtime_needs(*each.module)) {
        const auto call = first_import_of(caller, need.rule.calls);
        if (!call) continue;
        for (const TreePath& path : need.in_tree())
          open(path, caller.path, "is opened at run time for its call of " + printable(*call));
      }
    }
  }

  void follow_module(const Module& module) {
    for (const SearchFolder& folder : module.search_folders) {
      for (const TreePath& link : folder.links) add(link, module.path, "is on its search path");
    }
    const auto [first_alias, end_of_aliases] = aliases_.equal_range(module.path);
    for (auto alias = first_alias; alias != end_of_aliases; ++alias)
      add(alias->second, module.path, "is another name for it");
    for (const RuntimeNeed& need : analysis_.runtime_needs(module)) follow_need(module, need);
    for (const DeviceSupply& supply : device_supplies(tree_, module.path)) follow_supply(module, supply);
  }

  void follow_need(const Module& module, const RuntimeNeed& need) {
    if (need.rule.strength == RuntimeRule::Strength::optional || !need.rule.serves_any_of(targets_)) return;
    for (const TreePath& path : need.in_tree()) {
      if (tree_.at(path).is_directory() || serves_only_other_targets(path, targets_)) continue;
      const ElfFacts* elf = elf_of(tree_.at(path));
      if (elf && elf->is_program && !need.is_essential() && !opened_.contains(path))
        helper_programs_.insert(path);
      open(path, module.path, "is opened by it at run time");
    }
  }

  void follow_supply(const Module& module, const DeviceSupply& supply) {
    const std::string held = supply.row.kind == DeviceKind::kpack ? "device code" : supply.title;
    for (const TreePath& file : supply.files) {
      if (!names_only_other_targets(file.str(), targets_)) add(file, module.path, "holds its " + held);
    }
    for (const TreePath& link : supply.links) {
      if (!names_only_other_targets(link.str(), targets_))
        add(link, module.path, "is on the way to its " + supply.title);
    }
  }

  Analysis& analysis_;
  const Tree& tree_;
  const Targets& targets_;
  std::multimap<TreePath, TreePath> aliases_;  // from an ELF file to the links beside it that lead to it
  std::optional<Packages> packages_;           // few closures hold a package
  Closure closure_;
  std::set<TreePath> opened_;
  std::set<const Module*> followed_;
  // Programs that a library starts if it can, such as rocFFT's compiler. It works on if one fails to load.
  std::set<TreePath> helper_programs_;
  std::deque<TreePath> pending_;
};

}  // namespace

Closure closure_of(Analysis& analysis, const std::vector<TreePath>& roots, const Targets& targets) {
  return roots.empty() ? Closure() : ClosureWalk(analysis, targets).run(roots);
}

}  // namespace rocroot
