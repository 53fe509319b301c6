// `rocroot kernels`: lists the kernels of anything that is already built.
#pragma once

#include "commands/options.h"
#include "model/results/kernels.h"

namespace rocroot {

struct KernelsRequest {
  fs::path input;
  Targets targets;
  std::string uses;
};

KernelsResult run_kernels(const KernelsRequest& request, const RunOptions& options);

}  // namespace rocroot
