// The files that a set of runs starts from, and how a command finds them.
#pragma once

#include <optional>

#include "model/recipe/requirements.h"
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

// A path as it is in its tree, since the work folder's name differs from run to run.
std::string shown_path(const Scene& scene, const std::string& path);

// The program of the tree that a command's first word names, by its path or by its name alone.
std::optional<TreePath> program_in_tree(const Tree& tree, const std::string& word);

// The environment of a user who has installed the release of --with.
Strings with_installed_rocm(const Scene& scene, Strings environment);
// Finds the rule's program, and gives it the input's libraries or modules if it is not the input's own.
Launch launch_of_command(const Scene& scene, const RunRule& rule, const Target& target,
                         const Strings& environment);

}  // namespace rocroot
