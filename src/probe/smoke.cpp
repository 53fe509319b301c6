#include "probe/smoke.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/parallel.h"
#include "probe/kernels.h"
#include "tree/layout.h"

namespace rocroot {
namespace {

constexpr std::string_view smoke_source = R"(#include <hip/hip_runtime.h>
__global__ void smoke(float* p) { p[threadIdx.x] = sinf(p[threadIdx.x]); })";

}  // namespace

Findings probe_driver(Compiler& compiler, const NameRule& rule, const Strings& targets) {
  const fs::path root = compiler.location().root;
  if (root.empty()) fail("a smoke probe needs a ROCm tree, not just a compiler");
  const std::string* driver =
      first_where(rule.any_of, [&](const std::string& path) { return fs::exists(root / path); });
  Finding failure{.check = "smoke",
                  .path = driver ? *driver : rule.any_of[0],
                  .message = "the tree has no " + join(rule.any_of, " or "),
                  .hint = "a wrap step can give the driver the flags that it lacks",
                  .where = rule.where};
  if (!driver) return {failure};

  const auto run = [&](const std::string& target, const char* action) {
    Strings flags = device_flags(target, false);
    append(flags, Strings{"--rocm-path=" + root.native(), action, "-o", "-", "-"});
    ProcessResult result = compiler.run_program(root / *driver, flags, std::string(smoke_source));
    if (result.timed_out) fail("{} did not finish in time; --timeout allows it more", *driver);
    return std::pair(std::move(result),
                     Compiler::piped(std::string(smoke_source), compiler.command(root / *driver, flags)));
  };
  const Strings probed = targets.empty() ? Strings{""} : targets;
  Findings findings(probed.size() + 1, failure);
  parallel_for(findings.size(), [&](size_t i) {
    Finding& finding = findings[i];
    const bool checks_headers = i == probed.size();
    const auto [result, command] = run(checks_headers ? probed[0] : probed[i], checks_headers ? "-E" : "-S");
    finding.command = command;
    finding.message.clear();
    if (checks_headers) {
      const std::string& header = layout_data().at("hip-header").text();
      for (const std::string& file : included_files(result.out)) {
        if (!file.ends_with(header) || fs::canonical(file).native().starts_with(root.native() + "/"))
          continue;
        finding.message = fmt::format("{} takes {} from outside the tree", *driver, file);
      }
      return;
    }
    finding.target = probed[i];
    const std::string where = probed[i].empty() ? "" : " for " + probed[i];
    if (!result.ok()) {
      finding.message =
          fmt::format("{} cannot compile a kernel that includes hip_runtime.h{}", *driver, where);
      finding.detail = compiler.complaint(result);
    } else if (!has(result.out, "s_endpgm") || has(result.out, "__ocml_sin_f32@")) {
      finding.message = fmt::format("{} does not link the device math library{}", *driver, where);
    }
  });
  std::erase_if(findings, [](const Finding& finding) { return finding.message.empty(); });
  return findings;
}

}  // namespace rocroot
