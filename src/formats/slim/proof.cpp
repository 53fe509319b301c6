// Both files are read afresh, and nothing is taken from the code that made the edit. What is loaded of the
// edited file is found as ld.so finds it, through its segments and its dynamic table.
//
//  1. Each loaded section has its bytes at its address, with the permissions that it needs. One of ld.so's
//     tables is where its tag says, and a note is in a segment of notes.
//  2. The other tags, and the segments that only describe memory, are as they were.
//  3. After slimming, each pointer to a bundle leads to the bundle that it led to. That has every entry that
//     is to be kept, and no entry that it did not have. A stripped code object is proved as any file is.
#include "formats/slim/proof.h"

#include "base/containers.h"
#include "base/parallel.h"
#include "formats/slim/fat_library.h"

namespace rocroot {
namespace {

namespace ELF = llvm::ELF;

// The parts of the original file that an edit is meant to change: for each start, the end.
using ChangedRanges = std::map<uint64_t, uint64_t>;

bool is_tag_of_movable_table(int64_t tag) {
  return contains(name_table_tags, tag) || tag == ELF::DT_RELA || tag == ELF::DT_JMPREL;
}

class MemoryProof {
 public:
  MemoryProof(const ElfLayout& original, const ElfLayout& edited, ChangedRanges changed)
      : original_(original), edited_(edited), changed_(std::move(changed)) {}

  void prove_loaded() const {
    prove_header();
    prove_tags();
    for (const SegmentHeader& segment : original_.segments) prove_segment(segment);
    for (const Section& section : original_.sections) {
      if (section.is_loaded() && section.size_in_file() > 0 && !is_loaded_alike(section))
        fail("{} would differ in memory", printable(section.name));
    }
  }

  // The sections that debuggers, and the loader of code objects, find by name.
  void prove_sections(bool is_stripped) const {
    auto now = edited_.sections.begin();
    for (const Section& was : original_.sections) {
      if (is_stripped && original_.is_debug(was)) continue;
      const bool is_there = now != edited_.sections.end() && now->name == was.name &&
                            now->sh_type == was.sh_type && now->sh_flags == was.sh_flags &&
                            name_of_section(edited_, now->sh_link) == name_of_section(original_, was.sh_link);
      if (!is_there || !has_its_content(was, *now)) fail("the section {} would differ", printable(was.name));
      ++now;
    }
    if (now != edited_.sections.end()) fail("the section {} would be left", printable(now->name));
  }

 private:
  static std::string_view name_of_section(const ElfLayout& layout, size_t index) {
    return index < layout.sections.size() ? layout.sections[index].name : "";
  }

  bool has_its_content(const Section& was, const Section& now) const {
    if (was.is_loaded()) return now.size_in_file() == 0 || edited_.offset_of(now.sh_addr) == now.sh_offset;
    const bool holds_the_names = was.name == name_of_section(original_, original_.header.e_shstrndx);
    return holds_the_names || (was.sh_size == now.sh_size && is_same(was, edited_.content_of(now)));
  }

  void prove_header() const {
    const ELF::Elf64_Ehdr& was = original_.header;
    const ELF::Elf64_Ehdr& now = edited_.header;
    if (!std::ranges::equal(was.e_ident, now.e_ident) || was.e_type != now.e_type ||
        was.e_machine != now.e_machine || was.e_entry != now.e_entry || was.e_flags != now.e_flags)
      fail("its header would differ");
    for (const SegmentHeader& segment : edited_.segments) {
      if (segment.p_type == ELF::PT_PHDR && edited_.offset_of(segment.p_vaddr) != now.e_phoff)
        fail("its program headers would not be where they say");
    }
  }

  void prove_tags() const {
    const auto fixed_entries = [](const ElfLayout& layout) {
      std::vector<std::pair<int64_t, uint64_t>> entries;
      for (const auto& [tag, value, stored_at] : layout.dynamic) {
        if (tag == ELF::DT_RPATH || tag == ELF::DT_RUNPATH || tag == ELF::DT_STRSZ) continue;
        entries.emplace_back(tag, is_tag_of_movable_table(tag) ? 0 : value);
      }
      return entries;
    };
    if (fixed_entries(original_) != fixed_entries(edited_)) fail("its dynamic table would differ");
  }

  void prove_segment(const SegmentHeader& was) const {
    const bool ends_in_zeros = was.p_type == ELF::PT_LOAD && was.p_memsz > was.p_filesz;
    const bool describes_memory = was.p_type == ELF::PT_TLS || was.p_type == ELF::PT_GNU_EH_FRAME ||
                                  was.p_type == ELF::PT_GNU_RELRO || was.p_type == ELF::PT_GNU_STACK;
    if (!ends_in_zeros && !describes_memory) return;
    const bool is_still_there = any_of(edited_.segments, [&](const SegmentHeader& now) {
      return now.p_type == was.p_type && now.p_flags == was.p_flags &&
             now.p_vaddr + now.p_filesz == was.p_vaddr + was.p_filesz &&
             now.p_vaddr + now.p_memsz == was.p_vaddr + was.p_memsz &&
             (ends_in_zeros || now.p_vaddr == was.p_vaddr);
    });
    if (!is_still_there) fail("its segment at address {:#x} would change", was.p_vaddr);
  }

  bool is_loaded_alike(const Section& section) const {
    if (section.sh_type == ELF::SHT_DYNAMIC || section.end_in_file() == changed_to(section)) return true;
    if (section.is_note_or_interpreter())
      return !has_note(original_, original_.content_of(section)) ||
             has_note(edited_, original_.content_of(section));
    const DynamicEntry* entry = first_where(original_.dynamic, [&](const DynamicEntry& each) {
      return is_tag_of_movable_table(each.tag) && each.value == section.sh_addr;
    });
    const uint64_t address = entry ? edited_.value_of(entry->tag).value_or(0) : section.sh_addr;
    const SegmentHeader* was = original_.segment_at(section.sh_addr);
    const SegmentHeader* now = edited_.segment_at(address);
    if (!was || !now) return false;
    const uint32_t needed = was->p_flags & (section.is_code() ? ~0U : ~uint32_t{ELF::PF_X});
    const bool has_permissions = entry ? (now->p_flags & ELF::PF_R) != 0 : (now->p_flags & needed) == needed;
    return has_permissions && is_same(section, edited_.memory_at(address).rest());
  }

  uint64_t changed_to(const Section& section) const {
    const uint64_t* end = lookup(changed_, section.sh_offset);
    return end ? *end : 0;
  }

  static bool has_note(const ElfLayout& layout, std::string_view note) {
    return any_of(layout.segments, [&](const SegmentHeader& segment) {
      return (segment.p_type == ELF::PT_NOTE || segment.p_type == ELF::PT_INTERP) &&
             layout.segment_at(segment.p_vaddr) && layout.offset_of(segment.p_vaddr) == segment.p_offset &&
             has(layout.bytes.substr(segment.p_offset, segment.p_filesz), note);
    });
  }

  // Whether `now` starts with the section's bytes, but for those that may change.
  bool is_same(const Section& section, std::string_view now) const {
    const std::string_view was = original_.content_of(section);
    if (now.size() < was.size()) return false;
    if (section.holds_symbols()) return are_same_symbols(section, now);
    uint64_t from = 0;
    for (auto range = changed_.lower_bound(section.sh_offset);
         range != changed_.end() && range->first < section.end_in_file(); ++range) {
      const uint64_t to = std::max(from, range->first - section.sh_offset);
      if (was.substr(from, to - from) != now.substr(from, to - from)) return false;
      from = std::clamp(range->second - section.sh_offset, to, was.size());
    }
    return was.substr(from) == now.substr(from, was.size() - from);
  }

  bool are_same_symbols(const Section& section, std::string_view table) const {
    ByteReader edited(table);
    uint64_t offset = section.sh_offset;
    for (const ELF::Elf64_Sym& was : records_in<ELF::Elf64_Sym>(original_.content_of(section))) {
      const auto now = edited.read<ELF::Elf64_Sym>();
      const bool marks_a_bundle = changed_.contains(std::exchange(offset, offset + sizeof was));
      const Section* home =
          was.st_shndx < original_.sections.size() ? &original_.sections[was.st_shndx] : nullptr;
      if (home && original_.is_debug(*home)) continue;
      // Sections may be numbered anew, but ld.so tells only these two numbers from the rest.
      const auto kind = [](const ELF::Elf64_Sym& symbol) {
        return std::pair(symbol.st_shndx == ELF::SHN_UNDEF, symbol.st_shndx == ELF::SHN_ABS);
      };
      const bool may_move =
          marks_a_bundle || was.getType() == ELF::STT_SECTION || (home && home->is_note_or_interpreter());
      if (was.st_name != now.st_name || was.st_info != now.st_info || was.st_other != now.st_other ||
          kind(was) != kind(now) ||
          (!may_move && (was.st_value != now.st_value || was.st_size != now.st_size)))
        return false;
    }
    return true;
  }

  const ElfLayout& original_;
  const ElfLayout& edited_;
  const ChangedRanges changed_;
};

void prove_bundle(const Bundle& original, const Bundle& slim, const SlimChoice& choice) {
  if (original.bytes == slim.bytes) return;
  const std::string original_unpacked = original.compression ? unpack_bundle(*original.compression) : "";
  const std::string slim_unpacked = slim.compression ? unpack_bundle(*slim.compression) : "";
  const std::string_view original_plain = original.compression ? original_unpacked : original.bytes;
  const std::string_view slim_plain = slim.compression ? slim_unpacked : slim.bytes;

  // The order matters, since the runtime takes the first entry that fits.
  auto kept = slim.entries.begin();
  for (const BundleEntry& entry : original.entries) {
    if (!is_kept_by_slimming(entry.target, choice.targets)) continue;
    if (kept == slim.entries.end() || kept->id != entry.id)
      fail("the code object {} would be lost", entry.id);
    const std::string_view was = original_plain.substr(entry.offset, entry.size);
    const std::string_view now = slim_plain.substr(kept->offset, kept->size);
    ++kept;
    if (was == now) continue;
    if (!choice.strips_code_objects) fail("the code object {} would differ", entry.id);
    with_context("the code object " + entry.id, [&] { prove_slim_file(was, now, {.strips_host = true}); });
  }
  if (kept != slim.entries.end()) fail("a bundle would gain the entry {}", kept->id);
}

// Returns the places that hold the bundles or their addresses.
ChangedRanges prove_bundles(const FatLibrary& original, const FatLibrary& slim, const SlimChoice& choice) {
  if (original.bundles.size() != slim.bundles.size() || original.pointers.size() != slim.pointers.size() ||
      original.symbols.size() != slim.symbols.size())
    fail("a bundle, or a reference to one, would be lost");
  const auto same_bundle = [&](uint64_t was, uint64_t now) {
    return original.bundle_at(was) && original.bundle_at(was) == slim.bundle_at(now);
  };
  const uint64_t first_bundle = original.fatbin().sh_addr + original.bundles[0].offset;
  if (!same_bundle(first_bundle, first_bundle)) fail("its first bundle would move");
  ChangedRanges changed{{original.fatbin().sh_offset, original.fatbin().end_in_file()}};
  for (size_t i = 0; i < original.pointers.size(); ++i) {
    const BundlePointer& was = original.pointers[i];
    const BundlePointer& now = slim.pointers[i];
    if (was.address != now.address || !same_bundle(was.value, now.value))
      fail("a pointer would miss its bundle");
    for (const uint64_t offset : was.stored_at) changed[offset] = offset + sizeof was.value;
  }
  for (size_t i = 0; i < original.symbols.size(); ++i) {
    const BundleSymbol& was = original.symbols[i];
    if (!same_bundle(was.symbol.st_value, slim.symbols[i].symbol.st_value))
      fail("a symbol would miss its bundle");
    changed[was.stored_at] = was.stored_at + sizeof was.symbol;
  }
  parallel_for(original.bundles.size(),
               [&](size_t i) { prove_bundle(original.bundles[i], slim.bundles[i], choice); });
  return changed;
}

}  // namespace

void prove_loads_alike(std::string_view original, std::string_view edited) {
  if (!is_64_bit_little_endian_elf(original)) return;
  const ElfLayout before = read_elf_layout(original);
  ChangedRanges search_paths;
  for (const DynamicEntry& entry : before.dynamic) {
    if (entry.tag != ELF::DT_RPATH && entry.tag != ELF::DT_RUNPATH) continue;
    const uint64_t start = before.offset_of(before.value_of(ELF::DT_STRTAB).value_or(0) + entry.value);
    search_paths[start] = original.find('\0', start);
  }
  ElfLayout after = read_elf_layout(edited);
  const auto is_needed = [](const DynamicEntry& entry) { return entry.tag == ELF::DT_NEEDED; };
  size_t original_needs = count_where(before.dynamic, is_needed);
  std::vector<DynamicEntry> shared;
  for (const DynamicEntry& entry : after.dynamic) {
    if (is_needed(entry) && original_needs == 0) continue;
    if (is_needed(entry)) --original_needs;
    shared.push_back(entry);
  }
  after.dynamic = shared;
  MemoryProof(before, after, search_paths).prove_loaded();
}

void prove_slim_file(std::string_view original, std::string_view slim, const SlimChoice& choice) {
  const ElfLayout before = read_elf_layout(original);
  const ElfLayout after = read_elf_layout(slim);
  ChangedRanges changed;
  if (is_fat(before) && (choice.strips_code_objects || !choice.targets.empty()))
    changed = prove_bundles(read_fat_library(before), read_fat_library(after), choice);
  const MemoryProof proof(before, after, std::move(changed));
  proof.prove_loaded();
  proof.prove_sections(choice.strips_host);
}

}  // namespace rocroot
