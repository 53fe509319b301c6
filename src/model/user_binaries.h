// The user's own programs, libraries and sources, as given to --used-by or an output's `used-by`.
#pragma once

#include <map>
#include <set>

#include "model/tree/tree.h"

namespace rocroot {

// The left side of `object.member`, `object->member` or `object[i].member`.
struct MemberAccess {
  std::string object;         // empty if it has no name, as a call's result has none
  bool is_plain_dot = false;  // the first form, so the member is one of the object's own type
  bool object_is_field = false;
};

// What a file's own declarations say of the names in it. They are guessed from its text.
struct OwnDeclarations {
  using NamesByName = std::map<std::string, std::set<std::string>>;
  // Stands for any type of the C++ library, whatever its template arguments.
  static constexpr const char* standard_type = "std";

  NamesByName types_of_variables;  // of arguments and fields too
  std::set<std::string> structs;   // those with no base class
  NamesByName aliases;             // a typedef, macro or derived class, with the names that it is made of
  std::map<std::string, std::vector<MemberAccess>> accesses_by_member;
  std::set<std::string> plain_names;  // the identifiers that it uses other than after `.` or `->`
};

// A C, C++, HIP or CMake file.
struct UserSource {
  std::string path;
  bool is_header = false;
  bool is_c = false;            // and not C++
  std::set<std::string> names;  // the identifiers in its code
  OwnDeclarations own;
  Strings includes;
  Strings quoted_includes;  // those of them that are written with quotes, as the user's own headers are
  // Of a CMake file, in lower case: all its words, and the packages that it asks for with a version.
  std::set<std::string> cmake_words;
  std::set<std::string> versioned_packages;
};

using UserSources = std::vector<UserSource>;

struct UserCode {
  Tree binaries;
  UserSources sources;

  bool empty() const { return binaries.empty() && sources.empty(); }
};

}  // namespace rocroot
