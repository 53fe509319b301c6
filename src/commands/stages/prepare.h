// From a recipe to its whole tree: read the sources, normalize, leave out what is excluded, and run the
// steps.
#pragma once

#include "base/staging.h"
#include "commands/options.h"
#include "formats/manifest/manifest.h"

namespace rocroot {

struct Prepared {
  Manifest whole;
  Tree untouched;                  // normalized, before the recipe left anything out or ran a step
  size_t first_recipe_change = 0;  // the changes of `whole` from this index on were made to `untouched`
  Findings findings;
  Inputs inputs;  // the files that the steps read
};

// Loads a recipe and checks its steps.
Recipe open_recipe(const fs::path& path, const Variables& overrides);
void check_recipe_steps(Recipe& recipe);

// Every file of the result can be opened for as long as `staging` lives. `shipped` are the outputs that will
// be written, which lets the first read of a source keep their files.
Prepared prepare(const Recipe& recipe, Staging& staging, const FetchOptions& options,
                 const std::vector<const OutputSpec*>& shipped = {});

// The part of a tree that its clang needs. The smoke test runs drivers such as hipcc and links, so for those
// only the kernels and the GPU libraries go, which are most of a release.
Tree compiler_part_of(const Tree& tree, bool is_for_drivers = false);

}  // namespace rocroot
