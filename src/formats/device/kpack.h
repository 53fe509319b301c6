// A split library keeps its device code in .kpack archives, and only a reference to them in itself.
#pragma once

#include <map>
#include <string>

#include "base/text.h"
#include "model/facts/file_facts.h"

namespace rocroot {

constexpr std::string_view kpack_magic = "KPAK";
constexpr std::string_view kpack_reference_section = ".rocm_kpack_ref";

struct KpackObject {
  std::string kernel_name;  // the name that a split library goes by in its archives
  uint64_t unit = 0;
  Target target;
  std::string_view bytes;
  bool is_compressed = false;  // as one zstd frame
};

// These throw on damage.
KpackReference read_kpack_reference(std::string_view section);
std::vector<KpackObject> read_kpack_objects(std::string_view bytes);
// By kernel name.
std::map<std::string, UnitsByTarget> read_kpack_units(std::string_view bytes);

}  // namespace rocroot
