// The errors of a compile, read from what clang or GCC printed.
#pragma once

#include "model/probe_results.h"
#include "probe/compile/session.h"

namespace rocroot {

// Empty if the run succeeded, and else never. Each message is listed once for each place.
std::vector<CompileError> errors_of(const ProcessResult& result, const CompileJob& job, Compiler& compiler);

// Where the host keeps ROCm, besides the usual places.
struct HostRocm {
  Strings installations;    // that hold nothing else, such as /opt/rocm
  Strings shared_prefixes;  // that also hold other software, such as a conda environment
};

// An error for the first ROCm header or bitcode file that the compile took from outside the release. A
// compiler that is given alone has no other ROCm than the host's, so it gets none.
std::optional<CompileError> rocm_file_from_host(const CompileTrace& trace, Compiler& compiler,
                                                const HostRocm& host = {});
// Whether a name such as "hip/hip_fp16.h" or "rocblas.h" is one of ROCm's.
bool is_rocm_header_name(std::string_view name);
// The same for a package's name, such as "hip-lang" or "rocblas".
bool is_rocm_package_name(std::string_view name);
// Whether Spack, Nix or Guix gave this folder to one of ROCm's packages. Its name tells.
bool is_rocm_package_prefix(const fs::path& folder);

// A path below the current folder as relative to it, and any other as absolute.
std::string shown_path(const fs::path& path);
// What follows `folder` in `path`, which may be nothing. No value if the path lies elsewhere.
std::optional<std::string> path_below(const std::string& path, const std::string& folder);

}  // namespace rocroot
