// `rocroot run`: starts an input on phantom GPUs.
#pragma once

#include "commands/options.h"
#include "model/results/run.h"

namespace rocroot {

struct RunRequest {
  fs::path input;
  std::vector<fs::path> releases;  // the parts of the ROCm that the input's user has installed
  Targets targets;                 // none stands for those that the input was built to
  Strings command;                 // none stands for the first calls of each library
};

RunResult run_on_phantom_gpus(const RunRequest& request, const RunOptions& options);

}  // namespace rocroot
