// Packs a tree as a wheel, which is a zip file, whose bytes depend on nothing but the tree.
#pragma once

#include "base/staging.h"
#include "model/tree/tree.h"

namespace rocroot {

// The tree has no links. `time` is every member's, in seconds since 1970.
void write_wheel(const Tree& tree, uint64_t time, Staging& staging, const File& out);

// Whether write_wheel() wrote this file, so that it may be replaced.
bool is_own_wheel(const fs::path& path);

}  // namespace rocroot
