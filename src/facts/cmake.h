#pragma once

#include "facts/build_file.h"

namespace rocroot {

// A reference may start with this, when the file leaves the variable to the one that includes it.
constexpr std::string_view import_prefix_variable = "${_IMPORT_PREFIX}";

BuildFile read_cmake(std::string_view text);

}  // namespace rocroot
