// The files that a set of runs starts from.
#pragma once

#include <optional>

#include "model/tree/tree.h"
#include "run/machine.h"

namespace rocroot {

// A tree that lies on the disk.
struct Installed {
  Tree tree;
  fs::path folder;  // absolute, with no link in it

  // Empty for a path outside the folder.
  std::optional<TreePath> path_in_tree(const fs::path& path) const {
    const fs::path relative = path.lexically_relative(folder);
    if (relative.empty() || *relative.begin() == ".." || relative.native().size() > TreePath::longest)
      return std::nullopt;
    return TreePath(relative.native());
  }
};

struct Scene {
  Installed input;
  std::optional<Installed> rocm;  // the release of --with
  // The release that the input was cut from, if it is at hand. A file that a run misses may be there.
  const Tree* release = nullptr;
  HostSystem host;
  Strings host_libraries;  // wildcards, beyond those of host.yaml
  fs::path scratch;
  std::chrono::seconds timeout{};

  std::vector<const Installed*> installed() const {
    return rocm ? std::vector{&input, &*rocm} : std::vector{&input};
  }
};

}  // namespace rocroot
