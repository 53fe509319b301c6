// Which headers, names, paths and libraries of a release are meant for its users, from data/interface.yaml.
#pragma once

#include <string_view>

#include "base/yaml.h"
#include "model/tree/tree.h"

namespace rocroot {

inline const Yaml& interface_data() { return embedded_yaml("interface.yaml"); }

// The folder that users put on their include path, with links resolved. Empty if the tree has none.
std::optional<TreePath> include_folder(const Tree& tree);
// A header or CMake file of a project that the release bundles, such as LLVM.
bool is_of_other_project(const TreePath& path);
// A program, a bitcode file or the like, which users find by its path.
bool is_public_path(const TreePath& path);
// A copy of another project's library, which the release bundles for its own use.
bool is_private_library(const TreePath& path);

// These take a header's name as an #include gives it.
bool has_header_ending(std::string_view header);
// Users may include it themselves.
bool is_public_header(std::string_view header);
// It belongs to a library of templates or of GPU code, whose declarations are not compared.
bool is_unread_header(std::string_view header);
// It holds only large arrays of numbers, and some macros.
bool is_table_header(std::string_view header);

// A name that a header needs for itself, such as one in a `detail` namespace.
bool is_private_name(std::string_view name);
// A symbol that the linker or compiler puts in a library, and that nothing imports.
bool is_tool_made(std::string_view symbol);
// The symbol of a name in namespace std, such as an instance of a standard template.
bool is_cxx_library_symbol(std::string_view symbol);
// A version number, an export attribute or the like, which no release promises to keep.
bool is_bookkeeping_macro(std::string_view name);
// A field or constant that only holds space for later releases.
bool is_reserved_name(std::string_view name);
// Such as X_LAST or X_COUNT.
bool has_name_of_end_marker(std::string_view name);

}  // namespace rocroot
