// What a tree may leave to the machine it runs on, from data/host.yaml. The real host is never looked at.
#pragma once

#include <optional>
#include <string_view>

#include "base/text.h"

namespace rocroot {

bool is_host_library(std::string_view soname);
// For a host library that a minimal installation lacks, how to install it. Empty for any other.
std::string how_to_install(std::string_view soname);
// Whether every host has ld.so at this path.
bool is_host_interpreter(std::string_view path);
// Whether a process that has loaded these host libraries may define a symbol that is asked for with no
// version. A library that the policy does not describe may define anything.
bool host_may_define(const Strings& loaded, const std::string& symbol);

// The host libraries that the interpreter has loaded before it opens any module.
const Strings& libraries_loaded_by_python();

// The oldest release of a host library that has a symbol version.
struct HostFloor {
  std::string family;  // "GLIBC"
  std::string number;  // "2.34"
};
std::optional<HostFloor> floor_of_version(const std::string& version);
// The symbol version by which a file says that it has DT_RELR relocations.
constexpr const char* relr_version = "GLIBC_ABI_DT_RELR";

}  // namespace rocroot
