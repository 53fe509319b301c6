// What a release offers to a build, as far as its manifest does not show it: the declarations in its headers
// and the contents of its CMake packages. These facts cost much to read, and are stored in no manifest.
#pragma once

#include <memory>

#include "model/api/api.h"

namespace rocroot {

// Which versions a package's version file accepts, of those that are not newer than the package.
enum class VersionPolicy { unknown, any_older, same_major, same_minor, exact };
constexpr auto names_of(VersionPolicy /*tag*/) {
  return std::to_array<std::string_view>({"unknown", "any-older", "same-major", "same-minor", "exact"});
}

// What the CMake files of one folder define.
struct CmakePackage {
  std::string version;
  VersionPolicy policy = VersionPolicy::unknown;
  Strings targets;  // sorted
  Strings needs;    // the CMake and pkg-config packages without which it fails; sorted

  static void fields(auto& self, auto& field) {
    field("version", self.version);
    field("policy", self.policy);
    field("targets", self.targets);
    field("needs", self.needs);
  }
};

using CmakePackages = std::map<std::string, CmakePackage>;  // by the folder's path

struct ReleaseInterface {
  std::shared_ptr<const Api> api;  // null if the headers were not read
  CmakePackages packages;          // empty if the files were not read
};

// The headers of both releases as another kind of compile sees them: one for the GPU, or one with the opt-in
// macros that the user's code defines.
struct OtherReading {
  bool is_for_gpu = false;
  Strings macros;
  std::shared_ptr<const Api> old;
  std::shared_ptr<const Api> fresh;
};

struct Interfaces {
  ReleaseInterface old;
  ReleaseInterface fresh;
  std::vector<OtherReading> other_readings;
  // Either both sides have an `api` or neither has, and then this says why.
  std::string why_unread;
  bool are_headers_equal = false;
  bool hides_changes = false;  // files that differ could not be read
};

}  // namespace rocroot
