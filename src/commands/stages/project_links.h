// For `bump`: whether a project that compiles against the new release also links to it.
#pragma once

#include "commands/options.h"
#include "model/finding.h"
#include "model/user_binaries.h"

namespace rocroot {

// A finding for each symbol and library that the project took from the old release and does not get from the
// new.
Findings find_link_errors(const ProjectRule& rule, const UserSources& sources, const Tree& old,
                          const Tree& fresh, const RunOptions& options);

}  // namespace rocroot
