// Finds the GPU code and data that each library draws on.
#pragma once

#include "analysis/analysis.h"
#include "analysis/tensile_data.h"
#include "model/gpu/device_row.h"

namespace rocroot {

// One of the places that a library takes GPU code or data from: its own bundles, its kpacks, or a folder.
struct DeviceSupply {
  DeviceRow row;
  std::string title;      // "code", "Tensile data"
  std::string sought;     // where it should be
  bool optional = false;  // the library works without it
  Strings only_for;       // wildcards of the GPUs that it is made for; empty for all
  TensileService tensile;
  std::vector<TreePath> files;
  std::vector<TreePath> links;  // on the way to them

  bool is_absent() const { return row.kind != DeviceKind::bundle && files.empty(); }
  bool is_meant_for(const Target& target) const {
    return only_for.empty() || any_wildcard_match(only_for, target.processor());
  }
};

// Empty for an entry that is no ELF file.
std::vector<DeviceSupply> device_supplies(const Tree& tree, const TreePath& path);
// Also lists the data in the tree whose library is not there.
std::vector<DeviceRow> device_table(const Tree& tree);
// Those that are listed, or else those that the release says it is built for.
const Targets& targets_to_check(const Manifest& manifest);

}  // namespace rocroot
