#include "probe/scan/scanned_files.h"

#include "base/containers.h"
#include "base/parallel.h"
#include "formats/headers/source_text.h"
#include "model/source_kind.h"

namespace rocroot {
namespace {

// For each file, the files that it may include directly.
using IncludeGraph = std::vector<std::vector<size_t>>;

IncludeGraph include_graph(const std::vector<ScannedFile>& files) {
  std::map<fs::path, std::vector<size_t>> by_name;
  for (size_t i = 0; i < files.size(); ++i) by_name[files[i].path.filename()].push_back(i);
  IncludeGraph graph(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    for (const std::string& name : files[i].included_names) {
      if (const auto* matches = lookup(by_name, fs::path(name).filename())) append(graph[i], *matches);
    }
    std::erase(graph[i], i);
  }
  return graph;
}

std::set<size_t> reachable_from(size_t start, const IncludeGraph& graph) {
  std::set<size_t> reached{start};
  std::vector<size_t> open{start};
  while (!open.empty()) {
    const size_t file = open.back();
    open.pop_back();
    for (const size_t included : graph[file]) {
      if (reached.insert(included).second) open.push_back(included);
    }
  }
  return reached;
}

}  // namespace

ScannedFiles read_scanned_files(const fs::path& path) {
  ScannedFiles scanned;
  std::vector<ScannedFile>& files = scanned.files;
  for (const fs::path& file : files_to_scan(path)) files.push_back({file});
  parallel_for(files.size(), [&](size_t i) {
    const std::string text = read_file(files[i].path, uint64_t{1} << 30);
    files[i].text = scan_text(text, files[i].path);
    files[i].included_names = read_directives(text).includes;
  });

  const IncludeGraph graph = include_graph(files);
  std::set<size_t> included;
  for (const std::vector<size_t>& headers : graph) included.insert(headers.begin(), headers.end());
  std::set<size_t> reached;
  const auto add_root = [&](size_t file) {
    ScanRoot root{file, reachable_from(file, graph)};
    std::erase_if(root.reaches, [&](size_t each) { return !files[each].text.names_builtins; });
    reached.insert(root.reaches.begin(), root.reaches.end());
    if (!root.reaches.empty()) scanned.roots.push_back(root);
  };

  for (size_t i = 0; i < files.size(); ++i) {
    if (!included.contains(i) || is_compiled(source_kind(files[i].path.native()))) add_root(i);
  }
  // Headers that only include one another.
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].text.names_builtins && !reached.contains(i)) add_root(i);
  }
  return scanned;
}

}  // namespace rocroot
