// Turns the symbol of a C++ name back into the name.
#pragma once

#include <string>

namespace rocroot {

// The name itself if it is not a C++ name.
std::string demangled(const std::string& symbol);
// "ns::scale<float>" for the symbol of "void ns::scale<float>(float*, int)".
std::string function_name(const std::string& symbol);

}  // namespace rocroot
