// For `diff --kernels` and `bump --kernels`: what a new build, or a new compiler, did to the kernels.
#pragma once

#include "commands/stages/trial.h"
#include "model/kernels/changes.h"

namespace rocroot {

struct KernelComparison {
  KernelChanges changes;
  CheckResults results;
};

// The kernels that two trees hold. No targets means all.
KernelComparison compare_built_kernels(const Tree& old, const Tree& fresh, const Targets& targets);

// Throws unless the recipe names a project or kernels to compile.
void check_has_kernels_to_compile(const Recipe& recipe);
// Compiles those with the compiler of each release, and adds what it finds to the trial of the new one.
// `recipe` pins the old one.
KernelChanges compare_compiled_kernels(const Recipe& recipe, const Tree& old, RecipeTrial& trial,
                                       const RunOptions& options);

}  // namespace rocroot
