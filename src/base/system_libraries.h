// The shared libraries that a system has, be it this machine or an unpacked distribution.
#pragma once

#include <map>

#include "base/files.h"
#include "base/text.h"

namespace rocroot {

// Resolves a path as it would be with `root` for /. Empty if it has a loop of links.
fs::path real_path_in_system(const fs::path& root, const fs::path& path, int links_left = 40);
// The folders that its ld.so searches for any program, in order.
Strings library_folders_of_system(const fs::path& root);

// For each name, the real file that the system's ld.so would find on x86-64: in the folders of its
// ld.so.conf, and then in the usual ones. Links never lead out of `root`.
std::map<std::string, fs::path> libraries_of_system(const fs::path& root);

}  // namespace rocroot
