// For `bump`: which of a project's compile errors the new release is to blame for, and why.
#pragma once

#include "commands/stages/trial.h"
#include "model/difference.h"

namespace rocroot {

// Puts the errors that the old release gives too in the trial's baseline, and counts them in a warning.
// Each error that is left gets the change that explains it, if one does.
//
// The old release is read and run only if there are errors. If that cannot be done, all of them stay.
void keep_new_project_errors(RecipeTrial& trial, const Recipe& old, const Differences& changes,
                             const RunOptions& options);

}  // namespace rocroot
