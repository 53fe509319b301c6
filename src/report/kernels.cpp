// The page of `rocroot kernels`: a summary of each library, and the few kernels that are worth a look. Also
// the section that --kernels adds to `diff` and `bump`.
#include <set>

#include "base/containers.h"
#include "model/kernels/names.h"
#include "report/pages.h"
#include "report/sections.h"

namespace rocroot {
namespace {

constexpr size_t longest_table_name = 40;

// Symbols are long and start alike, so they are compared by their lengths first.
using SymbolKey = std::pair<size_t, std::string_view>;
SymbolKey key_of_symbol(const Kernel& kernel) { return {kernel.symbol->size(), *kernel.symbol}; }

// The kernels that only trap on their GPU, and do work on another.
std::vector<PlacedKernel> missing_kernels(const std::vector<GpuCode>& code) {
  std::map<std::string_view, std::map<SymbolKey, std::vector<PlacedKernel>>> trapping;
  for (const GpuCode& object : code) {
    for (const Kernel& kernel : object.kernels) {
      if (kernel.only_traps()) trapping[object.file][key_of_symbol(kernel)].push_back({&object, &kernel});
    }
  }
  std::vector<PlacedKernel> missing;
  for (const GpuCode& object : code) {
    auto* of_file = lookup(trapping, object.file);
    if (!of_file || !object.not_decoded.empty()) continue;
    for (const Kernel& kernel : object.kernels) {
      std::vector<PlacedKernel>* traps =
          kernel.does_work() ? lookup(*of_file, key_of_symbol(kernel)) : nullptr;
      if (!traps) continue;
      const auto on_others = std::partition(traps->begin(), traps->end(), [&](const PlacedKernel& each) {
        return each.code->target == object.target;
      });
      missing.insert(missing.end(), on_others, traps->end());
      traps->erase(on_others, traps->end());
    }
  }
  return missing;
}

struct KernelCounts {
  std::set<Target> targets;
  size_t kernels = 0;
  size_t empty = 0;
  size_t with_scratch = 0;
  size_t spilling = 0;
  size_t missing = 0;
  size_t with_uses = 0;
  bool is_decoded = true;

  void add(const GpuCode& object, const KernelsResult& result) {
    targets.insert(object.target);
    kernels += object.kernels.size();
    is_decoded = is_decoded && object.not_decoded.empty();
    for (const Kernel& kernel : object.kernels) {
      if (!result.lists(kernel)) continue;
      ++with_uses;
      empty += kernel.is_empty() ? 1 : 0;
      with_scratch += kernel.resources.scratch > 0 ? 1 : 0;
      spilling += kernel.resources.costly_spills() > 0 ? 1 : 0;
    }
  }
};

// Sums up each library on each GPU or, if that would take too many rows, on all its GPUs together.
class LibraryTable {
 public:
  LibraryTable(const KernelsResult& result, const std::vector<PlacedKernel>& missing, const Style& style)
      : result_(result), has_missing_(!missing.empty()) {
    constexpr size_t most_rows = 30;
    std::set<std::string_view> loose_files;
    for (const GpuCode& object : result.code) {
      if (has_name_of_code_object(object.file)) loose_files.insert(object.file);
    }
    groups_loose_files_ = loose_files.size() > style.most(most_rows / 3);
    std::set<RowKey> keys;
    for (const GpuCode& object : result.code) keys.insert(row_of(object));
    has_gpu_rows_ = keys.size() <= style.most(most_rows);

    for (const GpuCode& object : result.code) counts_[row_of(object)].add(object, result);
    for (const PlacedKernel& kernel : missing) ++counts_[row_of(*kernel.code)].missing;
  }

  std::vector<Strings> rows(const Style& style) const {
    std::vector<Strings> rows{{"file", has_gpu_rows_ ? "target" : "GPUs", "kernels",
                               result_.uses.empty() ? "empty" : "with it", "use scratch", "spill"}};
    if (has_missing_) rows[0].emplace_back("only trap");
    std::string_view previous_file;
    for (const auto& [key, counts] : counts_) {
      const std::string& file = std::get<0>(key);
      Strings& row = rows.emplace_back(
          Strings{file == previous_file ? "" : shortened(file, style.most(longest_table_name + 8)),
                  has_gpu_rows_ ? counts.targets.begin()->str() : std::to_string(counts.targets.size())});
      for (const size_t count : {counts.kernels, result_.uses.empty() ? counts.empty : counts.with_uses,
                                 counts.with_scratch, counts.spilling})
        row.push_back(std::to_string(count));
      // A zero would say that there are none.
      const bool is_unknown = has_gpu_rows_ && !counts.is_decoded;
      if (is_unknown && !result_.uses.empty()) std::fill(row.begin() + 3, row.end(), "?");
      if (has_missing_) row.push_back(is_unknown ? "?" : std::to_string(counts.missing));
      previous_file = file;
    }
    return rows;
  }

 private:
  using RowKey = std::tuple<std::string, size_t, std::string>;  // the length puts gfx90a before gfx1030

  RowKey row_of(const GpuCode& object) const {
    const bool is_grouped = groups_loose_files_ && has_name_of_code_object(object.file);
    const std::string file =
        is_grouped ? object.file.substr(0, object.file.rfind('/') + 1) + "*" : object.file;
    return has_gpu_rows_ ? RowKey(file, object.target.processor().size(), object.target)
                         : RowKey(file, 0, "");
  }

  const KernelsResult& result_;
  bool has_missing_;
  bool groups_loose_files_ = false;
  bool has_gpu_rows_ = true;
  std::map<RowKey, KernelCounts> counts_;
};

bool needs_more_than(const PlacedKernel& one, const PlacedKernel& other) {
  const auto rank = [](const PlacedKernel& placed) {
    const KernelResources& uses = placed.kernel->resources;
    return std::tuple(uses.costly_spills(), uses.scratch, -int64_t{uses.occupancy.value_or(UINT32_MAX)},
                      uses.vgpr);
  };
  return rank(one) > rank(other);
}

// Instances of a template whose names differ only where the table cuts them would be rows that look the same.
bool looks_the_same(const Kernel& one, const Kernel& other) {
  const auto shown = [](const Kernel& kernel) {
    return shortened(plain_kernel_name(*kernel.symbol), longest_table_name);
  };
  return *one.symbol == *other.symbol || (one.resources == other.resources && shown(one) == shown(other));
}

// Each kernel is shown once, on the GPU where it is worst.
std::vector<PlacedKernel> worst_kernels(const KernelsResult& result, size_t most) {
  std::vector<PlacedKernel> worst;
  for (const GpuCode& object : result.code) {
    for (const Kernel& kernel : object.kernels) {
      const PlacedKernel placed{&object, &kernel};
      if (!result.lists(kernel) || !kernel.does_work()) continue;
      if (worst.size() == most && !needs_more_than(placed, worst.back())) continue;
      const auto same = std::find_if(worst.begin(), worst.end(), [&](const PlacedKernel& each) {
        return looks_the_same(*each.kernel, kernel);
      });
      if (same != worst.end() && !needs_more_than(placed, *same)) continue;
      if (same != worst.end()) worst.erase(same);
      worst.insert(std::upper_bound(worst.begin(), worst.end(), placed, needs_more_than), placed);
      if (worst.size() > most) worst.pop_back();
    }
  }
  return worst;
}

std::vector<PlacedKernel> all_kernels(const KernelsResult& result) {
  std::vector<PlacedKernel> kernels;
  append(kernels, result.listed());
  std::stable_sort(kernels.begin(), kernels.end(), needs_more_than);
  return kernels;
}

void describe_worst_kernels(Document& document, const KernelsResult& result, const Style& style) {
  constexpr size_t most_shown = 8;
  std::vector<Strings> rows{
      {"kernel", "target", "vgpr", "sgpr", "scratch", "lds", "vgpr spills", "occupancy"}};
  for (const auto& [code, kernel] : style.verbose ? all_kernels(result) : worst_kernels(result, most_shown)) {
    const KernelResources& uses = kernel->resources;
    Strings& row = rows.emplace_back(
        Strings{shortened(plain_kernel_name(*kernel->symbol), style.most(longest_table_name)), code->target});
    for (const uint32_t figure : {uses.vgpr, uses.sgpr, uses.scratch, uses.lds, uses.costly_spills()})
      row.push_back(std::to_string(figure));
    row.push_back(uses.occupancy ? std::to_string(*uses.occupancy) : "-");
  }
  if (rows.size() == 1) return;
  document.heading(style.verbose ? "All kernels, the neediest first" : "The kernels that need the most");
  document.table(std::move(rows));
}

void describe_missing_kernels(Document& document, const std::vector<PlacedKernel>& missing,
                              const Style& style) {
  struct OfTemplate {
    size_t kernels = 0;
    Targets targets;
  };
  std::map<SymbolKey, std::string> names;
  std::map<std::string, OfTemplate> templates;
  for (const auto& [code, kernel] : missing) {
    const auto [name, is_new] = names.try_emplace(key_of_symbol(*kernel));
    if (is_new) name->second = plain_kernel_name(*kernel->symbol);
    OfTemplate& group = templates[style.verbose ? name->second : std::string(template_name(name->second))];
    group.kernels += is_new ? 1 : 0;
    add_once(group.targets, code->target);
  }
  std::vector<std::pair<std::string, OfTemplate>> in_order(templates.begin(), templates.end());
  std::stable_sort(in_order.begin(), in_order.end(),
                   [](const auto& a, const auto& b) { return a.second.kernels > b.second.kernels; });
  Strings lines;
  for (auto& [name, group] : in_order) {
    std::sort(group.targets.begin(), group.targets.end(), gpu_order);
    const std::string instances = group.kernels > 1 ? fmt::format(" ({} instances)", group.kernels) : "";
    lines.push_back(fmt::format("{}{} on {}", shortened(name, style.most(longest_table_name)), instances,
                                join_some(target_names(group.targets), style.most(4))));
  }
  if (lines.empty()) return;
  document.heading("Kernels that only trap on one GPU and do work on another");
  document.items(lines, style.most(4));
}

}  // namespace

void describe_kernel_changes(Document& document, const std::optional<KernelChanges>& changes,
                             const Style& style) {
  if (!changes) return;
  document.lead("Kernels", describe(*changes), changes->worse.empty() ? Tone::plain : Tone::warning);
  for (const std::string& line : worse_kernel_lines(changes->worse, style.most(10))) document.item(line);
}

Document lay_out(const KernelsResult& result, const Style& style) {
  KernelCounts total;
  for (const GpuCode& object : result.code) total.add(object, result);
  const std::vector<PlacedKernel> missing = missing_kernels(result.code);

  Document document;
  if (!result.code.empty()) {
    document.heading(result.uses.empty() ? "Kernels" : "Kernels with " + result.uses);
    add_table(document, LibraryTable(result, missing, style).rows(style), style.most(30));
  }
  describe_worst_kernels(document, result, style);
  describe_missing_kernels(document, missing, style);
  describe_findings(document, result.verdict.findings, style);
  describe_unchecked(document, result.verdict, style, result.not_checked);
  describe_notes(document, result.notes);

  Strings summary{
      fmt::format("{} for {}", counted(total.kernels, "kernel"), counted(total.targets.size(), "target"))};
  if (!result.uses.empty()) summary.push_back(fmt::format("{} with {}", total.with_uses, result.uses));
  if (!result.verdict.findings.empty()) append(summary, finding_counts(result.verdict));
  return with_verdict(document, result.verdict.result, join(summary), style);
}

}  // namespace rocroot
