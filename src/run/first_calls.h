// The first calls of ROCm's libraries, from data/first-calls.yaml.
#pragma once

#include "base/yaml.h"
#include "run/scene.h"

namespace rocroot {

struct CalledLibrary {
  std::string identity;  // "librocblas.so"
  std::string title;     // "rocBLAS"
  std::string path;      // in its tree, for findings
  std::string file;      // what to give dlopen
  Strings needs;         // the identities of the libraries that it is linked to
  const Yaml* calls = nullptr;

  bool is_hip() const { return identity == "libamdhip64.so"; }
};
using CalledLibraries = std::vector<CalledLibrary>;

// The libraries of a tree that have first calls, in the order of the table.
CalledLibraries libraries_with_calls(const Installed& installed);
// Those, and with --with, the ones that the input's binaries are linked to.
CalledLibraries libraries_to_call(const Scene& scene);

// Its place in the table. Any other name comes last.
size_t place_of_title(const std::string& title);

// Starting the runtime takes most of the time, so a library shares a process with those that it needs.
// Each group ends with the library that needs the others.
std::vector<CalledLibraries> group_by_process(const CalledLibraries& libraries);

// False if the library is not built for this GPU on purpose, or kept only data that no call here uses.
bool can_be_called(const CalledLibrary& library, const Scene& scene, const Target& target);
// The first call that should have launched a kernel and did not. Empty if there is none.
std::string first_idle_call(const CalledLibrary& library, const TracePart& part, const Scene& scene,
                            const Target& target);
// Opens the last library first, so that it must find the others by itself, and then calls each in turn.
Strings first_calls_command(const CalledLibraries& group, const CalledLibrary* hip, const Scene& scene,
                            const Target& target);

}  // namespace rocroot
