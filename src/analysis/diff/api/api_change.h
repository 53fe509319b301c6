// A change to one declaration, as the comparers of functions, records and names describe it. Which library it
// belongs to, and whom it reaches, is worked out afterwards in declarations.cpp.
#pragma once

#include "analysis/diff/api/type_match.h"
#include "analysis/diff/use.h"

namespace rocroot {

enum class Harm {
  none,
  if_named,      // only a source that is known to use the name stops compiling
  source,        // sources stop compiling
  other_layout,  // sources compile, but binaries disagree with the library about the bits
  other_value,   // sources compile, and a number means something else
  other_body,    // sources compile, and may mean something else
};

struct ApiChange {
  Difference change;  // its kind, name, header, owner and description
  Harm harm = Harm::none;
  // Binaries are reached through this symbol, or through all that lead to this type of the old release.
  std::string symbol;
  std::string type;
  // Of a field: its record's tag.
  std::string record;
  Strings operands;           // of an operator: the tags of its types, by which a source is known to use it
  Strings still_declared_in;  // of a name that moved to another header
};

using ApiChanges = std::vector<ApiChange>;

struct ApiSides {
  const ApiIndex& old;
  const ApiIndex& fresh;
  const TypeMatch& types;
};

Harm harm_of(Fit fit);
// Such as "is explicit now". Empty if `now` allows all that `was` did.
std::string new_restriction(const Declaration& was, const Declaration& now);

// Each name that a source can write: whether it is still declared, and whether it means the same.
ApiChanges compare_names(const ApiSides& sides);
// The inline code under each name.
ApiChanges compare_bodies(const ApiSides& sides);
// The size, fields and bases of each struct, union and enum.
ApiChanges compare_layouts(const ApiSides& sides);
// What a call that was written for `was` meets among the overloads of the new release.
std::optional<ApiChange> compare_function(const ApiSides& sides, const Declaration& was,
                                          const Declarations& overloads);

}  // namespace rocroot
