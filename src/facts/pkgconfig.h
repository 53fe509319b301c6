#pragma once

#include "facts/build_file.h"

namespace rocroot {

BuildFile read_pkgconfig(std::string_view text);

}  // namespace rocroot
