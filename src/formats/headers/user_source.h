// Reads what one of the user's files names. It need not compile, so no flags or build folder are asked for.
#pragma once

#include "model/user_binaries.h"

namespace rocroot {

// C, C++ and CMake files, bindings in other languages, and build scripts.
bool is_source_name(std::string_view name);
UserSource read_user_source(const std::string& path, std::string_view text);
// The libraries and symbols that an ELF file may look up with dlopen and dlsym.
UserSource read_strings_of_binary(const std::string& name, std::string_view bytes);

}  // namespace rocroot
