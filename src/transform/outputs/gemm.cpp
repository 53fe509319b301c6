// With a part's files removed and nothing else, rocBLAS crashes at the first call that needs it. So each
// index is written again without the parts that go.
#include "transform/outputs/gemm.h"

#include <set>

#include "base/containers.h"
#include "formats/device/tensile.h"

namespace rocroot {
namespace {

// "f16, f32 in NN, TT", "f64 in every layout".
Strings describe_dropped(const std::set<GemmKind>& dropped, const std::set<GemmKind>& kept) {
  std::vector<std::pair<std::string, Strings>> types_by_layouts;
  for (const std::string& type : gemm_types()) {
    Strings layouts;
    for (const GemmKind& kind : dropped) {
      if (kind.type == type) layouts.push_back(kind.layout);
    }
    if (layouts.empty()) continue;
    const bool keeps_some = any_of(kept, [&](const GemmKind& kind) { return kind.type == type; });
    const std::string text = keeps_some ? join(layouts) : "every layout";
    auto* alike = first_where(types_by_layouts, [&](const auto& each) { return each.first == text; });
    (alike ? *alike : types_by_layouts.emplace_back(text, Strings())).second.push_back(type);
  }
  Strings lines;
  for (const auto& [layouts, types] : types_by_layouts) lines.push_back(join(types) + " in " + layouts);
  return lines;
}

class GemmCutter {
 public:
  GemmCutter(Workspace& workspace, const GemmChoice& choice) : workspace_(workspace), choice_(choice) {}

  GemmSummary run(const Where& where) {
    const Tree tree = workspace_.tree();
    std::map<TreePath, std::vector<TreePath>> indexes_by_folder;
    std::vector<const Content*> contents;
    for (const auto& [path, entry] : tree) {
      if (!entry.is_file() || !is_tensile_index(path.name())) continue;
      indexes_by_folder[path.parent()].push_back(path);
      if (can_be_cut(path)) contents.push_back(entry.content.get());
    }
    prefetch_contents(contents);

    GemmSummary summary;
    for (const auto& [folder, indexes] : indexes_by_folder) {
      // The GPUs of one folder share files.
      if (all_of(indexes, [&](const TreePath& index) { return can_be_cut(index); })) {
        cut(folder, indexes);
      } else {
        summary.uncut.push_back(folder.str());
      }
    }
    summary.saved_bytes = tree.bytes() - std::min(tree.bytes(), workspace_.tree().bytes());
    summary.dropped = describe_dropped(dropped_, kept_);
    if (kept_.empty() && summary.uncut.empty()) workspace_.findings.push_back(nothing_kept(where));
    return summary;
  }

 private:
  bool can_be_cut(const TreePath& index) const {
    return is_lazy_tensile_index(index.name()) && facts_of(workspace_.tree().at(index)).tensile;
  }

  // Tensile picks from its experimental decision trees only if an environment variable tells it to. They are
  // half of gfx90a's data.
  bool is_to_go(std::string_view name) const {
    const auto kind = gemm_kind_of(name);
    return kind && (!choice_.keeps(*kind) || has(name, "_ExperimentalDTree_"));
  }

  void cut(const TreePath& folder, const std::vector<TreePath>& indexes) {
    for (const TreePath& index : indexes) rewrite(index);
    std::vector<TreePath> files = workspace_.tree().children(folder);
    std::erase_if(files, [&](const TreePath& file) { return !is_to_go(file.name()); });
    workspace_.erase_with_links(files);
  }

  void rewrite(const TreePath& index) {
    const Entry entry = workspace_.tree().at(index);
    const Strings& parts = facts_of(entry).tensile->parts;
    Strings expected;
    for (const std::string& part : parts) {
      if (const auto kind = gemm_kind_of(part)) (choice_.keeps(*kind) ? kept_ : dropped_).insert(*kind);
      if (!is_to_go(part)) expected.push_back(part);
    }
    if (expected == parts) return;
    const std::string bytes =
        tensile_index_without(workspace_.read(index), [&](std::string_view part) { return is_to_go(part); });
    workspace_.write(index, bytes, entry.mode, counted(parts.size(), "part"),
                     counted(expected.size(), "part"));
    const auto& written = facts_of(workspace_.tree().at(index)).tensile;
    if (!written || written->parts != expected) fail("editing {} would have damaged it", shown(index));
  }

  Finding nothing_kept(const Where& where) const {
    const GemmChoice there = gemm_choice_covering({dropped_.begin(), dropped_.end()});
    return {
        .check = Check::stale_step,
        .weight = dropped_.empty() ? Weight::warning : Weight::error,
        .message = choice_.line() + " matches none of this output's Tensile data",
        .hint = dropped_.empty() ? "delete it, since the output has no such data" : "it has " + there.line(),
        .subject = "gemm",
        .where = where};
  }

  Workspace& workspace_;
  const GemmChoice& choice_;
  std::set<GemmKind> kept_;
  std::set<GemmKind> dropped_;
};

}  // namespace

GemmSummary keep_only_gemm(Workspace& workspace, const GemmChoice& choice, const Where& where) {
  workspace.actor = "gemm";
  return GemmCutter(workspace, choice).run(where);
}

}  // namespace rocroot
