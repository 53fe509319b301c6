// Runs a whole recipe up to the verdict. `build` then publishes the outputs, and `bump` only reports on them.
#pragma once

#include "commands/stages/examine.h"
#include "commands/stages/probing.h"
#include "commands/stages/running.h"

namespace rocroot {

struct RecipeTrial {
  Manifest whole;              // this and the outputs' manifests have the probes' results in them
  uint64_t release_bytes = 0;  // before the recipe left anything out
  Outputs outputs;
  ReleaseSummary release;
  RecipeProbes probes;
  RecipeRuns runs;
  // For the judge: of the audits, the probes and the runs.
  Examinations examinations;
  Policy policy;
};

// Cuts the outputs, audits them, runs the probes and starts the outputs. `folder` is for scratch files, on
// the staging's file system.
RecipeTrial try_recipe(const Recipe& recipe, const Prepared& prepared,
                       const std::vector<const OutputSpec*>& specs, Staging& staging, const fs::path& folder,
                       const RunOptions& options);

}  // namespace rocroot
