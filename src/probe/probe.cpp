#include "probe/probe.h"

#include <set>

#include "base/containers.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "probe/builtins.h"
#include "probe/kernels.h"
#include "probe/records.h"
#include "probe/smoke.h"

namespace rocroot {
namespace {

void check_builtins(Compiler& compiler, const Requirements& require, ProbeResults& results) {
  std::vector<BuiltinRule> rules = require.builtins;
  for (const ScanRule& rule : require.scans) {
    const SourceScan scan = scan_sources(rule.folder);
    append(rules, rules_from_scan(scan, rule.targets));
    append(results.uses, scan.uses);
  }
  const auto table = probe_builtins(compiler, rules);
  bool undecided = false;
  std::set<std::tuple<std::string, std::string, ProbeStatus>> shown;
  for (size_t i = 0; i < rules.size(); ++i) {
    append(results.findings, judge_builtin(rules[i], table[i], undecided));
    for (const ProbeCell& cell : table[i]) {
      if (shown.emplace(cell.builtin, cell.target, cell.status).second) results.cells.push_back(cell);
    }
  }
  if (undecided) results.skipped["builtin"] = "a required builtin could not be probed";
}

void check_kernels(Compiler& compiler, const Requirements& require, bool writes_records,
                   ProbeResults& results) {
  prove_gate_can_fail(compiler);
  for (const KernelRule& rule : require.kernels) {
    const KernelResults measured = measure_kernels(compiler, rule);
    append(results.kernels, measured.usage);
    append(results.headers, measured.headers);
    append(results.findings, measured.findings);
    append(results.findings, judge_limits(rule, measured.usage));
    if (rule.records.empty() || !measured.findings.empty()) continue;
    if (writes_records) update_records(rule, compiler.identity(), measured.usage);
    append(results.findings, judge_records(rule, compiler.identity(), measured.usage));
  }
}

}  // namespace

Strings probe_checks(const Requirements& require) {
  Strings checks;
  if (!require.builtins.empty() || !require.scans.empty()) checks.emplace_back("builtin");
  if (!require.kernels.empty()) checks.emplace_back("kernel-resources");
  if (!require.smoke.empty()) checks.emplace_back("smoke");
  return checks;
}

ProbeResults run_probes(Compiler& compiler, const Requirements& require, const Strings& targets,
                        bool writes_records) {
  ProbeResults results{.checks = probe_checks(require)};
  std::string broken;
  for (const std::string& check : results.checks) {
    try {
      if (!broken.empty()) fail("{}", broken);
      if (results.clang.empty()) results.clang = compiler.identity().version;
      if (check == "builtin") check_builtins(compiler, require, results);
      if (check == "kernel-resources") check_kernels(compiler, require, writes_records, results);
      for (const NameRule& rule : check == "smoke" ? require.smoke : std::vector<NameRule>()) {
        append(results.findings, probe_driver(compiler, rule, targets));
      }
    } catch (const Error& error) {
      // The other checks still run, so that one run tells all that can be told.
      check_interrupt();
      results.skipped[check] = error.what();
      if (results.clang.empty()) broken = error.what();
    }
  }
  return results;
}

}  // namespace rocroot
