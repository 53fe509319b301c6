// The bundles shrink and close up at the start of .hip_fatbin, and the pointers to them are corrected.
// ElfDraft then cuts the rest of that section out of the file:
//
//   before   | bundle 1    | bundle 2    | bundle 3    |
//   after    | 1 | 2 | 3 |
#include "formats/slim/slim.h"

#include <tuple>

#include "base/containers.h"
#include "base/parallel.h"
#include "formats/slim/elf_draft.h"
#include "formats/slim/fat_library.h"
#include "formats/slim/slim_bundle.h"

namespace rocroot {
namespace {

struct PlacedBundle {
  uint64_t offset = 0;  // in .hip_fatbin
  Pieces bytes;
};

// Empty if no bundle gets smaller.
std::vector<PlacedBundle> close_up_bundles(const FatLibrary& library, const SlimChoice& choice) {
  std::vector<std::optional<Pieces>> slim(library.bundles.size());
  parallel_for(slim.size(), [&](size_t i) { slim[i] = slim_bundle(library.bundles[i], choice); });
  if (!any_of(slim, [](const auto& bundle) { return bundle.has_value(); })) return {};

  const uint64_t start = library.fatbin().sh_addr;
  std::vector<PlacedBundle> placed;
  uint64_t end = 0;
  for (size_t i = 0; i < slim.size(); ++i) {
    const Bundle& bundle = library.bundles[i];
    const uint64_t closed_up = round_up(start + end, bundle_alignment) - start;
    placed.push_back({i == 0 ? bundle.offset : std::min(bundle.offset, closed_up),
                      std::move(slim[i]).value_or(Pieces(bundle.bytes))});
    end = placed.back().offset + placed.back().bytes.size();
  }
  return placed;
}

// Code may reach a bundle in ways that cannot be seen here, and so cannot be corrected. The first bundle
// keeps its address. Each other one must be one of clang's own, to which only a wrapper refers.
void require_known_references(const FatLibrary& library) {
  std::vector<bool> is_registered(library.bundles.size());
  for (const BundlePointer& pointer : library.pointers) {
    const auto bundle = library.bundle_at(pointer.value);
    if (!bundle) fail("it has a pointer into the middle of a bundle");
    if (pointer.is_registered) {
      is_registered[*bundle] = true;
    } else if (*bundle > 0) {
      fail("it has a pointer to a bundle that is not for the HIP runtime");
    }
  }
  for (size_t i = 1; i < library.bundles.size(); ++i) {
    if (!is_registered[i])
      fail("it does not register its bundle at byte {} with the HIP runtime", library.bundles[i].offset);
  }
  for (const BundleSymbol& each : library.symbols) {
    if (!library.bundle_at(each.symbol.st_value)) fail("it has a symbol in the middle of a bundle");
  }
}

void require_nothing_else_in_fatbin(const FatLibrary& library) {
  const Section& fatbin = library.fatbin();
  const auto overlaps = [&](uint64_t offset, uint64_t size) {
    return size > 0 && offset < fatbin.sh_offset + fatbin.sh_size && offset + size > fatbin.sh_offset;
  };
  const size_t segments = count_where(library.layout.segments, [&](const SegmentHeader& each) {
    return overlaps(each.p_offset, each.p_filesz);
  });
  const size_t sections = count_where(library.layout.sections, [&](const Section& each) {
    return overlaps(each.sh_offset, each.size_in_file());
  });
  if (segments != 1 || sections != 1) fail("another segment or section overlaps its {}", fatbin_section);
}

void correct_references(const FatLibrary& library, const std::vector<PlacedBundle>& placed, ElfDraft& draft) {
  const auto bundle_that_was_at = [&](uint64_t address) {
    return &placed[library.bundle_at(address).value()];
  };
  const uint64_t start = library.fatbin().sh_addr;
  for (const BundlePointer& pointer : library.pointers) {
    for (const uint64_t offset : pointer.stored_at)
      draft.put(offset, bytes_of(start + bundle_that_was_at(pointer.value)->offset));
  }
  for (BundleSymbol each : library.symbols) {
    const PlacedBundle* bundle = bundle_that_was_at(each.symbol.st_value);
    each.symbol.st_value = start + bundle->offset;
    each.symbol.st_size = std::min(each.symbol.st_size, bundle->bytes.size());
    draft.put(each.stored_at, bytes_of(each.symbol));
  }
}

void replace_bundles(const FatLibrary& library, const std::vector<PlacedBundle>& placed, ElfDraft& draft) {
  require_nothing_else_in_fatbin(library);
  require_known_references(library);
  correct_references(library, placed, draft);
  Pieces section;
  // The runtime reads a page of a bundle before it knows the bundle's length.
  section.clear(0, std::min(placed.back().offset + bundle_alignment, library.fatbin().sh_size));
  for (const PlacedBundle& bundle : placed) section.put(bundle.offset, bundle.bytes);
  draft.shorten_section(library.fatbin_index, section);
}

}  // namespace

bool SlimChoice::operator<(const SlimChoice& other) const {
  return std::tie(targets, strips_host, strips_code_objects) <
         std::tie(other.targets, other.strips_host, other.strips_code_objects);
}

bool is_kept_by_slimming(const Target& code, const Targets& targets) {
  // That leaves the host's entry, SPIR-V, and any kind of code that is not known here.
  if (targets.empty() || !code.processor().starts_with("gfx")) return true;
  return any_of(targets, [&](const Target& target) { return code_is_relevant(code, target); });
}

std::optional<Pieces> slim_file(std::string_view original, const SlimChoice& choice) {
  const ElfLayout layout = read_elf_layout(original);
  std::optional<FatLibrary> library;
  std::vector<PlacedBundle> placed;
  if (is_fat(layout) && (choice.strips_code_objects || !choice.targets.empty()))
    placed = close_up_bundles(library.emplace(read_fat_library(layout)), choice);
  const bool strips = choice.strips_host && layout.has_debug_sections();
  if (placed.empty() && !strips) return std::nullopt;

  ElfDraft draft(layout);
  if (!placed.empty()) replace_bundles(*library, placed, draft);
  if (strips) draft.remove_debug_sections();
  return draft.finish();
}

}  // namespace rocroot
