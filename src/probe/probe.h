// Runs all that a `require` block asks of a compiler.
#pragma once

#include "probe/compiler.h"
#include "probe/results.h"
#include "probe/scan.h"

namespace rocroot {

struct ProbeResults {
  std::string clang;
  std::vector<ProbeCell> cells;
  std::vector<KernelUsage> kernels;
  std::vector<BuiltinUse> uses;
  Findings findings;
  Strings checks;                              // that were run
  std::map<std::string, std::string> skipped;  // that were asked for and could not be, with the reason
  Strings headers;                             // that the kernels include
};

ProbeResults run_probes(Compiler& compiler, const Requirements& require, const Strings& targets,
                        bool writes_records);
// The checks that need a compiler, of those that the block asks for.
Strings probe_checks(const Requirements& require);

}  // namespace rocroot
