#include "source/release.h"

#include <numeric>

#include "base/containers.h"
#include "base/parallel.h"
#include "formats/inspect/toolchain.h"
#include "formats/manifest/manifest.h"
#include "model/facts/library_names.h"
#include "model/packaging.h"

namespace rocroot {
namespace {

// A tree for Linux may hold a stray DLL, which the audit lists as not checked.
void refuse_windows_files(const Tree& tree) {
  const Strings windows = windows_libraries(tree);
  if (windows.empty()) return;
  const size_t for_linux = count_where(tree, [](const auto& each) {
    return each.second.is_file() && (elf_of(each.second) || is_library_name(each.first.name()));
  });
  if (windows.size() > for_linux)
    fail("this is built for Windows ({}), and rocroot reads only Linux binaries", join_some(windows, 3));
}

}  // namespace

PlacedSource read_placed_source(const Source& source, const ReadOptions& options,
                                const Placement& placement) {
  const SourceTree read = read_source(source, options);
  return {place_source(read.tree, source.file_name(), read.container, placement),
          {source.file_name(), read.sha256}};
}

void for_each_source(const std::vector<Source>& sources, const std::function<void(size_t)>& job) {
  std::vector<uint64_t> sizes;
  for (const Source& source : sources) {
    std::error_code is_no_local_file;
    const uint64_t size = fs::file_size(source.location, is_no_local_file);
    sizes.push_back(is_no_local_file ? 0 : size);
  }
  std::vector<size_t> order(sources.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return sizes[a] > sizes[b]; });

  std::vector<std::optional<Error>> failures(sources.size());
  parallel_for(order.size(), [&](size_t i) {
    try {
      job(order[i]);
    } catch (const Error& error) {
      // A full disk or an interrupt would stop the other sources too.
      if (error.cause() == Error::Cause::machine) throw;
      failures[order[i]] = error;
    }
  });
  std::vector<Error> errors;
  for (const std::optional<Error>& failure : failures) {
    if (failure) errors.push_back(*failure);
  }
  fail_if_any(errors);
}

Manifest describe_tree(Tree tree, bool has_hashes) {
  refuse_windows_files(tree);
  Manifest manifest;
  const Entry* stored = tree.find(manifest_path);
  const bool is_earlier_output = stored != nullptr;
  if (is_earlier_output && !facts_of(*stored).text.empty()) {
    manifest = with_context(manifest_path,
                            [&] { return parse_manifest(facts_of(*stored).text, ManifestParts::settings); });
  }
  tree.erase(TreePath(own_folder));
  // An output may be a subset that lacks the files which say what release it is from.
  if (!is_earlier_output) manifest.toolchain = read_toolchain(tree);
  manifest.gathered = all_fact_kinds();
  if (has_hashes) manifest.gathered.emplace_back("hashes");
  manifest.tree = std::move(tree);
  return manifest;
}

Release describe_release(std::vector<PlacedSource> sources) {
  std::vector<Layer> layers;
  std::vector<ManifestSource> identities;
  for (PlacedSource& source : sources) {
    // The settings of one part are not those of the whole.
    if (sources.size() > 1) source.placed.layer.tree.erase(TreePath(own_folder));
    layers.push_back(std::move(source.placed.layer));
    identities.push_back(std::move(source.identity));
  }
  Layer whole = overlay(layers);
  layers.clear();
  Manifest manifest = describe_tree(std::move(whole.tree), true);
  manifest.source = combined_source(identities);
  manifest.sources = identities.size() > 1 ? identities : std::vector<ManifestSource>();
  manifest.toolchain.source_sha256 = manifest.source.sha256;
  return {std::move(manifest), std::move(whole.excluded)};
}

}  // namespace rocroot
