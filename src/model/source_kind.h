// What a file's suffix says of its language. This is the one list of suffixes.
#pragma once

#include <string_view>

namespace rocroot {

// A fragment, such as a .inl file, is included like a header but is not meant to be read alone.
enum class SourceKind { other, c, cxx, hip, cuda, opencl, header, fragment };

SourceKind source_kind(std::string_view path);
// Whether compilers are given such a file, rather than reaching it through an #include.
bool is_compiled(SourceKind kind);

}  // namespace rocroot
