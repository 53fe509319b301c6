#include "commands/stages/summary.h"

#include <map>
#include <set>

#include "base/containers.h"
#include "model/facts/rocm_libraries.h"
#include "model/gpu/target_files.h"
#include "transform/outputs/licences.h"
#include "transform/outputs/slim.h"

namespace rocroot {
namespace {

// A large binary, or a file that is most of its folder, counts by itself. A folder that holds no such file
// counts as a whole.
std::vector<SizedPath> largest_parts(const Tree& tree) {
  constexpr size_t most_listed = 5;
  const uint64_t large = tree.bytes() / 50;
  std::map<TreePath, uint64_t> directly_in;
  for (const auto& [file, entry] : tree) {
    if (entry.is_file()) directly_in[file.parent()] += entry.content->size;
  }
  std::set<TreePath> split_folders{TreePath()};
  for (const auto& [file, entry] : tree) {
    if (!entry.is_file() || entry.content->size <= large) continue;
    if (!elf_of(entry) && entry.content->size <= directly_in[file.parent()] / 2) continue;
    for (TreePath folder = file.parent(); !folder.is_root(); folder = folder.parent())
      split_folders.insert(folder);
  }
  std::map<std::string, uint64_t> sizes;
  for (const auto& [file, entry] : tree) {
    if (!entry.is_file()) continue;
    TreePath part = file;
    while (!split_folders.contains(part.parent())) part = part.parent();
    sizes[part == file ? file.str() : part.str() + "/*"] += entry.content->size;
  }
  std::vector<SizedPath> parts;
  for (const auto& [name, bytes] : sizes) parts.push_back({name, bytes});
  std::stable_sort(parts.begin(), parts.end(),
                   [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
  parts.resize(std::min(parts.size(), most_listed));
  return parts;
}

uint64_t bytes_for_other_gpus(const Manifest& manifest) {
  uint64_t bytes = 0;
  for (const auto& [path, entry] : manifest.tree) {
    if (!entry.is_file()) continue;
    bytes += serves_only_other_targets(path, manifest.targets)
                 ? entry.content->size
                 : bundled_bytes_for_other_gpus(facts_of(entry), manifest.targets);
  }
  return bytes;
}

bool yields_to_library_path(const std::pair<const TreePath, Entry>& file) {
  return is_rocm_library(file.first, file.second) && elf_of(file.second)->runpath;
}

}  // namespace

OutputSummary summarize(const Output& output, const fs::path& path, uint64_t release_bytes) {
  const Tree& tree = output.manifest.tree;
  OutputSummary summary{.name = output.spec->name,
                        .path = path,
                        .entries = tree.size(),
                        .bytes = tree.bytes(),
                        .largest = largest_parts(tree),
                        .slimming = output.slimming,
                        .copied_from_host = output.copied_from_host};
  summary.saved_bytes = release_bytes - std::min(release_bytes, summary.bytes);
  if (!output.manifest.targets.empty()) summary.other_gpu_bytes = bytes_for_other_gpus(output.manifest);
  summary.can_be_displaced =
      output.spec->has_roots() && output.spec->add.empty() && any_of(tree.notable(), yields_to_library_path);
  for (const TreePath& library : libraries_without_licence(output.manifest))
    summary.unlicensed.push_back(library.str());
  return summary;
}

}  // namespace rocroot
