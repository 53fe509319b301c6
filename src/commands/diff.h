// `rocroot diff`: says what changed between two releases.
#pragma once

#include "commands/options.h"
#include "model/results/diff.h"

namespace rocroot {

struct DiffRequest {
  fs::path old;
  fs::path fresh;
  std::vector<fs::path> used_by;
  Targets targets;
  bool builtins = false;
  fs::path baseline;
  fs::path waivers;
  bool kernels = false;
};

DiffResult run_diff(const DiffRequest& request, const RunOptions& options);

}  // namespace rocroot
