// Finds the ROCm installation that a compilation database was made with, so that the release can take its
// place. That installation need not exist on this machine.
#pragma once

#include <set>

#include "probe/compile/errors.h"
#include "probe/project/flags.h"

namespace rocroot {

class OldRocm {
 public:
  explicit OldRocm(const std::vector<CommandLine>& lines);

  // Whether the command's compiler came with it.
  bool owns_compiler(const CommandLine& line) const;
  // What stands in for a flag that takes a path. That is the flag itself if the path is not ROCm's.
  std::vector<Flag> redirect(const Flag& flag, const CommandLine& line) const;

  const HostRocm& places() const { return places_; }

 private:
  void add_root(const fs::path& root, const CommandLine& line);
  void add_root_above(const fs::path& path, const CommandLine& line);
  void examine(const fs::path& path, const CommandLine& line);
  std::optional<std::string> place_in_release(const std::string& path) const;

  HostRocm places_;
  // For each path of a flag, what the release has in place of the ROCm headers that it shows through links.
  std::map<fs::path, std::string> stand_ins_;
  std::set<fs::path> examined_;
};

}  // namespace rocroot
