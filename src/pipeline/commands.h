// What each command does, in terms of the layers below. Nothing here prints.
#pragma once

#include "pipeline/options.h"
#include "report/report.h"

namespace rocroot {

Report run_init(const std::string& source, const fs::path& recipe, const RunOptions& options);
Report run_fetch(const fs::path& recipe, const RunOptions& options);
Report run_build(const fs::path& recipe, const fs::path& folder, const Strings& outputs,
                 const RunOptions& options);
Report run_verify(const fs::path& sysroot);

struct AuditRequest {
  fs::path input;
  Strings profiles;
  Strings targets;
  fs::path baseline;
  fs::path waivers;
};
Report run_audit_command(const AuditRequest& request, const RunOptions& options);

struct ProbeRequest {
  fs::path input;
  std::string compiler;
  Strings targets;
  Strings builtins;
  std::vector<fs::path> scans;
  bool all = false;
  std::vector<KernelRule> kernels;  // their targets are filled in
};
Report run_probe(const ProbeRequest& request, const RunOptions& options);

struct DiffRequest {
  fs::path old;
  fs::path fresh;
  std::vector<fs::path> used_by;
  Strings targets;
  bool builtins = false;
};
Report run_diff(const DiffRequest& request, const RunOptions& options);

struct BumpRequest {
  fs::path recipe;
  std::string version;
  std::string url;
  std::string sha256;
  fs::path against;
  bool write = false;
};
Report run_bump(const BumpRequest& request, const RunOptions& options);

Report run_why(const fs::path& input, const std::string& path, const Strings& roots,
               const RunOptions& options);

// A built release's manifest is kept, so that a bump need not fetch it again.
Strings release_cache_key(const Recipe& recipe);
// The paths of a tree that a recipe ships or requires.
std::set<TreePath> paths_of_interest(const Recipe& recipe, const Manifest& manifest);

}  // namespace rocroot
