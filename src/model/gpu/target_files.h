// Files that serve particular GPUs, from data/device-data.yaml.
#pragma once

#include <vector>

#include "model/gpu/target.h"
#include "model/tree/glob.h"

namespace rocroot {

// Data that a library reads from beside itself, such as Tensile's.
struct DeviceData {
  std::string library;  // its identity
  std::string title;
  Strings folders;        // globs from the library's folder; the first that matches is the one
  bool optional = false;  // the library works without it
  bool is_tensile = false;
};

const std::vector<DeviceData>& device_data();
// Whether this is device code or data, and only for GPUs other than these.
bool serves_only_other_targets(const TreePath& path, const Targets& targets);
// The same, for a file already known to be device code or data.
bool names_only_other_targets(std::string_view name, const Targets& targets);
// If the library works without device code, the GPUs that it has some for. Otherwise empty.
Strings targets_of_optional_code(std::string_view library);
// The targets that the tree has a kpack or Tensile data for. All of them, if it has such files for none.
Targets targets_with_files(const Tree& tree, const Targets& targets);
// Whether TheRock leaves this library out for this target on purpose.
bool is_declared_gap(std::string_view library, const Target& target);

}  // namespace rocroot
