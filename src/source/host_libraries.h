// Finds, on this machine or in an unpacked system, the libraries that a product needs and nothing else
// supplies.
#pragma once

#include "model/facts/file_facts.h"
#include "model/package.h"

namespace rocroot {

struct HostCopy {
  fs::path path;  // of the real file
  Entry entry;
  std::optional<Package> package;  // if dpkg knows it
  Tree licences;
};

class HostLibraryFinder {
 public:
  // An empty root is this machine.
  explicit HostLibraryFinder(const fs::path& root);

  // The library that ld.so would give the file `user` there. Empty if there is none, or it must not be
  // copied.
  std::optional<HostCopy> find(const std::string& name, const Entry& user);
  // Each path that was tried, with or without success.
  const std::vector<fs::path>& tried() const { return tried_; }

 private:
  std::vector<fs::path> folders_for(const Entry& user) const;
  Tree licences_of(const std::string& name, const std::optional<Package>& package) const;

  fs::path root_;
  std::vector<fs::path> folders_;  // that are searched for any file
  std::vector<fs::path> tried_;
};

}  // namespace rocroot
