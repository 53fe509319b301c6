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

  static void fields(auto& self, auto& field) {
    field("version", self.version);
    field("policy", self.policy);
    field("targets", self.targets);
  }
};

using CmakePackages = std::map<std::string, CmakePackage>;  // by the folder's path

struct ReleaseInterface {
  std::shared_ptr<const Api> api;  // null if the headers were not read
  CmakePackages packages;          // empty if the files were not read
};

struct Interfaces {
  ReleaseInterface old;
  ReleaseInterface fresh;
  // Either both sides have an `api` or neither has, and then this says why.
  std::string why_unread;
  bool hides_changes = false;  // files that differ could not be read
};

}  // namespace rocroot
