#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/text.h"

namespace rocroot {

struct ProcessRequest {
  Strings argv;
  Strings environment;  // all of it, as NAME=VALUE
  std::string input;
  std::chrono::seconds timeout{60};
};

struct ProcessResult {
  int status = 0;
  int signal = 0;  // what killed it, if anything did
  bool timed_out = false;
  std::string out;
  std::string err;

  bool ok() const { return status == 0 && signal == 0; }
  // "exited with status 1", and the like.
  std::string ending() const;
};

// Throws only if the program cannot start. On a time-out its whole process group is killed.
ProcessResult run_process(const ProcessRequest& request);
Strings inherited_environment();
// The name itself if it holds a slash, else the first match on PATH.
std::optional<std::string> find_program(const std::string& name);

}  // namespace rocroot
