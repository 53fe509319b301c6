// Runs another program and collects what it prints.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "base/text.h"

namespace rocroot {

struct ProcessRequest {
  Strings argv;
  Strings environment;  // all of it, as NAME=VALUE
  std::string input;
  std::chrono::seconds timeout{60};
  std::string directory;  // to run in; empty for ours
  int last_signal = 0;    // it gets this one a moment before it is killed for being out of time
};

struct ProcessResult {
  int status = 0;
  int signal = 0;  // what killed it, if anything did
  bool timed_out = false;
  bool flooded = false;  // it was killed for writing more than 64 MiB to its standard output
  std::string out;
  std::string err;  // only the first 8 MiB

  bool ok() const { return status == 0 && signal == 0; }
  // "exited with status 1", and the like.
  std::string ending() const;
};

// Throws only if the program cannot start. It is killed, with all that it started, if it runs out of time
// or if this process dies. What it leaves running after a normal exit, such as a compiler cache's server,
// is left alone and not waited for.
ProcessResult run_process(const ProcessRequest& request);

// A program that stays running and answers one message after another, on a socket that is its standard
// input. What it prints is dropped.
class Helper {
 public:
  explicit Helper(const Strings& argv);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper();

  // Empty if it ended without an answer.
  std::optional<std::string> ask(std::string_view message) const;

 private:
  int socket_ = -1;
  int child_ = 0;
};
// The helper's side. It returns when no more is asked.
void answer_messages(const std::function<std::string(std::string_view)>& answer);

// Ours, without the variable that holds the mirrors' credentials.
Strings inherited_environment();
// The name itself if it holds a slash, else the first match on PATH.
std::optional<std::string> find_program(const std::string& name);

}  // namespace rocroot
