// Hands the breaking changes to the judge with all other findings, so that waivers and baselines apply to
// them.
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/judge/judge.h"

namespace rocroot {

enum class Failing {
  every_break,    // for `diff`
  recipe_breaks,  // for `bump`: those that break the recipe although every audit of its new outputs passes
};

// Marks the changes that are waived, or known to the baseline. A report lists changes by themselves, so the
// verdict has a finding only for those that fail a bump.
Verdict judge_changes(Differences& changes, const DiffScope& scope, Failing failing,
                      Examinations examinations, const Policy& policy);

}  // namespace rocroot
