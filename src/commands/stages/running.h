// The stage that starts a recipe's outputs on phantom GPUs, before they are published.
#pragma once

#include "analysis/judge/judge.h"
#include "commands/stages/cut.h"
#include "run/runs.h"

namespace rocroot {

struct RecipeRuns {
  Examinations examinations;
  RunTable table;
  Inputs inputs;  // the files outside the outputs that the runs read or looked for
};

// The runs start from copies of the outputs in `folder`, so nothing that they do can reach what is published.
RecipeRuns run_outputs(const Recipe& recipe, const Tree& release, const Outputs& outputs,
                       const fs::path& folder, const RunOptions& options);

// Writes all that a run on these GPUs can use. A wheel's files are put where pip puts them.
Installed install_for_runs(const Tree& tree, const Targets& targets, const fs::path& folder);

}  // namespace rocroot
