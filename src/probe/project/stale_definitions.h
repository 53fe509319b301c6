// A database holds the -D flags that the old ROCm's CMake targets gave the project. Once it is configured for
// the release, it gets only those that the release's targets give.
#pragma once

#include "probe/compile/errors.h"
#include "probe/project/flags.h"

namespace rocroot {

// Takes the others out of the commands that CMake wrote, and returns them. A macro that the project's own
// CMake files name stays.
Strings drop_stale_definitions(std::vector<CommandLine>& lines, const HostRocm& old_rocm,
                               CompileSession& session);

}  // namespace rocroot
