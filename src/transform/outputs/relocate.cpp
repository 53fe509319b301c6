// Each binary gets a DT_RPATH, which ld.so reads before LD_LIBRARY_PATH, so another ROCm cannot displace the
// product's. Its entries are, in this order:
//   1. those that it had, and that lead to a folder of the product;
//   2. the folder of each library that it needs or opens, and would not find by those;
//   3. those that it had, and that start from $ORIGIN but lead elsewhere, as into another wheel;
//   4. the folders of AMD's wheels, if it needs a library that is left to them;
//   5. its absolute entries, but only if it needs a library that is not in the product.
#include "transform/outputs/relocate.h"

#include "analysis/analysis.h"
#include "base/containers.h"
#include "model/facts/host.h"
#include "model/facts/rocm_libraries.h"

namespace rocroot {
namespace {

// A library that is linked with parts of libstdc++ may export the state of std::call_once. The libraries that
// are loaded with it, libstdc++ too, then use that copy. One that is opened later, as comgr is, uses
// libstdc++'s own, and crashes. So it is made a NEEDED entry, and is loaded with the rest.
bool has_own_cxx_runtime(const Entry& entry) {
  const ElfFacts* elf = elf_of(entry);
  return elf && !elf->is_program && any_of(elf->exports, [](const ExportGroup& group) {
           return std::binary_search(group.names.begin(), group.names.end(), "__once_proxy");
         });
}

Strings libraries_always_opened(Analysis& analysis, const Module& module) {
  Strings sonames;
  for (const RuntimeNeed& need : analysis.runtime_needs(module)) {
    if (!need.is_essential() || need.rule.is_path() || need.is_linked || need.in_tree().empty()) continue;
    const Module* library = analysis.loader.module_at(need.in_tree()[0]);
    if (library && library->elf) add_once(sonames, soname_of(library->path, *library->elf));
  }
  return sonames;
}

// The wheel for a family of GPUs is named for it: _rocm_sdk_libraries_gfx110X_all.
Strings folders_of_sdk_wheel(const std::string& wheel, const Targets& targets) {
  Strings families;
  for (const Target& target : targets) {
    for (const std::string& family : family_names_of(target))
      add_once(families, replace_all(family, "-", "_"));
  }
  Strings folders;
  for (const std::string& folder : embedded_yaml("rocm-libraries.yaml").at("wheel-folders").texts(wheel)) {
    for (const std::string& family : has(folder, "FAMILY") ? families : Strings{""})
      folders.push_back(replace_all(folder, "FAMILY", family));
  }
  return folders;
}

class Relocation {
 public:
  Relocation(Analysis& analysis, const Module& module) : analysis_(analysis), module_(module) {
    for (const std::string& entry : words(module.elf->search_path().value_or(""), ":")) {
      const std::optional<std::string> relative = from_origin(entry);
      const Resolution folder =
          relative ? resolve(analysis.tree, module.path.parent(), *relative) : Resolution();
      if (folder.is_directory()) searched_.push_back(folder.path);
      if (folder.is_directory() || relative || entry.starts_with('/'))
        add_once(folder.is_directory() ? inside_ : relative ? outside_ : absolute_, entry);
    }
  }

  // Empty if the file has nothing to do with the product's libraries, and is best left as it is.
  std::optional<std::string> search_path(const TreePath& rocm_folder, const Strings& sdk_wheels) {
    for (const Dependency& dependency : module_.dependencies) {
      if (!has(dependency.name, "/")) reach_dependency(dependency.name, sdk_wheels);
    }
    for (const RuntimeNeed& need : analysis_.runtime_needs(module_)) {
      if (!need.rule.is_path() && !need.in_tree().empty()) reach(need.in_tree()[0].parent());
    }
    // Which library it opens cannot be seen, and it may be one of ROCm's.
    if (module_.elf->calls_dlopen() && holds_rocm(rocm_folder)) reach(rocm_folder);
    if (!uses_product_ && (absolute_.empty() || needs_outside_library_)) return std::nullopt;

    Strings entries = inside_;
    append(entries, outside_);
    if (needs_outside_library_) append(entries, absolute_);
    return join(entries, ":");
  }

 private:
  bool holds_rocm(const TreePath& folder) const {
    return any_of(analysis_.tree.children(folder),
                  [](const TreePath& path) { return is_rocm_library(path.name()); });
  }

  void reach(const TreePath& folder) {
    uses_product_ = true;
    if (contains(searched_, folder)) return;
    const std::string entry = origin_entry(module_.path, folder);
    if (has(entry, ":"))
      fail("{} needs a library in {}, and a search path cannot hold a ':'", shown(module_.path),
           shown(folder));
    searched_.push_back(folder);
    inside_.push_back(entry);
  }

  void reach_dependency(const std::string& name, const Strings& sdk_wheels) {
    std::vector<TreePath> copies = analysis_.find_library(escape_glob(name));
    std::erase_if(copies, [&](const TreePath& path) {
      const Module* library = analysis_.loader.module_at(path);
      return !library || (library->elf && library->elf->machine != module_.elf->machine);
    });
    if (any_of(copies, [&](const TreePath& path) { return contains(searched_, path.parent()); })) {
      uses_product_ = true;
    } else if (is_host_library(name)) {
      return;  // the compiler may have a copy of its own, which is not for others
    } else if (!copies.empty()) {
      const TreePath* beside =
          first_where(copies, [&](const TreePath& path) { return path.parent() == module_.path.parent(); });
      reach((beside ? *beside : copies[0]).parent());
    } else if (contains(sdk_wheels, sdk_wheel_of(name))) {
      uses_product_ = true;
      for (const std::string& folder : folders_of_sdk_wheel(sdk_wheel_of(name), analysis_.manifest.targets))
        add_once(outside_, origin_entry(module_.path, TreePath(folder)));
    } else {
      needs_outside_library_ = true;
    }
  }

  Analysis& analysis_;
  const Module& module_;
  std::vector<TreePath> searched_;
  Strings inside_;
  Strings outside_;
  Strings absolute_;
  bool uses_product_ = false;
  bool needs_outside_library_ = false;
};

}  // namespace

void relocate_product(Workspace& workspace, const Manifest& product, const TreePath& rocm_folder,
                      const Strings& sdk_wheels) {
  Manifest now = product;
  now.tree = workspace.tree();
  Analysis analysis(now);
  const bool splits_cxx_runtime = any_of(now.tree.notable(), [](const auto& each) {
    return each.second.is_users() && has_own_cxx_runtime(each.second);
  });
  std::map<TreePath, SearchPathEdit> edits;
  for (const auto& [path, entry] : now.tree.notable()) {
    const ElfFacts* elf = elf_of(entry);
    if (!elf || elf->is_static_pie) continue;
    const Module& module = *analysis.loader.module_at(path);
    const auto search_path = Relocation(analysis, module).search_path(rocm_folder, sdk_wheels);
    const Strings more_needed = splits_cxx_runtime && is_rocm_library(path, entry)
                                    ? libraries_always_opened(analysis, module)
                                    : Strings();
    if (search_path && (elf->runpath || elf->rpath != search_path || !more_needed.empty()))
      edits[path] = {*search_path, SearchTag::rpath, more_needed};
  }
  workspace.actor = "relocate";
  workspace.edit_search_paths(edits);
}

}  // namespace rocroot
