// The table of which libraries have code and data for which GPUs.
#include <span>

#include "base/containers.h"
#include "base/json.h"
#include "model/kernels/kernel.h"
#include "report/sections.h"

namespace rocroot {
namespace {

Targets processors_in(const std::vector<DeviceRow>& device_code) {
  Targets processors;
  for (const DeviceRow& row : device_code) {
    for (const Target& code : row.targets) add_once(processors, Target(code.processor()));
  }
  std::sort(processors.begin(), processors.end(), gpu_order);
  return processors;
}

std::vector<Strings> rows_with_gpu_columns(const std::vector<DeviceRow>& device_code,
                                           const Targets& targets) {
  std::vector<Strings> rows{{"", ""}};
  append(rows[0], targets);
  for (const DeviceRow& row : device_code) {
    Strings& cells = rows.emplace_back(Strings{row.path, std::string(name_of(row.kind))});
    for (const Target& target : targets) cells.emplace_back(is_served(row.targets, target) ? "yes" : "no");
  }
  return rows;
}

// Names the GPUs that a row serves or those that it lacks, whichever are fewer.
std::string served_gpus(const DeviceRow& row, const Targets& targets, const Style& style) {
  Strings served;
  Strings lacking;
  for (const Target& target : targets) (is_served(row.targets, target) ? served : lacking).push_back(target);
  if (lacking.empty()) return "all";
  if (served.empty()) return "none";
  const size_t most = style.most(4);
  return served.size() < lacking.size() ? "only " + join_some(served, most)
                                        : "all but " + join_some(lacking, most);
}

size_t text_width(const std::vector<Strings>& rows) {
  size_t width = 2;
  for (size_t column = 0; column < rows[0].size(); ++column) {
    size_t widest = 0;
    for (const Strings& row : rows) widest = std::max(widest, row[column].size());
    width += widest + 2;
  }
  return width;
}

}  // namespace

void describe_device_code(Document& document, const std::vector<DeviceRow>& device_code, Targets targets,
                          const Style& style) {
  constexpr size_t widest_table = 100;
  constexpr size_t gpus_on_a_line = 10;
  if (targets.empty()) targets = processors_in(device_code);
  if (device_code.empty() || targets.empty()) return;
  // Rows with a gap first, so that they are not the ones cut off.
  std::vector<DeviceRow> in_order = device_code;
  std::stable_partition(in_order.begin(), in_order.end(), [&](const DeviceRow& row) {
    return !all_of(targets, [&](const Target& target) { return is_served(row.targets, target); });
  });

  document.heading("Device code");
  std::vector<Strings> rows = rows_with_gpu_columns(in_order, targets);
  if (text_width(rows) > widest_table) {
    for (size_t first = 0; first < targets.size(); first += gpus_on_a_line) {
      const auto some = std::span(targets).subspan(first, std::min(gpus_on_a_line, targets.size() - first));
      document.line(join_targets({some.begin(), some.end()}, " "));
    }
    rows = {{"", "", fmt::format("of these {}", counted(targets.size(), "GPU"))}};
    for (const DeviceRow& row : in_order)
      rows.push_back({row.path, std::string(name_of(row.kind)), served_gpus(row, targets, style)});
  }
  add_table(document, std::move(rows), style.most(most_table_rows / 2));
}

}  // namespace rocroot
