// `rocroot bundle`: a recipe that the user need not write.
#pragma once

#include "commands/options.h"
#include "model/results/build.h"

namespace rocroot {

struct BundleRequest {
  fs::path app;
  std::vector<fs::path> with;
  Targets targets;
  fs::path folder;
  Strings closure;
  Strings exclude;
  bool strip_debug = false;
  GemmChoice gemm;
  fs::path waivers;
};

BuildResult run_bundle(const BundleRequest& request, const RunOptions& options);

}  // namespace rocroot
