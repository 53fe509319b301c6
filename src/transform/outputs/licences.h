// Pairs files with their licence files: by the package that they came from, and by data/licences.yaml.
#pragma once

#include "analysis/analysis.h"
#include "model/package.h"

namespace rocroot {

// The source that a file of the release came from. Null for any other file.
const ManifestSource* source_of(const Manifest& manifest, const Content& content);

class Licences {
 public:
  // The manifest must outlive this.
  explicit Licences(const Manifest& manifest);

  // Sorted. `path` is a file of the tree.
  std::vector<TreePath> of(const TreePath& path) const;

 private:
  struct LicenceFile {
    TreePath path;
    const Content* content = nullptr;
    Strings keys;             // of the folders on the way to it
    bool covers_all = false;  // it lies at the top of its source
    bool is_claimed = false;  // one of those folders is named for a binary of the tree
  };

  std::vector<TreePath> of_package(const Content& content, bool has_named_licence) const;
  std::vector<TreePath> of_component_folder(const TreePath& path) const;

  const Manifest& manifest_;
  std::vector<LicenceFile> files_;
};

// Adds the licence files of the members.
void add_licences(const Manifest& manifest, Closure& closure);
// Those that are not the user's own.
std::vector<TreePath> libraries_without_licence(const Manifest& manifest);

}  // namespace rocroot
