// Lays several trees over each other.
#pragma once

#include <set>

#include "model/tree/tree.h"

namespace rocroot {

struct Layer {
  std::string name;  // for messages
  Tree tree;
  // Links that only stand for what another layer has at the same path, and give way to it.
  std::set<TreePath> stand_ins;
  // What the recipe leaves out. It is still in the tree, so that the links to it can be found.
  std::set<TreePath> excluded;
};

// Folders merge. Of equal files or links at one path the first is kept, and an excluded entry gives way.
// Throws on any other two entries at one path, and names both layers.
Layer overlay(const std::vector<Layer>& layers);

}  // namespace rocroot
