#include "commands/stages/kernels.h"

#include <set>

#include "base/work_folder.h"
#include "commands/stages/prepare.h"
#include "model/facts/file_facts.h"
#include "model/facts/library_names.h"
#include "model/layout.h"
#include "model/tree/glob.h"
#include "publish/materialize.h"

namespace rocroot {
namespace {

// No facts are kept of an object file or a loose code object, so those are told by their names.
bool may_be_loose_code(const TreePath& path, const KernelQuery& query) {
  static const Strings names = layout_data().texts("loose-gpu-code");
  if (!any_wildcard_match(names, path.name())) return false;
  // Tensile names each file's GPU, which spares unpacking the other GPUs' gigabytes.
  const Targets named = targets_in_name(path.name());
  return named.empty() || any_of(named, [&](const Target& target) { return query.wants(target); });
}

class DeviceFileFinder {
 public:
  DeviceFileFinder(const Tree& tree, const KernelQuery& query,
                   const std::function<bool(const TreePath&)>& wants)
      : tree_(tree), query_(query), wants_(wants) {
    for (const auto& [path, entry] : tree.notable()) {
      if (const auto& reference = facts_of(entry).kpack_reference)
        split_libraries_.emplace(reference->kernel_name, path);
    }
  }

  // What cannot be read is noted in `gaps`.
  std::vector<DeviceFile> find(KernelInventory& gaps) {
    std::set<const Content*> seen;
    for (const auto& [path, entry] : tree_) {
      const bool is_wanted = entry.is_file() && (is_kpack_file(path) || wants_(path));
      if (is_wanted && seen.insert(entry.content.get()).second) add_file(path, entry, gaps);
    }
    for (const auto& [name, library] : split_libraries_) {
      if (wants_(library) && !in_kpacks_.contains(name))
        gaps.not_read.push_back(library.str() + ": its code is in kpacks, and the input has none of them");
    }
    return std::move(files_);
  }

 private:
  void add_file(const TreePath& path, const Entry& entry, KernelInventory& gaps) {
    const FileFacts& facts = facts_of(entry);
    DeviceFile file{path.str(), entry.content.get(), libraries_in_kpack(facts)};
    const bool has_bundles =
        any_of(facts.device_targets, [&](const Target& code) { return query_.wants(code); });
    const bool is_loose =
        !facts.elf && (tree_.size() == 1 || may_be_loose_code(path, query_)) && facts.kpack.empty();
    if (!facts.damage.empty() && entry.content->size > 0) {
      gaps.damage.push_back(damaged_gpu_code(path.str(), Target(), facts.damage));
    } else if (has_bundles || is_loose || !file.libraries.empty()) {
      files_.push_back(std::move(file));
    }
  }

  // Code whose library is not in the tree is listed under the name that the kpack knows it by.
  std::map<std::string, std::string> libraries_in_kpack(const FileFacts& facts) {
    std::map<std::string, std::string> libraries;
    for (const auto& [name, targets] : facts.kpack) {
      in_kpacks_.insert(name);
      const TreePath* library = lookup(split_libraries_, name);
      if (wants_(library ? *library : TreePath()) &&
          any_of(targets, [&](const Target& code) { return query_.wants(code); }))
        libraries[name] = library ? library->str() : name;
    }
    return libraries;
  }

  const Tree& tree_;
  const KernelQuery& query_;
  const std::function<bool(const TreePath&)>& wants_;
  std::map<std::string, TreePath> split_libraries_;  // by their names in kpacks
  std::set<std::string> in_kpacks_;
  std::vector<DeviceFile> files_;
};

std::optional<TreePath> newest_llvm_in(const Tree& tree) {
  std::optional<TreePath> newest;
  for (const Glob& glob : make_globs(layout_data().texts("llvm-library"))) {
    for (const TreePath& path : glob.find(tree)) {
      if (!elf_of(tree.at(path))) continue;
      if (!newest || version_less(library_version(newest->name()), library_version(path.name())))
        newest = path;
    }
  }
  return newest;
}

}  // namespace

KernelInventory read_tree_kernels(const Tree& tree, const KernelQuery& query, GpuDecoder& decoder,
                                  const std::function<bool(const TreePath&)>& wants) {
  const auto wants_file = wants ? wants : [](const TreePath& /*path*/) { return true; };
  KernelInventory gaps;
  KernelInventory inventory =
      read_kernels(DeviceFileFinder(tree, query, wants_file).find(gaps), query, decoder);
  inventory.add(std::move(gaps));
  return inventory;
}

std::function<std::string()> release_llvm_finder(const Tree& tree) {
  return [&tree, copy = std::shared_ptr<WorkFolder>()]() mutable -> std::string {
    const std::optional<TreePath> library = newest_llvm_in(tree);
    if (!library) return "";
    if (const auto* on_disk = std::get_if<InFolder>(&tree.at(*library).content->place))
      return fs::absolute(on_disk->path);
    copy = std::make_shared<WorkFolder>();
    write_copy(compiler_part_of(tree), copy->path() / "llvm");
    return copy->path() / "llvm" / library->str();
  };
}

CheckResults damage_results(const KernelInventory& inventory) {
  return {inventory.damage,
          {{Check::elf_damaged, inventory.code.size() + inventory.damage.size(), "there is no GPU code"}}};
}

}  // namespace rocroot
