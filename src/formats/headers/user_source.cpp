// Scans a user's source as text. It need not compile, so no flags or build folder are asked for.
#include "formats/headers/user_source.h"

#include "base/containers.h"
#include "formats/headers/own_declarations.h"
#include "formats/headers/source_text.h"
#include "model/api/public_interface.h"
#include "model/source_kind.h"

namespace rocroot {
namespace {

bool is_cmake_name(std::string_view name) {
  return name.ends_with("CMakeLists.txt") || name.ends_with(".cmake");
}

void read_cmake_words(std::string_view text, UserSource& source) {
  Strings all;
  for (const std::string_view line : split(text, '\n'))
    append(all, words(lower(before(line, "#")), " \t\r()\";/"));
  source.cmake_words.insert(all.begin(), all.end());
  for (size_t i = 0; i + 2 < all.size(); ++i) {
    const bool finds_package = all[i] == "find_package" || all[i] == "find_dependency";
    if (finds_package && is_digit(all[i + 2][0])) source.versioned_packages.insert(all[i + 1]);
  }
}

}  // namespace

bool is_source_name(std::string_view name) {
  return source_kind(name) != SourceKind::other || is_cmake_name(name);
}

UserSource read_user_source(const std::string& path, std::string_view text) {
  UserSource source{.path = path, .is_header = has_header_ending(path), .is_c = path.ends_with(".c")};
  if (is_cmake_name(path)) {
    read_cmake_words(text, source);
    return source;
  }
  const Directives directives = read_directives(text);
  source.includes = directives.includes;
  source.quoted_includes = directives.quoted_includes;
  source.names = identifiers_in(text);
  source.own = read_own_declarations(text);
  return source;
}

}  // namespace rocroot
