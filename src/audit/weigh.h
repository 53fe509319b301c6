// What becomes of findings after the checks: who caused them, and whether the user already knows.
#pragma once

#include "audit/audit.h"

namespace rocroot {

// The same for one fault in two releases, though a library's version or folder differs.
std::string finding_key(const Finding& finding);

// Makes errors of the warnings that the tree did not have before the recipe touched it.
void blame_recipe(Findings& findings, const std::function<Findings()>& findings_before);
// Waived findings become notes. Returns the waivers that matched nothing.
std::vector<Waiver> apply_waivers(Findings& findings, const std::vector<Waiver>& waivers);
Finding stale_waiver(const Waiver& waiver);
// Drops the findings that were there, and as bad, in an earlier report. Returns how many.
size_t drop_known(Findings& findings, const Findings& earlier);

}  // namespace rocroot
