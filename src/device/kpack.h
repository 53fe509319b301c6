// A split library keeps its device code in .kpack archives, and only a reference to them in itself.
#pragma once

#include <map>
#include <string>

#include "base/text.h"

namespace rocroot {

struct KpackReference {
  std::string kernel_name;
  Strings search_paths;  // from the folder of the library's real file

  static void fields(auto& self, auto& field) {
    field("kernel_name", self.kernel_name);
    field("kpack_search_paths", self.search_paths);
  }
};

// The targets that an archive holds code for, by kernel name.
using KpackContents = std::map<std::string, Strings>;

constexpr std::string_view kpack_magic = "KPAK";
constexpr std::string_view kpack_reference_section = ".rocm_kpack_ref";
constexpr std::string_view kpack_target_placeholder = "@GFXARCH@";

// Both throw on damage.
KpackReference read_kpack_reference(std::string_view section);
KpackContents read_kpack(std::string_view bytes);

}  // namespace rocroot
