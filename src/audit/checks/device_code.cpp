#include "audit/device_code.h"

#include "audit/audit.h"
#include "base/containers.h"
#include "device/target.h"
#include "device/target_files.h"
#include "elf/names.h"

namespace rocroot {
namespace {

void check_supply(Audit& audit, const TreePath& path, const DeviceSupply& supply) {
  const Manifest& manifest = audit.analysis.manifest;
  // With none listed, the release is held to the targets that it claims.
  const bool is_listed = !manifest.targets.empty();
  const Strings& targets = is_listed ? manifest.targets : manifest.toolchain.release_targets;
  const std::string library = library_identity(soname_of(path, *elf_of(manifest.tree.at(path))));
  const Severity severity = supply.optional                 ? Severity::note
                            : audit.options.demands_targets ? Severity::error
                                                            : audit.by_use(path);
  const bool is_absent = supply.row.kind != "bundle" && supply.files.empty();
  const Finding absence{
      .check = "device-code",
      .severity = severity,
      .path = path.str(),
      .message = fmt::format("{} finds no {} at {}", shown(path), supply.title, printable(supply.sought)),
      .hint =
          supply.row.kind == "kpack"
              ? "`cp -r dir/*` loses the hidden .kpack folder, and moving the library breaks the way to it"
              : "ship that folder with the library; an output's closure takes it along",
      .subject = supply.title};
  if (is_absent && !is_listed) return audit.findings.push_back(absence);

  for (const std::string& target : supply.is_unknown ? Strings() : targets) {
    // A library may be one of a set, with one for each GPU.
    if (is_served(supply.row.targets, target) || names_only_other_targets(path.name(), {target})) continue;
    Finding finding = absence;
    finding.target = target;
    if (is_absent) {
      finding.message += " for " + target;
    } else {
      finding.message = fmt::format("{} has no {} for {}", shown(path), supply.title, target);
      finding.hint = supply.optional ? "it works without them, but tunes itself on first use"
                                     : "use a release that is built for this GPU, or drop the target";
    }
    if (!is_listed) finding.severity = std::max(severity, Severity::warning);
    if (is_declared_gap(library, target)) {
      finding.severity = Severity::warning;
      finding.kind = "declared";
      finding.hint = "TheRock does not build this library for this GPU; do not call it there";
    }
    audit.findings.push_back(std::move(finding));
  }
}

}  // namespace

void check_device_code(Audit& audit) {
  const Tree& tree = audit.analysis.tree;
  for (const auto& [path, entry] : tree.notable()) {
    const FileFacts& facts = facts_of(entry);
    if (is_kpack_file(path) && !facts.damage.empty()) {
      audit.findings.push_back({.check = "device-code",
                                .severity = entry.content->size == 0 ? audit.by_use(path) : Severity::error,
                                .path = path.str(),
                                .message = fmt::format("{} is damaged: {}", shown(path), facts.damage),
                                .hint = "take the file from the release again",
                                .kind = "damaged"});
    }
    for (const DeviceSupply& supply : facts.elf ? device_supplies(tree, path) : std::vector<DeviceSupply>())
      check_supply(audit, path, supply);
  }
}

}  // namespace rocroot
