// rocBLAS and hipBLASLt look in the GPU's own subfolder if there is one, and else in the folder itself. They
// take the first index that is there, of:
//
//   TensileLibrary_lazy_gfx1100.dat   names parts, each of which is PART.dat and a code object
//   TensileLibrary_gfx1100.dat        needs TensileLibrary_gfx1100.co, if it has kernels tuned for that GPU
//   TensileLibrary.dat                the same, for all GPUs
//
// A part is opened only at the first call of its type and layout, so a run may well miss that one is lost.
#include "analysis/tensile_data.h"

#include "base/containers.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

// The files that one GPU finds in one folder.
class TensileFolder {
 public:
  TensileFolder(const Tree& tree, TreePath folder, std::string processor)
      : tree_(tree), folder_(std::move(folder)), processor_(std::move(processor)) {
    const std::vector<TreePath> files = tree.children(folder_);
    for (const std::string& stem : {"TensileLibrary_lazy_" + processor_, "TensileLibrary_" + processor_,
                                    std::string("TensileLibrary")}) {
      for (const TreePath& file : files) {
        const bool is_it = before(file.name(), ".") == stem && is_tensile_index(file.name());
        if (index_.is_root() && is_it && holds(file.name())) index_ = file;
      }
    }
  }

  bool has_unread_index() const { return !index_.is_root() && !facts(); }
  const TreePath& index() const { return index_; }

  // Empty if nothing is missing. `mode` is "xnack-" or "xnack+".
  std::string gap(const std::string& mode) const {
    if (index_.is_root())
      return fmt::format("{} has no TensileLibrary_lazy_{}.dat", shown(folder_), printable(processor_));
    if (!facts()) return "";
    Strings missing;
    const auto need_code = [&](const std::string& stem, const std::string& ending) {
      if (!holds(stem + ending) && !holds(stem + "-" + mode + ending)) missing.push_back(stem + ending);
    };
    for (const std::string& part : facts()->parts) {
      if (!holds(part + ".dat") && !holds(part + ".dat.zlib")) missing.push_back(part + ".dat");
      // A fallback is compiled from source for each GPU. The others are tuned for one, in assembly.
      if (!has(part, "_fallback")) {
        need_code(part, ".co");
      } else if (!holds(part + ".co")) {
        need_code(part.ends_with(processor_) ? part : part + "_" + processor_, ".hsaco");
      }
    }
    if (contains(facts()->processors, processor_)) need_code("TensileLibrary_" + processor_, ".co");
    // The helper kernels are compiled from source too. No index names their file, and rocBLAS always loads
    // it.
    const auto is_fallback = [](const std::string& part) { return has(part, "_fallback"); };
    if (!facts()->processors.empty() || any_of(facts()->parts, is_fallback))
      need_code("Kernels.so-000-" + processor_, ".hsaco");
    if (missing.empty()) return "";
    return fmt::format("{} needs {}", shown(index_), printable(join_some(missing, 1)));
  }

 private:
  bool holds(std::string_view name) const { return resolve(tree_, folder_, name).is_file(); }
  const std::optional<TensileIndex>& facts() const { return facts_of(*resolve(tree_, index_).entry).tensile; }

  const Tree& tree_;
  const TreePath folder_;
  const std::string processor_;
  TreePath index_;  // the root if there is none
};

// Newer releases may have several for one processor, such as gfx90a-xnack+ or gfx1250v0.
std::vector<TensileFolder> folders_for(const Tree& tree, const TreePath& folder,
                                       const std::string& processor) {
  std::vector<TensileFolder> folders;
  for (const TreePath& child : tree.children(folder)) {
    if (!child.name().starts_with(processor)) continue;
    const Resolution real = resolve(tree, child);
    const Targets named = targets_in_name(child.name());
    if (real.is_directory() && !named.empty() && named[0].processor() == processor)
      folders.emplace_back(tree, real.path, processor);
  }
  if (folders.empty()) folders.emplace_back(tree, folder, processor);
  return folders;
}

}  // namespace

TensileService tensile_service(const Tree& tree, const TreePath& folder, const Targets& named) {
  std::map<std::string, Targets> by_processor;
  for (const Target& target : named) by_processor[std::string(target.processor())].push_back(target);

  TensileService service;
  for (const auto& [processor, targets] : by_processor) {
    const std::vector<TensileFolder> folders = folders_for(tree, folder, processor);
    Targets in_one_mode;
    for (const std::string mode : {"xnack+", "xnack-"}) {
      const TensileFolder* whole =
          first_where(folders, [&](const TensileFolder& each) { return each.gap(mode).empty(); });
      if (!whole) {
        service.gaps[processor] = folders[0].gap(mode);
        continue;
      }
      in_one_mode.emplace_back(fmt::format("{}:{}", processor, mode));
      if (whole->has_unread_index()) service.unread_indexes[processor] = whole->index();
    }
    append(service.targets, service.gaps.contains(processor) ? in_one_mode : targets);
  }
  return service;
}

}  // namespace rocroot
