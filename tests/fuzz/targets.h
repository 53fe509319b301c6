#pragma once

#include <string_view>

namespace rocroot {

// Feeds bytes to one of the parsers that we wrote. Refusing them is fine; anything else aborts.
void fuzz(std::string_view target, std::string_view bytes);

}  // namespace rocroot
