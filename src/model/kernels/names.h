// A kernel's name in the forms that a person reads it in, from the whole to the least that still names it.
#pragma once

#include "base/text.h"

namespace rocroot {

// These two leave out what changes from build to build though the kernel does not: namespaces that hold a
// library's version, and the hash that makes a static kernel's symbol unique.

// "void ns::scale<ns::half, 8u>(ns::half*, int)"
std::string kernel_signature(const std::string& symbol);
// "ns::scale<ns::half, 8u>"
std::string qualified_kernel_name(const std::string& symbol);

// "scale<half, 8>"
std::string plain_kernel_name(const std::string& symbol);
// "scale", and {"half", "8"}, of that.
std::string_view template_name(std::string_view plain_name);
Strings template_arguments(std::string_view plain_name);

// Cuts the middle out of a longer text, since names that start alike tend to differ at their ends.
std::string shortened(const std::string& text, size_t most);

}  // namespace rocroot
