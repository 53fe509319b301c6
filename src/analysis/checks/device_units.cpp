// device-code-partial: whether a GPU that has some of a library's device code has all of it.
//
// The code comes in units, one for each source file, and the runtime loads a unit when one of its kernels is
// first launched. In a fat library it picks a code object from that unit's bundle. For a split library it
// opens the one kpack that fits the GPU most closely, and does not fall back on another: a small archive
// for gfx90a:xnack- hides a whole one for gfx90a.
#include "analysis/checks/functions.h"
#include "analysis/device_code.h"
#include "base/containers.h"
#include "model/gpu/target_files.h"

namespace rocroot {
namespace {

Finding partial_code(const TreePath& path, const Target& target, uint64_t present, uint64_t all) {
  return {.check = Check::device_code_partial,
          .path = path.str(),
          .message = fmt::format("{} has code for {} in only {} of its {} source files", shown(path), target,
                                 present, all),
          .hint =
              "a kernel from one of the others fails when it is launched on this GPU; "
              "waive this if the library keeps those kernels for other GPUs",
          .subject = "code",
          .target = target};
}

std::optional<Finding> gap_in_bundles(const TreePath& path, const std::vector<BundleGroup>& groups,
                                      const Target& target) {
  uint64_t all = 0;
  uint64_t present = 0;
  for (const BundleGroup& group : groups) {
    all += group.count;
    if (is_served(group.targets, target)) present += group.count;
  }
  if (present == 0 || present == all) return std::nullopt;
  return partial_code(path, target, present, all);
}

UnitsByTarget units_in_kpacks(const Tree& tree, const DeviceSupply& supply, const std::string& kernel_name) {
  UnitsByTarget merged;
  for (const TreePath& archive : supply.files) {
    const UnitsByTarget* held = lookup(facts_of(tree.at(archive)).kpack_units, kernel_name);
    if (!held) continue;
    for (const auto& [code, units] : *held) {
      if (contains(supply.row.targets, Target(code))) append(merged[code], units);
    }
  }
  for (auto& [code, units] : merged) sort_unique(units);
  return merged;
}

std::optional<Finding> gap_in_kpacks(const TreePath& path, const UnitsByTarget& units_by_code,
                                     const Target& target) {
  Targets codes;
  std::set<uint64_t> all_units;
  std::set<uint64_t> units_for_target;
  for (const auto& [code, units] : units_by_code) {
    codes.emplace_back(code);
    all_units.insert(units.begin(), units.end());
    if (code_runs_on(codes.back(), target)) units_for_target.insert(units.begin(), units.end());
  }
  for (const Target& picked : closest_codes(codes, target)) {
    const size_t present = units_by_code.at(picked).size();
    if (present == units_for_target.size()) continue;
    Finding finding = partial_code(path, target, present, units_for_target.size());
    finding.weight = Weight::by_use;
    finding.kind = "shadowed";
    finding.message =
        fmt::format("{} takes its code for {} from the kpack for {}, which has only {} of {} source files",
                    shown(path), target, printable(picked.str()), present, units_for_target.size());
    finding.hint =
        "the runtime does not fall back on the kpack that has the rest; leave this one out with "
        "source.exclude, or use a release that fixes it";
    return finding;
  }
  if (units_for_target.empty() || units_for_target.size() == all_units.size()) return std::nullopt;
  return partial_code(path, target, units_for_target.size(), all_units.size());
}

Findings gaps_in_units(const Manifest& manifest, const TreePath& path, const DeviceSupply& supply) {
  const FileFacts& facts = facts_of(manifest.tree.at(path));
  const bool is_split = supply.row.kind == DeviceKind::kpack;
  const UnitsByTarget units =
      is_split ? units_in_kpacks(manifest.tree, supply, facts.kpack_reference->kernel_name) : UnitsByTarget();
  Findings findings;
  for (const Target& target : targets_to_check(manifest)) {
    const auto gap =
        is_split ? gap_in_kpacks(path, units, target) : gap_in_bundles(path, facts.bundles, target);
    if (gap) findings.push_back(*gap);
  }
  return findings;
}

}  // namespace

CheckResults check_device_units(Analysis& analysis, const AuditOptions& options) {
  CheckResults results;
  Coverage coverage{.check = Check::device_code_partial, .if_none = "no library in the tree has GPU code"};
  for (const auto& [path, entry] : analysis.tree.notable()) {
    for (const DeviceSupply& supply : device_supplies(analysis.tree, path)) {
      if (supply.row.kind == DeviceKind::data || supply.optional || supply.row.targets.empty()) continue;
      ++coverage.examined;
      append(results.findings, gaps_in_units(analysis.manifest, path, supply));
    }
  }
  for (Finding& finding : results.findings) {
    if (finding.kind.empty() && analysis.is_own_binary(TreePath(finding.path)))
      finding.hint = "compile every source file with --offload-arch for this GPU";
    if (options.demands_targets && finding.weight) finding.weight = Weight::error;
    if (analysis.manifest.targets.empty()) finding.weight = Weight::warning;
  }
  if (coverage.examined > 0 && targets_to_check(analysis.manifest).empty()) coverage.left_out = no_targets;
  results.coverage = {coverage};
  return results;
}

}  // namespace rocroot
