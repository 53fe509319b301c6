// The stage that holds a recipe's trees to `require.instructions`.
#pragma once

#include "analysis/judge/judge.h"
#include "commands/stages/cut.h"

namespace rocroot {

// `audit` runs nothing from its input, so it decodes only with this machine's LLVM.
enum class ReleaseLlvm { may_run, must_not_run };

// An output's rules are checked on that output. The recipe's own are checked on the whole tree, or on the
// outputs that add the file.
Examinations check_instructions(const Recipe& recipe, const Tree& whole, const Outputs& outputs,
                                ReleaseLlvm llvm);
// A profile's, for `audit`.
CheckResults check_instructions(const Requirements& require, const Tree& tree);

}  // namespace rocroot
