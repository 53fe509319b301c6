#include "model/kernels/changes.h"

#include <set>

#include "base/containers.h"
#include "model/kernels/names.h"

namespace rocroot {
namespace {

// A kernel that calls a function may have had its matrix instructions moved into that.
bool lost_matrix_instructions(const KernelPair& pair) {
  const auto& before = pair.old.kernel->instructions;
  const auto& now = pair.fresh.kernel->instructions;
  if (!before || !now || before->matrix == 0 || now->matrix > 0 || now->undecoded > 0) return false;
  const auto has_some = [](const Instructions& function) { return function.matrix > 0; };
  return !(now->calls && any_of(pair.fresh.code->functions, has_some));
}

bool starts_to_trap(const KernelPair& pair) {
  return pair.old.kernel->instructions && pair.old.kernel->does_work() && pair.fresh.kernel->only_traps();
}

bool needs_more(const KernelResources& before, const KernelResources& now) {
  return now.vgpr > before.vgpr || now.sgpr > before.sgpr || now.lds > before.lds;
}

// Compilers differ in how they work out occupancy, so a loss counts only if the kernel needs more.
bool lost_occupancy(const KernelResources& before, const KernelResources& now) {
  return before.occupancy && now.occupancy && *now.occupancy < *before.occupancy && needs_more(before, now);
}

// `cost_if_new` is paid in full by a kernel that had none. What was added is weighted by its share of the
// total, since the first spills cost more than a few on top of many.
double cost_of_growth(double before, double now, double cost_if_new) {
  return now > before ? (cost_if_new + now - before) * (now - before) / now : 0;
}

bool has_spill_counts(const KernelResources& before, const KernelResources& now) {
  return before.spills && now.spills;
}

// A kernel that was empty or only trapped has not become slower by starting to work.
bool starts_to_work(const KernelPair& pair) { return !pair.old.kernel->does_work(); }

WorseKernel worse_kernel(const KernelPair& pair) {
  const std::string& symbol = *pair.fresh.kernel->symbol;
  std::vector<FigureChange> figures = figure_changes(pair);
  std::erase_if(figures, [](const FigureChange& change) { return !change.costs_speed; });
  figures.resize(std::min<size_t>(figures.size(), 3));
  return {
      symbol, plain_kernel_name(symbol), pair.fresh.code->file, pair.fresh.code->target, starts_to_trap(pair),
      figures};
}

}  // namespace

std::vector<GpuCode> as_gpu_code(const std::vector<KernelUsage>& kernels) {
  std::vector<GpuCode> code;
  for (const KernelUsage& usage : kernels) {
    if (code.empty() || code.back().file != usage.source || code.back().target != usage.target)
      code.push_back({usage.source, usage.target});
    const KernelResources resources{.vgpr = static_cast<uint32_t>(usage.vgpr),
                                    .sgpr = static_cast<uint32_t>(usage.sgpr),
                                    .scratch = static_cast<uint32_t>(usage.scratch),
                                    .lds = static_cast<uint32_t>(usage.lds),
                                    .spills = usage.spills,
                                    .occupancy = usage.occupancy};
    code.back().kernels.push_back({std::make_shared<const std::string>(usage.kernel), resources});
  }
  return code;
}

// The unit is one spilled register, which takes four bytes of scratch. The other weights only put the kinds
// of loss in a likely order.
double cost_of(const KernelPair& pair) {
  constexpr double cost_of_trap = 1e6;
  constexpr double cost_of_lost_matrix = 1e5;
  constexpr double cost_of_all_occupancy = 100;
  if (starts_to_trap(pair)) return cost_of_trap;
  if (starts_to_work(pair) || pair.fresh.kernel->only_traps()) return 0;
  const KernelResources& before = pair.old.kernel->resources;
  const KernelResources& now = pair.fresh.kernel->resources;
  constexpr double register_size = sizeof(uint32_t);
  double cost =
      cost_of_growth(before.scratch / register_size, now.scratch / register_size, cost_of_all_occupancy);
  if (has_spill_counts(before, now))
    cost = std::max(cost, cost_of_growth(before.costly_spills(), now.costly_spills(), cost_of_all_occupancy));
  if (lost_occupancy(before, now))
    cost += cost_of_all_occupancy * (*before.occupancy - *now.occupancy) / *before.occupancy;
  return lost_matrix_instructions(pair) ? cost + cost_of_lost_matrix : cost;
}

std::vector<FigureChange> figure_changes(const KernelPair& pair) {
  const KernelResources& before = pair.old.kernel->resources;
  const KernelResources& now = pair.fresh.kernel->resources;
  std::vector<FigureChange> changes;
  if (lost_matrix_instructions(pair))
    changes.push_back({"matrix instructions", pair.old.kernel->instructions->matrix, 0, true});
  if (has_spill_counts(before, now)) {
    changes.push_back({now.vgpr_spills ? "vgpr spills" : "spills", before.costly_spills(),
                       now.costly_spills(), now.costly_spills() > before.costly_spills()});
  }
  changes.push_back({"scratch", before.scratch, now.scratch, now.scratch > before.scratch});
  const bool has_fewer_waves = lost_occupancy(before, now);
  if (before.occupancy && now.occupancy)
    changes.push_back({"occupancy", *before.occupancy, *now.occupancy, has_fewer_waves});
  // These cost only through the occupancy, which scalar registers seldom limit.
  const bool is_by_sgprs = has_fewer_waves && now.vgpr <= before.vgpr && now.lds <= before.lds;
  changes.push_back({"vgpr", before.vgpr, now.vgpr, has_fewer_waves && now.vgpr > before.vgpr});
  changes.push_back({"sgpr", before.sgpr, now.sgpr, is_by_sgprs});
  changes.push_back({"lds", before.lds, now.lds, has_fewer_waves && now.lds > before.lds});

  std::erase_if(changes, [](const FigureChange& change) { return change.from == change.to; });
  std::stable_partition(changes.begin(), changes.end(),
                        [](const FigureChange& each) { return each.costs_speed; });
  return changes;
}

std::string describe(const std::vector<FigureChange>& changes) {
  Strings parts;
  for (const FigureChange& change : changes)
    parts.push_back(fmt::format("{} {} -> {}", change.name, change.from, change.to));
  return join(parts);
}

KernelChanges sum_up(const KernelMatches& matches) {
  KernelChanges changes{
      .compared = matches.pairs.size(), .gone = matches.gone.size(), .added = matches.added.size()};
  std::vector<std::pair<double, const KernelPair*>> costly;
  for (const KernelPair& pair : matches.pairs) {
    if (const double cost = cost_of(pair); cost > 0) {
      costly.emplace_back(cost, &pair);
    } else if (cost_of({pair.fresh, pair.old}) > 0) {
      ++changes.better;
    } else if (needs_more(pair.old.kernel->resources, pair.fresh.kernel->resources)) {
      ++changes.more_registers;
    }
  }
  std::stable_sort(costly.begin(), costly.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  for (const auto& [cost, pair] : costly) changes.worse.push_back(worse_kernel(*pair));
  return changes;
}

Differences with_worse_kernels(const Differences& others, const std::optional<KernelChanges>& kernels) {
  if (!kernels) return others;
  Differences changes;
  for (const WorseKernel& each : kernels->worse) {
    changes.push_back({.kind = DifferenceKind::kernel_worse,
                       .name = each.symbol,
                       .library = each.file,
                       .summary = fmt::format("on {}: {}", each.target, each.loss()),
                       .demangled = each.name == each.symbol ? "" : each.name});
  }
  append(changes, others);
  return changes;
}

std::string describe(const KernelChanges& changes) {
  Strings counts{fmt::format("{} worse", changes.worse.size())};
  for (const auto& [count, label] :
       {std::pair(changes.better, "better"), {changes.more_registers, "with a few more registers"}}) {
    if (count > 0) counts.push_back(fmt::format("{} {}", count, label));
  }
  std::string text = fmt::format("{} compared: {}", changes.compared, join(counts));
  if (changes.gone + changes.added > 0)
    text += fmt::format("; {} gone and {} new", changes.gone, changes.added);
  return text;
}

Strings worse_kernel_lines(const std::vector<WorseKernel>& worse, size_t most) {
  constexpr size_t most_of_template = 2;
  constexpr size_t longest_name = 48;
  std::vector<const WorseKernel*> kernels;
  std::map<std::string_view, std::set<Target>> targets;
  for (const WorseKernel& each : worse) {
    if (targets[each.symbol].empty()) kernels.push_back(&each);
    targets[each.symbol].insert(each.target);
  }

  const bool has_room = kernels.size() <= most;
  const bool wants_all = most > UINT32_MAX;
  std::map<std::string_view, size_t> instances;
  Strings lines;
  for (const WorseKernel* each : kernels) {
    if (lines.size() == most || (!has_room && ++instances[template_name(each->name)] > most_of_template))
      continue;
    const size_t others = targets[each->symbol].size() - 1;
    const std::string line =
        fmt::format("{} on {}{}: {}", wants_all ? each->name : shortened(each->name, longest_name),
                    each->target, others > 0 ? fmt::format(" (+{})", others) : "", each->loss());
    if (has_room || !contains(lines, line)) lines.push_back(line);
  }
  if (!has_room) lines.push_back(fmt::format("and {} more", kernels.size() - lines.size()));
  return lines;
}

}  // namespace rocroot
