// Reads a run's trace for what went wrong, why, and how to mend it.
#pragma once

#include "model/finding.h"
#include "run/scene.h"

namespace rocroot {

struct Cause {
  std::string kind;
  std::string subject;  // the file that it is about
  std::string text;     // "it finds no lib/x"
  std::string hint;
  // It accounts for a failure of the runtime itself, so the phantom is not under suspicion.
  bool is_proof = false;
};

// Why the machine could not run it, whatever the input is like. Empty if nothing says so.
std::string host_obstacle(const Scene& scene, const Trace& trace);

// The likeliest cause of a failure. `control` is a run that passed, so what that missed too is no cause.
std::optional<Cause> cause_of_failure(const Scene& scene, const Target& target, const Trace& trace,
                                      const Trace* control);

// Each launch and code object that HIP refused, other than those that a library only tries.
std::vector<Cause> refusals_in(const Scene& scene, const Target& target, const Trace& trace);

// Each library, data file and compiler of ROCm that came from outside the input, though `command` may be one.
// Any other library that the input needs and took from this machine is of the kind "from-host".
std::vector<Cause> files_from_outside(const Scene& scene, const Trace& trace, const std::string& command);

}  // namespace rocroot
