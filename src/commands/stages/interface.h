// Reads what two releases offer to a build: the declarations in their headers, and their CMake packages.
#pragma once

#include "model/api/release_interface.h"
#include "model/manifest.h"
#include "model/user_binaries.h"

namespace rocroot {

// `users` decides which opt-in macros the headers are also read with.
Interfaces read_interfaces(const Tree& old, const Tree& fresh, const UserCode& users);

// A manifest holds no bytes. If it lies at `path` in an output, its files get theirs from that output.
Manifest with_files_beside(Manifest manifest, const fs::path& path);
// Whether `old` has all the headers and CMake files that a comparison with `fresh` needs.
bool has_interface_for(const Tree& old, const Tree& fresh);

constexpr const char* how_to_keep_headers =
    "keep an output that has include/ and lib/cmake/, and give that folder in place of a manifest";

}  // namespace rocroot
