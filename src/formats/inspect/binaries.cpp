#include "formats/inspect/binaries.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/device/bundle.h"
#include "formats/device/kpack.h"
#include "formats/elf/reader.h"

namespace rocroot {

void read_binary_facts(std::string_view elf, FileFacts& facts) {
  ElfImage image = parse_elf(elf);
  facts.elf = std::move(image.dynamic);
  facts.has_debug_sections = image.has_segments && any_of(image.sections, [](const auto& section) {
                               return is_debug_section_name(section.first);
                             });
  if (!facts.elf) return;
  if (const ElfSection* reference = lookup(image.sections, kpack_reference_section)) {
    facts.kpack_reference = read_kpack_reference(reference->bytes);
    return;
  }
  const ElfSection* fatbin = lookup(image.sections, fatbin_section);
  if (!fatbin) return;
  const std::vector<Bundle> bundles = read_bundles(fatbin->bytes);
  if (bundles.empty()) {
    fail("its {} is blank, and it has no {} to say where the device code went", fatbin_section,
         kpack_reference_section);
  }
  for (const Bundle& bundle : bundles) {
    if (bundle.compression) continue;
    for (const BundleEntry& entry : bundle.entries) {
      if (entry.size > 0)
        facts.code_places.push_back(
            {entry.target, {fatbin->offset + bundle.offset + entry.offset, entry.size}});
    }
  }
  facts.bundles = group_bundles(bundles);
  for (const BundleGroup& group : facts.bundles) append(facts.device_targets, group.targets);
  sort_unique(facts.device_targets);
}

void read_kpack_facts(std::string_view kpack, FileFacts& facts) {
  facts.kpack_units = read_kpack_units(kpack);
  for (const auto& [kernel_name, by_target] : facts.kpack_units) {
    Targets& targets = facts.kpack[kernel_name];
    for (const auto& [target, units] : by_target) targets.emplace_back(target);
  }
}

}  // namespace rocroot
