// Chooses the entries of an output: its closure and includes, less its excludes and other GPUs' files.
#pragma once

#include "analysis/analysis.h"

namespace rocroot {

// What an output takes from the whole tree. Nothing is read or written to work this out.
struct Selection {
  Tree tree;
  Closure reasons;
  Requirements roots;  // what must load from the output
  Findings findings;
};

// `users` are the binaries that the spec's `used-by` and `add` name.
Selection select_output(Analysis& whole, const OutputSpec& spec, const Tree& users);

}  // namespace rocroot
