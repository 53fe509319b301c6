// The one place that decides how bad each finding is, the state of each check, and the exit status.
//
// The checks only say what they found and what they covered. The judge then applies, in this order:
//   1. use: a finding that counts by use is an error if it touches what is required;
//   2. blame: it is also an error if the release did not have it before the recipe ran;
//   3. waivers, which turn findings into notes;
//   4. the baseline, which hides the findings that it already lists;
//   5. --strict, which turns the remaining warnings into errors.
#pragma once

#include "model/recipe/waiver.h"
#include "model/verdict.h"

namespace rocroot {

// The results of the checks on one tree, or of one stage of a command.
struct Examination {
  CheckResults results;
  // The output that the tree is, if the recipe has several.
  std::string output;
  // What the same checks found before the recipe changed the tree, under the paths that the files have now.
  // Without it, nothing is blamed on the recipe.
  std::optional<Findings> before_recipe;
  // No output ships this whole tree, so a finding counts only if it is an error in what is required.
  bool counts_only_required = false;
};
using Examinations = std::vector<Examination>;

struct Policy {
  // One that matches nothing becomes a stale-waiver finding.
  std::vector<Waiver> waivers;
  // These apply too, but this run cannot tell whether they are stale, for the reason given.
  std::vector<Waiver> unjudged_waivers;
  std::string why_unjudged;
  Findings baseline;
  bool strict = false;
};

Verdict judge(const Examinations& examinations, const Policy& policy);

// Step 1 alone, for a caller that needs to know whether one finding is an error by use.
Severity severity_by_use(const Finding& finding);

// Whether step 2 could make an error of it. If not of any, `before_recipe` need not be worked out.
bool may_be_blamed_on_recipe(const Finding& finding);

}  // namespace rocroot
