#include "probe/probe.h"

#include <set>

#include "base/containers.h"
#include "base/interrupt.h"
#include "probe/builtins/builtins.h"
#include "probe/figures.h"
#include "probe/kernels.h"
#include "probe/project/project.h"
#include "probe/scan/scan.h"
#include "probe/smoke.h"

namespace rocroot {
namespace {

class ProbeRun {
 public:
  ProbeRun(Compiler& compiler, bool updates_records)
      : compiler_(compiler), session_(compiler), updates_records_(updates_records) {}

  ProbeResults run(const Requirements& require, const Targets& targets) {
    if (!require.builtins.empty() || !require.scans.empty())
      run_check(Check::builtin, [&] { check_builtins(require); });
    for (const KernelRule& rule : require.kernels)
      run_check(Check::kernel_resources, [&] { check_kernels(rule); });
    for (const NameRule& rule : require.smoke) run_check(Check::smoke, [&] { check_driver(rule, targets); });
    for (const ProjectRule& rule : require.projects)
      run_check(Check::project, [&] { check_own_project(rule); });
    results_.inputs.merge(session_.inputs());
    return std::move(results_);
  }

 private:
  void run_check(Check check, const std::function<void()>& job) {
    try {
      job();
    } catch (const Error& error) {
      check_interrupt();
      cover({.check = check, .left_out = error.what(), .was_asked_for = true});
    }
  }

  void cover(Coverage coverage) { results_.checks.coverage.push_back(std::move(coverage)); }

  void check_builtins(const Requirements& require) {
    std::vector<BuiltinRule> rules = require.builtins;
    for (const ScanRule& rule : require.scans) append(rules, scan(rule));

    const auto table = probe_builtins(compiler_, rules);
    std::set<std::tuple<std::string, Target, ProbeStatus>> shown;
    for (size_t i = 0; i < rules.size(); ++i) {
      results_.checks.add(judge_builtin(rules[i], table[i]));
      for (const ProbeCell& cell : table[i]) {
        if (shown.emplace(cell.builtin, cell.target, cell.status).second)
          results_.tables.cells.push_back(cell);
      }
    }
  }

  std::vector<BuiltinRule> scan(const ScanRule& rule) {
    ScanResults scanned = scan_sources(session_, rule);
    append(results_.tables.uses, scanned.uses);
    append(results_.checks.findings, scanned.findings);
    Coverage coverage{.check = Check::builtin, .examined = 1};
    if (scanned.evaluated_nothing) {
      coverage.left_out =
          "no use of a builtin could be evaluated, since the sources could not be preprocessed";
      coverage.was_asked_for = true;
    }
    cover(coverage);
    return std::move(scanned.rules);
  }

  void check_kernels(const KernelRule& rule) {
    const KernelResults measured = measure_kernels(session_, rule);
    append(results_.checks.findings, measured.findings);
    const RecordsUpdate now{
        rule.records, compiler_.identity().stamp(), {rule.name}, rule.targets, measured.usage};
    check_figures(now, rule.limits, measured.findings.empty(), rule.where);
  }

  // Records are neither compared nor updated unless every source compiled.
  void check_figures(const RecordsUpdate& now, const KernelFigures& limits, bool is_complete,
                     const Where& rule) {
    prove_limits_can_fail(compiler_);
    append(results_.tables.kernels, now.kernels);
    append(results_.checks.findings, judge_limits(limits, now.kernels, rule));
    cover({.check = Check::kernel_resources,
           .examined = now.kernels.size(),
           .if_none = is_complete ? "the sources define no kernel" : "no source with a kernel compiles",
           .was_asked_for = is_complete});
    if (now.file.empty() || !is_complete) return;
    append(results_.checks.findings, judge_records(now, rule, updates_records_));
    if (updates_records_) results_.records.push_back(now);
  }

  void check_driver(const NameRule& rule, const Targets& targets) {
    append(results_.checks.findings, probe_driver(session_, rule, targets));
    cover({.check = Check::smoke, .examined = 1, .was_asked_for = true});
  }

  void check_own_project(const ProjectRule& rule) {
    ProjectResults project = check_project(session_, rule);
    results_.tables.projects.push_back(project.summary);
    results_.checks.add(project.checks);
    results_.inputs.merge(project.inputs);
    if (!rule.measures_kernels()) return;

    const bool is_complete = project.checks.findings.empty() && project.checks.coverage[0].left_out.empty();
    const RecordsUpdate now{.file = rule.records,
                            .compiler = compiler_.identity().stamp(),
                            .targets = project.summary.targets,
                            .kernels = project.kernels};
    run_check(Check::kernel_resources, [&] { check_figures(now, rule.limits, is_complete, rule.where); });
  }

  Compiler& compiler_;
  CompileSession session_;
  bool updates_records_;
  ProbeResults results_;
};

}  // namespace

std::vector<Check> probe_checks(const Requirements& require) {
  const bool measures_project =
      any_of(require.projects, [](const ProjectRule& rule) { return rule.measures_kernels(); });
  std::vector<Check> checks;
  if (!require.builtins.empty() || !require.scans.empty()) checks.push_back(Check::builtin);
  if (!require.kernels.empty() || measures_project) checks.push_back(Check::kernel_resources);
  if (!require.smoke.empty()) checks.push_back(Check::smoke);
  if (!require.projects.empty()) checks.push_back(Check::project);
  return checks;
}

ProbeResults run_probes(Compiler& compiler, const Requirements& require, const Targets& targets,
                        bool updates_records) {
  std::string clang;
  try {
    clang = compiler.identity().version;
  } catch (const Error& error) {
    check_interrupt();
    ProbeResults nothing;
    for (const Check check : probe_checks(require))
      nothing.checks.coverage.push_back({.check = check, .left_out = error.what(), .was_asked_for = true});
    return nothing;
  }
  ProbeResults results = ProbeRun(compiler, updates_records).run(require, targets);
  results.clang = clang;
  return results;
}

}  // namespace rocroot
