#pragma once

#include "audit/analysis.h"

namespace rocroot {

// What an output takes from the whole tree. Nothing is read or written to work this out.
struct Selection {
  Tree tree;
  Closure reasons;
  Requirements roots;  // what must load from the output
  Findings findings;
};

Selection select_output(Analysis& whole, const OutputSpec& spec);
bool is_licence(const TreePath& path);
// Adds the licence files of the libraries among the members.
void add_licences(const Tree& tree, Closure& closure);

}  // namespace rocroot
