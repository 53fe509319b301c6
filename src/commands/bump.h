// `rocroot bump`: runs a recipe on another release.
#pragma once

#include "commands/options.h"
#include "model/results/command_result.h"

namespace rocroot {

struct BumpRequest {
  fs::path recipe;
  std::string version;
  Strings urls;    // one for each source
  Strings hashes;  // the same, if they are known
  fs::path against;
  bool write = false;
  bool kernels = false;
};

// A BumpResult, or only a note if the recipe already pins the latest release.
CommandResult run_bump(const BumpRequest& request, const RunOptions& options);

}  // namespace rocroot
