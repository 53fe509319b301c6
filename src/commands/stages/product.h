// The stages of an output that has `add`: the user's own files, and the part of the release that they need.
#pragma once

#include "commands/stages/cut.h"
#include "formats/wheel/metadata.h"
#include "transform/outputs/sbom.h"
#include "transform/outputs/select.h"
#include "transform/workspace/workspace.h"

namespace rocroot {

class Product {
 public:
  // Reads the files that the output adds. `host` is the system that other libraries are copied from.
  Product(const Recipe& recipe, const OutputSpec& spec, fs::path host);

  // What the user's binaries need of the release, with the libraries that are copied from the host among it.
  Selection select(const Manifest& release);
  // Puts the user's files beside that selection, each where it will be shipped.
  void add_own_files(Workspace& workspace, Manifest& output) const;
  void relocate(Workspace& workspace, const Manifest& output) const;
  // The last stage. It completes what the output says of the product, and writes a wheel's tags and RECORD.
  void finish(Workspace& workspace, Output& output) const;
  const HostPackages& host_packages() const { return host_packages_; }

 private:
  void add_files(const AddRule& rule);
  void place_wheel_data();
  void copy_host_libraries(Manifest& release, const Tree& binaries);
  // Where the release's root is in the output.
  TreePath rocm_root() const;

  const OutputSpec& spec_;
  fs::path host_;
  // Without a release, the user's files are only slimmed.
  bool has_release_;
  Tree files_;
  std::optional<WheelName> wheel_;
  Strings sdk_wheels_;
  Strings copied_from_host_;  // as "libgomp.so.1 (/usr/lib/libgomp.so.1.0.0)"
  HostPackages host_packages_;
  Inputs host_files_;
  RuntimeNeeds needs_;  // the recipe's, and the libraries of ROCm that the user's binaries open by name
};

}  // namespace rocroot
