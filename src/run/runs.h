// Makes the runs that a list of rules asks for, each on each of its GPUs, and says what they showed.
#pragma once

#include "model/recipe/recipe.h"
#include "model/results/run.h"
#include "run/scene.h"

namespace rocroot {

struct RunResults {
  CheckResults checks;
  RunTable table;
  // Every file outside the input that a run read or looked for, with its fingerprint.
  Inputs inputs;
};

// `environment` is that of the commands, before the input's folders are added to its paths.
RunResults make_runs(const Scene& scene, const std::vector<RunRule>& rules, const Strings& environment);

}  // namespace rocroot
