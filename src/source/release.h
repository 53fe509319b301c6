// From a release's sources to its one tree.
#pragma once

#include "model/manifest.h"
#include "source/layout/root.h"
#include "source/pinned_source.h"

namespace rocroot {

struct PlacedSource {
  PlacedTree placed;
  ManifestSource identity;
};

struct Release {
  Manifest manifest;
  std::set<TreePath> excluded;  // the entries of its tree that the recipe leaves out
};

// Reads one source, finds its root and moves that to `into`.
PlacedSource read_placed_source(const Source& source, const ReadOptions& options,
                                const Placement& placement = {});

// Calls `job` with each source's number, several at once. The largest local ones start first.
// A bad source does not stop the others, and the error names every one that is bad.
void for_each_source(const std::vector<Source>& sources, const std::function<void(size_t)>& job);

// The tree of an archive or a folder as a manifest. If it is an earlier output, the settings that it was
// built to are taken from the manifest in it, so that an audit of it agrees with its build.
Manifest describe_tree(Tree tree, bool has_hashes);

// The same for the tree that these sources make together.
Release describe_release(std::vector<PlacedSource> sources);

}  // namespace rocroot
