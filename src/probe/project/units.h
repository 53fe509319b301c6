// Turns the commands of a compilation database into the compiles that check them against a release.
#pragma once

#include "model/recipe/requirements.h"
#include "probe/project/old_rocm.h"

namespace rocroot {

enum class Offload { none, hip, openmp };

// One source with one set of flags.
struct ProjectUnit {
  fs::path file;
  CompileJob job;  // with the release in place of the old ROCm, and with no GPU named
  Offload offload = Offload::none;
  // With -fgpu-rdc or OpenMP, the compile leaves bitcode, and the back end runs when the program is linked.
  bool links_device_code_later = false;
  bool has_host_pass = true;
  Targets targets;  // that get a device pass
};

struct ProjectUnits {
  std::vector<ProjectUnit> units;
  HostRocm old_rocm;
  // Counts of files.
  size_t excluded = 0;
  size_t in_other_languages = 0;
};

// A rule with no targets takes each command's own GPUs, and throws if a HIP command names none.
ProjectUnits plan_units(const std::vector<CommandLine>& lines, const OldRocm& old, const ProjectRule& rule);

std::vector<CommandLine> without_excluded(std::vector<CommandLine> lines, const ProjectRule& rule);

bool has_relocatable_device_code(const Strings& flags);

}  // namespace rocroot
