// The tables of builtins, kernels and projects, and the page of `rocroot probe`.
#include <set>

#include "base/containers.h"
#include "base/json.h"
#include "model/gpu/target.h"
#include "model/recipe/requirements.h"
#include "report/pages.h"
#include "report/sections.h"

namespace rocroot {
namespace {

std::string short_builtin_name(const std::string& name) { return replace_all(name, "__builtin_amdgcn_", ""); }

// "load_b128: global_load_dwordx4 on gfx908, gfx90a; global_load_b128 on gfx1100".
std::string instruction_line(const std::vector<const ProbeCell*>& row) {
  Strings in_order;
  std::map<std::string, Targets> targets_by_instructions;
  for (const ProbeCell* cell : row) {
    if (cell->instructions.empty()) continue;
    const std::string instructions = join_some(cell->instructions, 3);
    add_once(in_order, instructions);
    targets_by_instructions[instructions].push_back(cell->target);
  }
  Strings parts = in_order;
  if (parts.size() > 1) {
    for (std::string& part : parts) part += " on " + join_targets(targets_by_instructions[part]);
  }
  return parts.empty() ? "" : short_builtin_name(row[0]->builtin) + ": " + join(parts, "; ");
}

std::string place_of_use(const BuiltinUse& use) {
  std::string place = fmt::format("{}:{}", use.where.file, use.where.line);
  if (use.unevaluated) return place + " (not evaluated)";
  if (!use.guarded) return place;
  return fmt::format("{} (for {})", place, use.targets.empty() ? "no target" : join_targets(use.targets));
}

void describe_uses(Document& document, std::vector<BuiltinUse> uses, const Style& style) {
  std::stable_partition(uses.begin(), uses.end(), [](const BuiltinUse& use) { return !use.targets.empty(); });
  std::map<std::string, Strings> places;
  for (const BuiltinUse& use : uses) places[use.builtin].push_back(place_of_use(use));
  Strings lines;
  for (const auto& [builtin, its_places] : places)
    lines.push_back(short_builtin_name(builtin) + ": " + join_some(its_places, style.most(2)));
  if (!lines.empty()) document.heading("Used at");
  document.items(lines, style.most(most_table_rows));
}

void describe_project(Document& document, const ProjectSummary& project) {
  std::set<std::string> failing;
  for (const FailedPass& failure : project.failures) failing.insert(failure.file);
  Strings parts{counted(project.checked, "file") + " checked"};
  if (!project.targets.empty()) parts[0] += " for " + join_targets(project.targets);
  if (!failing.empty()) parts.push_back(fmt::format("{} with errors", failing.size()));
  if (project.passed_over > 0) parts.push_back(fmt::format("{} passed over (no ROCm)", project.passed_over));
  if (project.excluded > 0) parts.push_back(fmt::format("{} excluded", project.excluded));
  parts.push_back(fmt::format("{}, {} from the cache", counted(project.compiles, "compile"), project.cached));
  document.lead("Project " + project.commands, join(parts, "; "), Tone::plain);
  for (const std::string& definition : project.dropped_definitions)
    document.line(
        fmt::format("-D{} was left out, since the release's CMake targets no longer give it", definition));
  if (project.linked_later > 0) {
    document.line(
        fmt::format("not checked: the device link of {} with -fgpu-rdc or OpenMP, where their back end runs",
                    counted(project.linked_later, "file")));
  }
}

}  // namespace

void describe_builtins(Document& document, const ProbeTables& probes, const Style& style, size_t most_rows) {
  for (const ProjectSummary& project : probes.projects) describe_project(document, project);

  Targets targets;
  Strings builtins;
  std::map<std::string, std::vector<const ProbeCell*>> cells;
  std::map<ProbeStatus, size_t> totals;
  for (const ProbeCell& cell : probes.cells) {
    add_once(targets, cell.target);
    if (cells[cell.builtin].empty()) builtins.push_back(cell.builtin);
    cells[cell.builtin].push_back(&cell);
    ++totals[cell.status];
  }
  if (builtins.empty()) return;
  std::vector<Strings> rows{{"__builtin_amdgcn_"}};
  append(rows[0], targets);
  Strings instructions;
  for (const std::string& builtin : builtins) {
    Strings& row = rows.emplace_back(targets.size() + 1, "-");
    row[0] = short_builtin_name(builtin);
    for (const ProbeCell* cell : cells[builtin]) {
      row[1 + (std::find(targets.begin(), targets.end(), cell->target) - targets.begin())] =
          std::string(name_of(cell->status)) + (cell->wave64 ? " (wave64)" : "");
    }
    if (std::string line = instruction_line(cells[builtin]); !line.empty())
      instructions.push_back(std::move(line));
  }
  Strings counts;
  for (const auto& [status, count] : totals) counts.push_back(fmt::format("{} {}", count, name_of(status)));
  document.lead("Builtins", join(counts), Tone::plain);

  add_table(document, std::move(rows), style.most(most_rows));
  if (instructions.size() <= style.most(most_table_rows)) document.items(instructions, SIZE_MAX - 1);

  describe_uses(document, probes.uses, style);
}

void describe_kernels(Document& document, const std::vector<KernelUsage>& kernels, const Style& style) {
  if (kernels.empty()) return;
  std::vector<Strings> rows{{"kernel", "target"}};
  append(rows[0], kernel_figure_names());
  const auto names = short_kernel_names(kernels);
  // The neediest first, if some are to be cut off.
  const size_t most_rows = style.most(2 * most_table_rows);
  std::vector<KernelUsage> in_order = kernels;
  std::stable_sort(in_order.begin(), in_order.end(), [&](const KernelUsage& a, const KernelUsage& b) {
    return kernels.size() > most_rows &&
           std::tie(a.scratch, a.spills, a.vgpr) > std::tie(b.scratch, b.spills, b.vgpr);
  });
  for (const KernelUsage& kernel : in_order) {
    Strings row{names.at(kernel.kernel), kernel.target};
    for (const KernelFigure& figure : kernel.figures()) row.push_back(std::to_string(figure.value));
    row.resize(rows[0].size(), "-");
    rows.push_back(row);
  }
  document.heading("Kernels");
  add_table(document, std::move(rows), most_rows);
}

Document lay_out(const ProbeResult& result, const Style& style) {
  Document document;
  describe_release(document, result.release);
  // The table is what `probe` was asked for, so all of it is shown.
  describe_builtins(document, result.probes, style, SIZE_MAX);
  describe_kernels(document, result.probes.kernels, style);
  describe_findings(document, result.verdict.findings, style);
  return concluded(document, result.verdict, result.notes, style);
}

}  // namespace rocroot
