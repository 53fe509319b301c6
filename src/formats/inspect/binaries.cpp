#include "formats/inspect/binaries.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/device/bundle.h"
#include "formats/device/kpack.h"
#include "formats/elf/reader.h"
#include "model/gpu/target_files.h"

namespace rocroot {
namespace {

// A distribution's rocBLAS has its version in that folder's name, as in "/rocblas/4.4.1/library".
Strings data_folders_named_by(const ElfImage& image, std::string_view soname) {
  const ElfSection* constants = lookup(image.sections, ".rodata");
  const auto is_its_data = [&](const DeviceData& data) {
    return data.is_tensile && soname.starts_with(before(data.library, ".so"));
  };
  if (!constants || !any_of(device_data(), is_its_data)) return {};
  using namespace std::string_view_literals;
  constexpr std::string_view ending = "/library\0"sv;
  const std::string_view bytes = constants->bytes;
  Strings folders;
  for (size_t at = bytes.find(ending); at != std::string_view::npos; at = bytes.find(ending, at + 1)) {
    const size_t start = bytes.rfind('\0', at) + 1;
    const std::string_view folder = bytes.substr(start, at + ending.size() - 1 - start);
    if (printable(folder) == folder) folders.emplace_back(folder);
  }
  return folders;
}

// Each reaches over its padding, so that those of neighbours can be passed over as one.
std::vector<CodePlace> places_of_code(const Bundle& bundle, uint64_t section_offset) {
  std::vector<CodePlace> places;
  for (const BundleEntry& entry : bundle.entries) {
    if (bundle.compression || entry.size == 0) continue;
    const uint64_t offset = section_offset + bundle.offset + entry.offset;
    if (!places.empty() && offset > places.back().range.end())
      places.back().range.size = offset - places.back().range.offset;
    places.push_back({entry.target, {offset, entry.size}});
  }
  return places;
}

}  // namespace

namespace {

// A wheel cannot hold links, so TheRock puts a small program in the place of each link to a program (its
// exe_stub_gen.py). The first text among its constants is the link's target, and the rest are messages.
std::string target_of_launcher(const ElfImage& image) {
  constexpr size_t most_constant_bytes = 512;
  const ElfSection* constants = lookup(image.sections, ".rodata");
  if (!constants || constants->bytes.size() > most_constant_bytes ||
      !has(constants->bytes, "could not exec %s"))
    return "";
  for (const std::string_view text : split(constants->bytes, '\0')) {
    if (!text.empty() && printable(text) == text && !text.starts_with('/') && !has(text, " "))
      return std::string(text);
  }
  return "";
}

}  // namespace

void read_binary_facts(std::string_view elf, FileFacts& facts) {
  ElfImage image = parse_elf(elf);
  facts.elf = std::move(image.dynamic);
  facts.has_debug_sections = image.has_segments && any_of(image.sections, [](const auto& section) {
                               return is_debug_section_name(section.first);
                             });
  if (!facts.elf) return;
  if (facts.elf->is_program) facts.launches = target_of_launcher(image);
  facts.data_folders = data_folders_named_by(image, facts.elf->soname);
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
  for (const Bundle& bundle : bundles) append(facts.code_places, places_of_code(bundle, fatbin->offset));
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
