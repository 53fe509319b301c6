// Runs a command on a machine that has one phantom GPU, and no other.
#pragma once

#include "model/gpu/target.h"
#include "run/trace.h"

namespace rocroot {

// The system whose C and C++ runtimes a run takes.
struct HostSystem {
  fs::path root;                              // empty for this machine
  std::map<std::string, fs::path> libraries;  // by the name that is asked for
};

// `more_libraries` are wildcards, beyond those of host.yaml. Throws if `root` has no ld.so.
HostSystem find_host_system(const fs::path& root, const Strings& more_libraries);

struct Launch {
  Strings command;
  Strings environment;  // all of it but what the phantom sets, as NAME=VALUE
  fs::path working_folder;
  Target target;
  std::chrono::seconds timeout{};
};

// The run gets a new folder in `scratch`, with an empty home. No process of it is left afterwards.
Trace run_on_phantom(const Launch& launch, const HostSystem& host, const fs::path& scratch);

// Ours, without the variables that would choose another GPU, another ROCm or a cache of the user's.
Strings environment_without_rocm();
// The program that makes the first calls.
fs::path first_calls_program();

}  // namespace rocroot
