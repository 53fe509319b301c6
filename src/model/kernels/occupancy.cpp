#include "model/kernels/occupancy.h"

#include "base/containers.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

std::vector<GpuLimits> read_gpu_limits() {
  std::vector<GpuLimits> table;
  for (const Yaml* row : embedded_yaml("occupancy.yaml").list()) {
    const Yaml& limits = row->at("limits");
    const auto number = [&](const char* key) { return static_cast<uint32_t>(limits.at(key).number()); };
    table.push_back({row->texts("processors"), number("waves"), number("width"), number("vgprs"),
                     number("granule"), number("step"), number("lds") << 10, number("simds")});
    for (const std::string& most : limits.texts("sgprs")) table.back().sgprs.push_back(std::stoul(most));
  }
  return table;
}

uint32_t divided_up(uint32_t amount, uint32_t unit) { return (amount + unit - 1) / unit; }

uint32_t waves_by_vgprs(const GpuLimits& gpu, const LaunchNeeds& needs) {
  // A wave that is twice as wide takes two registers for each one that it names.
  const uint32_t registers_each = needs.wave_width / gpu.width;
  const uint32_t granules = divided_up(needs.vgpr_steps * gpu.step, gpu.granule);
  return gpu.vgprs / registers_each / std::max(1U, granules * gpu.granule / registers_each);
}

uint32_t waves_by_sgprs(const GpuLimits& gpu, const LaunchNeeds& needs) {
  return gpu.waves - count_where(gpu.sgprs, [&](uint32_t most) { return needs.sgpr > most; });
}

// A block's waves all run on one compute unit, or on one pair, and share its LDS and one of its barriers. How
// many threads a block has is known only at the launch, so this is the better of the largest and the
// smallest.
uint32_t waves_by_blocks(const GpuLimits& gpu, const LaunchNeeds& needs) {
  constexpr uint32_t barriers_of_unit = 16;
  const uint32_t units = needs.wants_unit_pair && gpu.simds == 2 ? 2 : 1;
  const uint32_t simds = units * gpu.simds;
  const uint32_t slots = simds * gpu.waves;
  const uint32_t blocks_by_lds = units * gpu.lds_bytes / std::max(1U, needs.lds);
  if (blocks_by_lds == 0) return 1;

  const uint32_t most_waves = divided_up(needs.most_threads, needs.wave_width);
  const uint32_t large_blocks = std::min({blocks_by_lds, slots / most_waves, units * barriers_of_unit});
  const uint32_t small_blocks = std::min(blocks_by_lds, slots);
  if (large_blocks * most_waves >= small_blocks) return divided_up(large_blocks * most_waves, simds);
  // The small blocks grow for as long as they all still fit.
  return divided_up(small_blocks * std::min(slots / small_blocks, most_waves), simds);
}

}  // namespace

const GpuLimits* limits_of_gpu(const Target& target) {
  static const std::vector<GpuLimits> table = read_gpu_limits();
  return first_where(
      table, [&](const GpuLimits& row) { return any_wildcard_match(row.processors, target.processor()); });
}

std::optional<uint32_t> occupancy(const GpuLimits& gpu, const LaunchNeeds& needs) {
  constexpr uint32_t largest_block = 2048;
  const bool has_possible_width = needs.wave_width == gpu.width || needs.wave_width == 64;
  if (!has_possible_width || needs.most_threads == 0 || needs.most_threads > largest_block)
    return std::nullopt;
  return std::max(
      1U, std::min({waves_by_vgprs(gpu, needs), waves_by_sgprs(gpu, needs), waves_by_blocks(gpu, needs)}));
}

}  // namespace rocroot
