#pragma once

#include "audit/analysis.h"

namespace rocroot {

// Code or data for GPUs, and the file or folder that it belongs to.
struct DeviceRow {
  std::string path;
  std::string kind;  // bundle, kpack or data
  Strings targets;

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("kind", self.kind);
    field("targets", self.targets);
  }
};

struct DeviceSupply {
  DeviceRow row;
  std::string title;   // "code", "Tensile data"
  std::string sought;  // where it should be
  bool optional = false;
  bool is_unknown = false;  // some of it was left out of the tree, so its targets are not known
  std::vector<TreePath> files;
  std::vector<TreePath> links;  // on the way to them
};

// The embedded code, kpacks and data that one ELF file draws on.
std::vector<DeviceSupply> device_supplies(const Tree& tree, const TreePath& path);
// Also the data in the tree whose library is not.
std::vector<DeviceRow> device_table(const Tree& tree);

}  // namespace rocroot
