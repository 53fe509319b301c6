// What a source's file name says about the package that it is, and which of its files are licences.
#pragma once

#include <optional>

#include "base/text.h"

namespace rocroot {

struct Package {
  enum class Kind { deb, rpm, wheel, artifact };

  Kind kind = Kind::deb;
  std::string name;
  std::string version;  // empty if the file's name has none
};

// Empty for a whole release, which holds many projects under their own licences.
std::optional<Package> package_named(std::string_view file_name);

bool is_licence_name(std::string_view file_name);

}  // namespace rocroot
