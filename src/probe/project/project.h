// Checks that the user's own project compiles against a release, from its compilation database.
#pragma once

#include "model/recipe/requirements.h"
#include "model/verdict.h"
#include "probe/compile/session.h"

namespace rocroot {

struct ProjectResults {
  ProjectSummary summary;
  CheckResults checks;
  // Only if the rule has records or limits.
  std::vector<KernelUsage> kernels;
  Inputs inputs;  // the database and its response files
};

// Throws if the database cannot be read.
ProjectResults check_project(CompileSession& session, const ProjectRule& rule);

// The assembly that the host's side of each wanted file compiles to. It is empty for a file that fails.
std::map<fs::path, std::string> host_assembly(CompileSession& session, const ProjectRule& rule,
                                              const std::function<bool(const fs::path&)>& is_wanted);

struct ProjectCodeObject {
  std::string source;  // from the rule's folder
  Target target;
  std::string bytes;  // a relocatable ELF file
};

// The same, but each HIP file is compiled in full. `take` gets the code objects one at a time, in the order
// of the files.
ProjectResults compile_project(CompileSession& session, const ProjectRule& rule,
                               const std::function<void(const ProjectCodeObject&)>& take);

}  // namespace rocroot
