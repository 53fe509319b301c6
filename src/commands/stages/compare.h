// What `diff` and `bump` share: whom a comparison of two releases is for, and the comparison.
#pragma once

#include "analysis/diff/diff.h"
#include "model/recipe/recipe.h"

namespace rocroot {

// `recipe` may be null. `used_by` and `targets`, where they are not empty, take the place of the recipe's.
DiffScope scope_of(const Recipe* recipe, const Manifest& old, const Manifest& fresh,
                   const std::vector<fs::path>& used_by = {}, const Targets& targets = {});

// Reads the headers and packages of both, and compares everything.
Diff compare_releases(const Manifest& old, const Manifest& fresh, const DiffScope& scope);

}  // namespace rocroot
