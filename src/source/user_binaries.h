// Reads the user's own programs, libraries and sources.
#pragma once

#include "model/recipe/recipe.h"
#include "model/user_binaries.h"

namespace rocroot {

// A file, all that a folder holds, or the files of a wheel, marked as the user's. Only a wheel's have hashes.
Tree read_user_files(const fs::path& path);
// A file as it is, even if it is a wheel.
Tree read_user_file(const fs::path& path);
// The programs and libraries among the files, with the links to them. Throws if one is damaged.
Tree binaries_among(const Tree& files);

// The binaries at these paths, each under its path from there. Throws if a path holds none.
Tree read_user_binaries(const std::vector<fs::path>& paths);
// Those that the output names under `used-by` and `add`.
Tree read_binaries_of(const OutputSpec& spec);
// The same as the first, but sources count too.
UserCode read_user_code(const std::vector<fs::path>& paths);

}  // namespace rocroot
