// Finds ROCm's root inside a source, and moves what it holds to where the recipe wants it.
//
// Unless `from` names the root, the first of these that fits gives it (the names are in data/packaging.yaml):
//
//   a TheRock artifact     each folder that artifact_manifest.txt lists, laid over each other
//   wheels                 each _rocm_sdk_* folder, laid over each other
//   a deb or an rpm        opt/rocm/core-N, opt/rocm-N, opt/rocm or usr (see library_folder.h)
//   /opt/rocm from 10.0    its core-N folder, if lib and the rest are links through /etc/alternatives
//   any other archive      a single top folder that holds lib, bin or the like
//
// What lies outside the root is left out. For a deb or an rpm, the user is told.
#pragma once

#include "source/layout/overlay.h"

namespace rocroot {

enum class Container { folder, archive, system_package };

struct Placement {
  std::optional<TreePath> from;
  TreePath into;
};

struct PlacedTree {
  Layer layer;
  // The one folder of the source that the tree is, if it is just that.
  std::optional<TreePath> root;
};

// The wheels of a virtual environment, as if they were at the top. Any other tree comes back as it is.
Tree with_wheels_at_top(const Tree& tree);

// `name` is the source's, for messages.
PlacedTree place_source(const Tree& as_packed, const std::string& name, Container container,
                        const Placement& placement = {});

}  // namespace rocroot
