// The files in which AMD's kernel driver describes a machine's GPUs: read from this machine, and written for
// the phantom.
#pragma once

#include "base/files.h"
#include "model/gpu/target.h"

namespace rocroot {

// Writes the driver's part of /dev and /sys below `root`, for a machine with this one GPU. Returns the
// variables, as NAME=VALUE, that tell the phantom and the runtime the rest.
Strings write_phantom_gpu(const fs::path& root, const Target& target);

// The GPUs of this machine, as the runtime would take them. Throws if it has none.
Targets native_targets();

}  // namespace rocroot
