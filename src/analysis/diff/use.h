// What a user must use to be reached by a change. Any one of the members is enough.
#pragma once

#include "model/difference.h"
#include "model/tree/path.h"

namespace rocroot {

// Names in a user's source.
struct NameUse {
  Strings any_of;
  // If given, the name counts only beside one of these: its namespace, its struct, or what leads to the
  // struct.
  Strings context;
  std::string outermost_scope;  // which the source must name too, if it is given
  bool is_field = false;
  bool is_copied_by_bindings = true;  // and not only about what a C++ compiler accepts
  // The source must include this header of the old release, at any depth, if it is given.
  std::string declared_in;
  // A source that includes one of these headers of the new release is not reached.
  Strings still_declared_in;
};

// Symbols that a user's binary imports.
struct SymbolUse {
  Strings any_of;
  std::optional<TreePath> library;     // which the binary must load, if it is given
  std::optional<std::string> version;  // at which it must import them, if it is given
};

struct Use {
  // Only a user who is known to use it is reached. Otherwise anyone may be.
  bool is_private = false;
  bool is_only_listed = false;  // those whom it reaches are named, but it is not breaking
  // A recipe is reached if it ships or requires one of these paths of the old tree.
  std::vector<TreePath> paths;

  // A library that a binary names in NEEDED, or whose functions a source calls.
  std::optional<TreePath> linked;
  std::optional<TreePath> linked_by_sources;  // the same, for sources alone
  // Files that are loaded or opened when the user's code runs, even through another library.
  std::vector<TreePath> loaded;
  SymbolUse symbols;
  NameUse names;
  std::string include;          // a header, or a folder of headers, as an #include names it
  bool only_c_sources = false;  // `include` does not reach C++
  std::vector<Where> places;    // in the user's sources, if the finder itself has searched them
  std::string cmake_word;       // a package, a target or a program in a CMake file
};

// A change, before it is known whether it is breaking.
struct Candidate {
  Difference change;
  std::optional<Use> use;  // empty if it can break nobody
};

using Candidates = std::vector<Candidate>;

}  // namespace rocroot
