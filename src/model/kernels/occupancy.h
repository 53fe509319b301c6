// Works out a kernel's occupancy, which a code object does not state, as clang's remark gives it.
#pragma once

#include <optional>

#include "model/gpu/target.h"

namespace rocroot {

// What a kernel asks of the GPU when it is launched.
struct LaunchNeeds {
  // From its descriptor. They may be more than it uses, since that is how a compiler caps the occupancy.
  uint32_t vgpr_steps = 0;
  bool wants_unit_pair = false;
  uint32_t sgpr = 0;
  uint32_t lds = 0;
  uint32_t wave_width = 0;
  uint32_t most_threads = 0;  // of a block
};

// A row of data/occupancy.yaml, which explains the fields.
struct GpuLimits {
  Strings processors;
  uint32_t waves = 0;
  uint32_t width = 0;
  uint32_t vgprs = 0;
  uint32_t granule = 0;
  uint32_t step = 0;
  uint32_t lds_bytes = 0;
  uint32_t simds = 0;
  std::vector<uint32_t> sgprs;
};

// Null for a GPU that is not listed.
const GpuLimits* limits_of_gpu(const Target& target);
// The waves for each SIMD. Empty if the needs make no sense.
std::optional<uint32_t> occupancy(const GpuLimits& gpu, const LaunchNeeds& needs);

}  // namespace rocroot
