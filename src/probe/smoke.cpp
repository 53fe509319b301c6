#include "probe/smoke.h"

#include <gnu/libc-version.h>

#include "base/containers.h"
#include "base/parallel.h"
#include "base/yaml.h"
#include "probe/compile/errors.h"

namespace rocroot {
namespace {

constexpr std::string_view smoke_source = R"(#include <hip/hip_runtime.h>
__global__ void smoke(float* p) { p[threadIdx.x] = sinf(p[threadIdx.x]); }
int main() { smoke<<<1, 1>>>(nullptr); return hipDeviceSynchronize(); }
)";

// The newest GLIBC_2.N that the linker or the loader says it lacks, as "2.N". Empty if it names none.
std::string missing_glibc_version(std::string_view messages) {
  std::string newest;
  for (const std::string_view line : split(messages, '\n')) {
    const std::string_view rest = after(line, "GLIBC_");
    const std::string version(rest.substr(0, rest.find_first_not_of("0123456789.")));
    if (version_less(newest, version)) newest = version;
  }
  return version_less(gnu_get_libc_version(), newest) ? newest : "";
}

// GNU ld and lld word this differently. The C++ library's versions go with a newer system too.
bool lacks_only_newer_system_symbols(std::string_view messages) {
  for (const std::string_view line : split(messages, '\n')) {
    const bool is_undefined = has(line, "undefined reference") || has(line, "undefined symbol");
    if (is_undefined && !has(line, "@GLIBC") && !has(line, "@CXXABI") && !has(line, "@GCC")) return false;
  }
  return true;
}

class SmokeProbe {
 public:
  SmokeProbe(CompileSession& session, const std::string& driver, Finding blank)
      : session_(session), driver_(driver), blank_(std::move(blank)), folder_(session.scratch_path()) {
    make_folders(folder_);
    replace_file(folder_ / "smoke.hip", smoke_source);
  }

  // Clang searches the tree's headers after /usr/include, and Debian's hipcc names Debian's bitcode. Neither
  // would be there on a machine without ROCm, so in those cases the tree's own are put first.
  void look_past_host(const Target& target) {
    const TracedRun run =
        session_.run_traced(job_for(target), {"--cuda-device-only", "-E", "-o", "/dev/null"});
    if (const std::string needed = missing_glibc_version(run.process.err); !needed.empty()) {
      fail("{} does not start on this machine, whose glibc {} is older than the {} that it needs", driver_,
           gnu_get_libc_version(), needed);
    }
    const Strings own = release_flags();
    const bool searches_tree = contains(run.trace.folders, in_release("include"));
    if (searches_tree && rocm_file_from_host(run.trace, session_.compiler())) more_flags_ = own;
  }

  std::optional<Finding> compile(const Target& target) {
    const CompileJob job = job_for(target);
    const Strings action{"--cuda-device-only", "-S", "-o", "-"};
    const TracedRun run = session_.run_traced(job, action);
    const std::string& assembly = run.process.out;
    const std::string for_target = target.empty() ? "" : " for " + target.str();

    Finding finding = finding_on(job, action);
    if (const auto from_host = rocm_file_from_host(run.trace, session_.compiler())) {
      finding.message = fmt::format("with {}, {}", driver_, from_host->message);
      return finding;
    }
    finding.target = target;
    if (!run.process.ok()) {
      finding.message = driver_ + " cannot compile a kernel that includes hip_runtime.h" + for_target;
      finding.detail = session_.compiler().complaint(run.process);
    } else if (!has(before(after(assembly, ".amdgcn_target"), "\n"), target.processor())) {
      finding.message = driver_ + " ignores --offload-arch, and makes no code" + for_target;
    } else if (!has(assembly, "s_endpgm") || has(assembly, "__ocml_sin_f32@")) {
      finding.message = driver_ + " does not link the device math library" + for_target;
    } else {
      return std::nullopt;
    }
    return finding;
  }

  std::optional<Finding> link(const Target& target) {
    const std::string& runtime = embedded_yaml("compiling.yaml").at("hip-runtime").text();
    if (!fs::exists(session_.compiler().location().root / runtime)) return no_runtime_finding(runtime);

    CompileJob job = job_for(target);
    // Libraries are named before the source, so the linker must not drop one that is not needed yet.
    append(job.flags,
           Strings{"-L" + in_release("lib"), "-Wl,--trace,--verbose,--no-as-needed", "-lamdhip64"});
    const Strings action{"-o", "smoke"};
    const ProcessResult result = session_.run(job, action);

    Finding finding = finding_on(job, action);
    if (const auto library = rocm_library_from_host(result.out)) {
      finding.message =
          fmt::format("with {}, {} comes from the host, not from the release", driver_, *library);
      return finding;
    }
    if (result.ok()) return std::nullopt;

    const std::string floor = missing_glibc_version(result.err);
    if (!floor.empty() && lacks_only_newer_system_symbols(result.err)) return old_glibc_finding(floor);
    finding.message = driver_ + " compiles a HIP program, but cannot link it";
    finding.hint = "ship ld.lld, clang-offload-bundler, and libamdhip64.so with the libraries that it needs";
    finding.detail = session_.compiler().complaint(result);
    return finding;
  }

 private:
  CompileJob job_for(const Target& target) const {
    CompileJob job{folder_, {"-O2", "-fno-crash-diagnostics"}, "smoke.hip", in_release(driver_)};
    if (!target.empty()) job.flags.push_back("--offload-arch=" + target.str());
    append(job.flags, more_flags_);
    return job;
  }

  Finding finding_on(CompileJob job, const Strings& action) const {
    job.directory.clear();
    Finding finding = blank_;
    finding.command = fmt::format("cd \"$(mktemp -d)\" && {} >smoke.hip && {}",
                                  printing_command(std::string(smoke_source)), session_.command(job, action));
    return finding;
  }

  // A tree may be meant only for compiling.
  Finding no_runtime_finding(const std::string& runtime) const {
    Finding finding = blank_;
    finding.weight = Weight::warning;
    finding.kind = "not-linked";
    finding.message = "no program was linked, since the tree has no " + runtime;
    finding.hint = "ship it, or programs will be linked to the host's";
    return finding;
  }

  // Nothing is wrong with the tree, so this is only a warning.
  Finding old_glibc_finding(const std::string& floor) const {
    Finding finding = blank_;
    finding.weight = Weight::warning;
    finding.kind = "host-glibc";
    finding.message = fmt::format(
        "this machine's glibc {} is older than the {} that the release needs, so no "
        "program can be linked to it here",
        gnu_get_libc_version(), floor);
    finding.hint = "build and run on a system with glibc " + floor + " or later";
    return finding;
  }

  // With --trace the linker lists the files that it was given. With --verbose it also tells where it found
  // what those need: "found libhsa-runtime64.so.1 at /usr/lib/libhsa-runtime64.so.1".
  std::optional<std::string> rocm_library_from_host(std::string_view linker_trace) const {
    const Strings patterns = embedded_yaml("compiling.yaml").texts("rocm-libraries");
    for (const std::string& line : words(linker_trace, "\n")) {
      const fs::path file = folder_ / (line.starts_with("found ") ? after(line, " at ") : line);
      if (!any_wildcard_match(patterns, file.filename().native()) || !fs::exists(file)) continue;
      if (!path_below(fs::canonical(file), session_.compiler().location().root))
        return file.lexically_normal().native();
    }
    return std::nullopt;
  }

  CompileSession& session_;
  const std::string& driver_;
  Finding blank_;
  fs::path folder_;
  Strings more_flags_{fmt::format("--rocm-path={}", release_mark)};
};

}  // namespace

Findings probe_driver(CompileSession& session, const NameRule& rule, const Targets& targets) {
  const fs::path& root = session.compiler().location().root;
  if (root.empty()) fail("a smoke probe needs a ROCm tree, not just a compiler");
  const std::string* driver =
      first_where(rule.any_of, [&](const std::string& path) { return fs::exists(root / path); });
  const Finding absence{
      .check = Check::smoke,
      .path = driver ? *driver : rule.any_of[0],
      .message = "the tree has no " + join(rule.any_of, " or "),
      .hint = "ship the driver, HIP's headers and the bitcode; a wrap step can give it flags that it lacks",
      .where = rule.where};
  if (!driver) return {absence};

  const Targets probed = targets.empty() ? Targets{Target()} : targets;
  SmokeProbe probe(session, *driver, absence);
  probe.look_past_host(probed[0]);
  // The last result is the link's.
  std::vector<std::optional<Finding>> results(probed.size() + 1);
  parallel_for(results.size(), [&](size_t i) {
    results[i] = i < probed.size() ? probe.compile(probed[i]) : probe.link(probed[0]);
  });

  Findings findings;
  for (size_t i = 0; i < results.size(); ++i) {
    // A link that fails after a compile has failed tells nothing new.
    const bool is_follow_on = i == probed.size() && !findings.empty();
    const std::optional<Finding>& result = results[i];
    if (result && !is_follow_on) findings.push_back(*result);
  }
  return findings;
}

}  // namespace rocroot
