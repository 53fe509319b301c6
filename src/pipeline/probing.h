#pragma once

#include "probe/probe.h"
#include "report/report.h"

namespace rocroot {

// The clang of a tree that lies in `root`. Throws if it has none.
CompilerLocation compiler_of_tree(const Tree& tree, const fs::path& root, bool is_temporary);
// A check that was asked for and could not be run makes the result an error.
void add_probe_results(Report& report, const ProbeResults& results);

}  // namespace rocroot
