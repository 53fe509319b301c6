#include "audit/audit.h"

#include "base/containers.h"

namespace rocroot {

const std::vector<Check>& checks() {
  static const std::vector<Check> all{
      {{"link-dangling", "link-loop", "link-escape", "link-absolute"}, {}, check_links},
      {{"soname-link"}, {"elf"}, check_library_names},
      {{"duplicate-library"}, {"elf"}, check_duplicates},
      {{"needed-missing", "needed-unreachable"}, {"elf"}, check_needed},
      {{"dlopen-missing"}, {"elf"}, check_runtime_needs},
      {{"symbol-unresolved"}, {"elf", "symbols"}, check_symbols},
      {{"glibc-floor"}, {"elf", "symbols"}, check_floor},
      {{"elf-damaged", "exec-stack", "runpath-absolute"}, {"elf"}, check_elf_files},
      {{"path-leak", "reference-broken"}, {"text"}, check_build_files},
      {{"device-code"}, {"elf", "device"}, check_device_code},
      {{"required"}, {"elf"}, check_required},
  };
  return all;
}

bool depends_on_cause(std::string_view check) {
  return check.starts_with("needed-") ||
         contains(std::array{"link-dangling", "dlopen-missing", "symbol-unresolved", "reference-broken",
                             "device-code"},
                  check);
}

AuditResult run_audit(Analysis& analysis, const AuditOptions& options, bool (*wanted)(std::string_view)) {
  Audit audit{analysis, options};
  std::vector<CheckStatus> statuses;
  for (const Check& check : checks()) {
    if (wanted && !any_of(check.names, wanted)) continue;
    const std::string* lacking = first_where(
        check.facts, [&](const std::string& kind) { return !contains(analysis.manifest.gathered, kind); });
    std::string skipped = lacking ? fmt::format("the manifest holds no '{}' facts", *lacking) : "";
    if (!lacking && check.run == check_floor && analysis.manifest.require.glibc.empty())
      skipped = "no limit was stated";
    if (skipped.empty()) check.run(audit);
    // It has still looked for lost and damaged files.
    const bool has_targets =
        !analysis.manifest.targets.empty() || !analysis.manifest.toolchain.release_targets.empty();
    if (skipped.empty() && check.run == check_device_code && !has_targets) skipped = "no targets were listed";
    for (const std::string& name : check.names)
      statuses.push_back({name, skipped.empty() ? CheckState::passed : CheckState::skipped, skipped});
  }
  if (wanted) std::erase_if(audit.findings, [&](const Finding& finding) { return !wanted(finding.check); });
  return {std::move(audit.findings), std::move(statuses)};
}

}  // namespace rocroot
