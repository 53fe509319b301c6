// Finds what a header holds back until its user defines a macro, such as HIPBLAS_V2.
#pragma once

#include <map>

#include "base/text.h"

namespace rocroot {

// Each macro that must be defined for some of the text to be compiled, with the names that stand before a
// parenthesis in that text. Those include the functions that it declares.
std::map<std::string, Strings> text_behind_macros(std::string_view text);

}  // namespace rocroot
