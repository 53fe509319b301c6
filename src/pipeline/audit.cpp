#include "audit/weigh.h"
#include "base/containers.h"
#include "pipeline/commands.h"
#include "pipeline/input.h"
#include "probe/probe.h"

namespace rocroot {
namespace {

constexpr const char* runs_nothing = "audit runs nothing; build and probe do";

Report audit_manifest(const Manifest& manifest, const AuditOptions& options,
                      const std::vector<Waiver>& given) {
  Analysis analysis(manifest);
  AuditResult result = run_audit(analysis, options);
  Report report{.command = "audit",
                .toolchain = manifest.toolchain,
                .targets = manifest.targets,
                .floors = analysis.survey().highest_floors(),
                .checks = std::move(result.checks),
                .findings = std::move(result.findings),
                .probes = manifest.probes,
                .kernels = manifest.kernels};
  for (const std::string& check : probe_checks(manifest.require))
    report.note_check({check, CheckState::skipped, runs_nothing});
  // A sysroot's own waivers may be for findings that only its build could make.
  apply_waivers(report.findings, manifest.waivers);
  if (!given.empty()) report.note_check({"stale-waiver"});
  if (given.empty() && !manifest.waivers.empty())
    report.note_check({"stale-waiver", CheckState::skipped, "a sysroot's waivers are judged by its build"});
  for (const Waiver& waiver : apply_waivers(report.findings, given))
    report.findings.push_back(stale_waiver(waiver));
  return report;
}

std::vector<Waiver> read_waivers(const fs::path& path) {
  if (path.empty()) return {};
  const Yaml file = parse_yaml(path, read_file(path, largest_yaml));
  return parse_waivers(file.is_map() && !file.find("check") ? file.at("waive") : file);
}

}  // namespace

Report run_audit_command(const AuditRequest& request, const RunOptions& options) {
  const Findings baseline = request.baseline.empty() ? Findings() : read_baseline(request.baseline);
  const std::vector<Waiver> waivers = read_waivers(request.waivers);
  Input input(request.input, options);
  const AuditOptions audit_options{.demands_targets = !request.targets.empty()};
  const auto add_profiles = [&](Requirements& require, const Strings& targets) {
    Inputs inputs;
    // A profile's probes are skipped, so it does not matter that they may have no target.
    const Strings probe_targets = targets.empty() ? Strings{"any"} : targets;
    for (const std::string& name : request.profiles)
      require.add(load_profile(name, {"", probe_targets, inputs}));
  };

  Report report;
  if (Recipe* recipe = input.recipe()) {
    if (!request.targets.empty()) {
      recipe->targets = request.targets;
      for (OutputSpec& output : recipe->outputs) output.targets = request.targets;
    }
    add_profiles(recipe->require, recipe->targets);
    append(recipe->waivers, waivers);
    input.run().cut_outputs();
    input.run().audit(audit_options);
    input.run().skip_probes(runs_nothing);
    report = input.run().finish("audit");
  } else {
    // Before the input is read, so that a mistyped name is refused at once.
    Requirements profiles;
    add_profiles(profiles, request.targets);
    Manifest manifest = input.manifest();
    if (!request.targets.empty()) manifest.targets = request.targets;
    manifest.require.add(profiles);
    report = audit_manifest(manifest, audit_options, waivers);
  }
  report.device_code = device_table(input.manifest().tree);
  if (!options.manifest.empty()) write_manifest(options.manifest, manifest_json(input.manifest()));
  if (const size_t known = drop_known(report.findings, baseline))
    report.notes.push_back(fmt::format("{} in the baseline not shown", counted(known, "finding")));
  report.conclude(options.strict);
  return report;
}

}  // namespace rocroot
