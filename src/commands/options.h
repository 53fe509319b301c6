// The options that several commands share.
#pragma once

#include <chrono>

#include "model/recipe/recipe.h"

namespace rocroot {

struct RunOptions {
  Variables set;
  FetchOptions fetch;
  fs::path manifest;  // where to write it as well
  fs::path host;      // the system whose C and C++ runtimes a run takes; empty for this machine
  bool strict = false;
  bool update_records = false;
  std::chrono::seconds timeout{120};  // for one run of a compiler, or on a phantom GPU
};

}  // namespace rocroot
