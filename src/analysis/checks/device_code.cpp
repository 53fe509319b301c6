// device-code: whether each library has code and data for each GPU.
#include "analysis/device_code.h"

#include "analysis/checks/functions.h"
#include "base/containers.h"
#include "model/facts/rocm_libraries.h"
#include "model/gpu/target.h"
#include "model/gpu/target_files.h"

namespace rocroot {
namespace {

// The finding for a library whose kpacks or data are not there at all.
Finding absent_supply(const TreePath& path, const DeviceSupply& supply) {
  Finding finding{
      .check = Check::device_code,
      .path = path.str(),
      .message = fmt::format("{} finds no {} at {}", shown(path), supply.title, printable(supply.sought)),
      .hint = "ship that folder with the library; an output's closure takes it along",
      .subject = supply.title};
  if (supply.row.kind == DeviceKind::kpack)
    finding.hint =
        "`cp -r dir/*` loses the hidden .kpack folder, and moving the library breaks the way to it";
  return finding;
}

Finding lacking_target(const Analysis& analysis, const TreePath& path, const DeviceSupply& supply,
                       const Target& target) {
  Finding finding = absent_supply(path, supply);
  finding.target = target;
  if (supply.is_absent()) {
    finding.message += " for " + target.str();
    return finding;
  }
  finding.message = fmt::format("{} has no {} for {}", shown(path), supply.title, target);
  finding.hint = analysis.is_own_binary(path)
                     ? "compile it with --offload-arch for this GPU, or drop the target"
                     : "use a release that is built for this GPU, or drop the target";
  if (const std::string* gap = lookup(supply.tensile.gaps, std::string(target.processor()))) {
    finding.message += ": " + *gap;
    finding.hint = "ship all of the release's files for this GPU; to ship fewer, use an output's `gemm`";
  }
  Strings served;
  for (const Target& code : supply.row.targets) add_once(served, code.str());
  std::sort(served.begin(), served.end(), version_less);
  if (!served.empty()) finding.hint = fmt::format("it serves {}; {}", printable(join(served)), finding.hint);
  return finding;
}

Findings gaps_in_supply(const Analysis& analysis, const AuditOptions& options, const TreePath& path,
                        const DeviceSupply& supply) {
  const Manifest& manifest = analysis.manifest;
  const bool has_listed_targets = !manifest.targets.empty();
  const std::string library = identity_of(path, *elf_of(manifest.tree.at(path)));
  Findings findings;
  if (supply.is_absent() && !has_listed_targets) {
    findings.push_back(absent_supply(path, supply));
  } else {
    for (const Target& target : targets_to_check(manifest)) {
      // A library may be one of a set, with one for each GPU.
      if (names_only_other_targets(path.name(), {target})) continue;
      if (!supply.is_meant_for(target) || is_served(supply.row.targets, target)) continue;
      Finding& finding = findings.emplace_back(lacking_target(analysis, path, supply, target));
      if (options.demands_targets) finding.weight = Weight::error;
      if (!has_listed_targets) finding.weight = Weight::warning;
      if (is_declared_gap(library, target)) {
        finding.weight = Weight::warning;
        finding.kind = "declared";
        finding.hint = "TheRock does not build this library for this GPU; do not call it there";
      }
    }
  }
  if (supply.optional) {
    for (Finding& finding : findings) {
      finding.weight = Weight::note;
      finding.hint = "it works without, but may be slower, most of all on first use";
    }
  }
  return findings;
}

Strings unread_indexes(const DeviceSupply& supply, const Targets& targets) {
  Strings indexes;
  for (const auto& [processor, index] : supply.tensile.unread_indexes) {
    const Target code(processor);
    if (any_of(targets, [&](const Target& target) { return code_is_relevant(code, target); }))
      indexes.push_back(shown(index));
  }
  return indexes;
}

}  // namespace

CheckResults check_device_code(Analysis& analysis, const AuditOptions& options) {
  CheckResults results;
  Coverage coverage{.check = Check::device_code,
                    .if_none = "no library in the tree has GPU code or data",
                    .was_asked_for = options.demands_targets};
  const Tree& tree = analysis.tree;
  Strings unread;
  for (const auto& [path, entry] : tree.notable()) {
    const FileFacts& facts = facts_of(entry);
    if (is_kpack_file(path) && !facts.damage.empty()) {
      results.findings.push_back({.check = Check::device_code,
                                  .weight = entry.content->size == 0 ? Weight::by_use : Weight::error,
                                  .path = path.str(),
                                  .message = fmt::format("{} is damaged: {}", shown(path), facts.damage),
                                  .hint = "take the file from the release again",
                                  .kind = "damaged"});
    }
    for (const DeviceSupply& supply : device_supplies(tree, path)) {
      ++coverage.examined;
      append(results.findings, gaps_in_supply(analysis, options, path, supply));
      append(unread, unread_indexes(supply, targets_to_check(analysis.manifest)));
    }
  }
  sort_unique(unread);
  if (!unread.empty())
    coverage.not_understood = "cannot tell which Tensile files are named by " + join_some(unread, 2);
  if (coverage.examined > 0 && targets_to_check(analysis.manifest).empty()) coverage.left_out = no_targets;
  results.coverage = {coverage};
  return results;
}

}  // namespace rocroot
