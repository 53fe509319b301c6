// Runs the compiles that check a project. A pass is one compile of one unit: for the host, or for one GPU.
#pragma once

#include "probe/project/units.h"

namespace rocroot {

// What is wanted of each HIP pass for a GPU. Each kind includes those before it.
enum class PassGoal { errors, figures, code_object };

struct PassOutcome {
  bool uses_rocm = true;  // if not, the file was only preprocessed
  bool ran_back_end = false;
  std::vector<CompileError> errors;
  std::string command;  // repeats the errors
  std::vector<KernelUsage> kernels;
  std::string code_object_hash;  // under which the cache has it

  static void fields(auto& self, auto& field) {
    field("uses_rocm", self.uses_rocm);
    field("ran_back_end", self.ran_back_end);
    field("errors", self.errors);
    field("command", self.command);
    field("kernels", self.kernels);
    field("code_object_hash", self.code_object_hash);
  }
};

struct Pass {
  const ProjectUnit* unit = nullptr;
  Target target;   // none for the host
  CompileJob job;  // the unit's, for this side
  PassGoal goal = PassGoal::errors;

  // When the passes have been run, exactly one of these two is set.
  std::optional<PassOutcome> outcome;
  std::string why_not_run;
  bool was_cached = false;
  std::string code_object;  // only if that is the goal
};

CompileJob host_job(const ProjectUnit& unit);

// In the order of the units.
std::vector<Pass> run_passes(CompileSession& session, const ProjectUnits& project, PassGoal goal);

}  // namespace rocroot
