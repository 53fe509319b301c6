// The api check, which says how much of the headers was compared.
#pragma once

#include "analysis/diff/comparison.h"

namespace rocroot {

// The opt-in macros that the user's code defines, or whose functions it calls.
Strings opt_in_macros_of(const UserCode& users, const Api& old, const Api& fresh);

std::vector<NotCompared> find_not_compared(const Comparison& comparison, const Interfaces& interfaces);
CheckResults check_api_coverage(const Comparison& comparison, const Interfaces& interfaces,
                                const std::vector<NotCompared>& not_compared);

}  // namespace rocroot
