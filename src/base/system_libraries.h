// The shared libraries that a system has, be it this machine or an unpacked distribution.
#pragma once

#include <map>

#include "base/files.h"

namespace rocroot {

// For each name, the real file that the system's ld.so would find on x86-64: in the folders of its ld.so.conf, and
// then in the usual ones. Links never lead out of `root`.
std::map<std::string, fs::path> libraries_of_system(const fs::path& root);

}  // namespace rocroot
