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
  std::set<std::string> plain_names;   // the identifiers that it uses other than after `.` or `->`
  std::set<std::string> names_in_std;  // those that it uses after `std::`
  bool uses_all_of_std = false;        // it has `using namespace std`
};

// A call of CMake's find_package().
struct PackageRequest {
  std::string name;
  std::string version;  // as written, such as "6.4", "6...<8" or "${ROCM_VERSION}"; it may be empty
  bool is_exact = false;
  int line = 0;
};

// A file of the user's that is read as text.
struct UserSource {
  enum class Kind {
    c,
    cxx,
    build_file,  // CMake, make, a shell script or the like
    bindings,    // in any other language
    binary,      // only the strings of a program or library that calls dlopen
  };
  // Words, each with the line on which it first stands.
  using Words = std::map<std::string, int, std::less<>>;

  std::string path;
  Kind kind = Kind::cxx;
  bool is_header = false;
  Words names;    // its identifiers
  Words strings;  // what may name a file, a library or a symbol to look up
  OwnDeclarations own;
  Strings includes;
  Strings quoted_includes;  // those of them that are written with quotes, as the user's own headers are

  Words cmake_words;  // in lower case
  std::vector<PackageRequest> package_requests;
  std::map<std::string, std::string> cmake_variables;

  bool is_c_or_cxx() const { return kind == Kind::c || kind == Kind::cxx; }
};

using UserSources = std::vector<UserSource>;

struct UserCode {
  Tree binaries;
  UserSources sources;

  bool empty() const { return binaries.empty() && sources.empty(); }
};

}  // namespace rocroot
