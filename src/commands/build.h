// `rocroot build`: makes a recipe's outputs, checks them, and publishes them if they pass.
#pragma once

#include "commands/options.h"
#include "model/results/build.h"

namespace rocroot {

// With no `output_names`, every output is built.
BuildResult build_recipe(const Recipe& recipe, const fs::path& folder, const Strings& output_names,
                         const RunOptions& options);
BuildResult run_build(const fs::path& recipe, const fs::path& folder, const Strings& output_names,
                      const RunOptions& options);

}  // namespace rocroot
