#include "formats/slim/elf_layout.h"

#include <cstddef>

#include "base/containers.h"
#include "formats/elf/reader.h"

namespace rocroot {
namespace {

namespace ELF = llvm::ELF;

std::string_view part_of_file(std::string_view bytes, uint64_t offset, uint64_t size) {
  return size == 0 ? "" : ByteReader(bytes).at(offset).take(size);
}

void read_section_table(ElfLayout& layout) {
  const ELF::Elf64_Ehdr& header = layout.header;
  for (const ELF::Elf64_Shdr& section : records_in<ELF::Elf64_Shdr>(
           part_of_file(layout.bytes, header.e_shoff, header.e_shnum * sizeof(ELF::Elf64_Shdr)))) {
    layout.content_of(layout.sections.emplace_back(Section{section}));  // throws if it is outside the file
  }
  if (layout.sections.empty()) return;
  if (header.e_shstrndx >= layout.sections.size()) fail("its sections have no names");
  const ByteReader names(layout.content_of(layout.sections[header.e_shstrndx]));
  for (Section& section : layout.sections) {
    const std::string_view rest = names.at(section.sh_name).rest();
    section.name = rest.substr(0, rest.find('\0'));
  }
}

void read_dynamic_table(ElfLayout& layout) {
  const SegmentHeader* segment =
      first_where(layout.segments, [](const SegmentHeader& each) { return each.p_type == ELF::PT_DYNAMIC; });
  if (!segment) return;
  ByteReader table = layout.memory_at(segment->p_vaddr);
  for (uint64_t offset = layout.offset_of(segment->p_vaddr);; offset += sizeof(ELF::Elf64_Dyn)) {
    const auto item = table.read<ELF::Elf64_Dyn>();
    if (item.d_tag == ELF::DT_NULL) return;
    layout.dynamic.push_back({item.d_tag, item.d_un.d_val, offset + offsetof(ELF::Elf64_Dyn, d_un)});
  }
}

}  // namespace

std::string_view ElfLayout::content_of(const Section& section) const {
  return part_of_file(bytes, section.sh_offset, section.size_in_file());
}

const Section* ElfLayout::section_named(std::string_view name) const {
  return first_where(sections, [&](const Section& section) { return section.name == name; });
}

std::optional<uint64_t> ElfLayout::value_of(int64_t tag) const {
  const DynamicEntry* entry = first_where(dynamic, [&](const DynamicEntry& each) { return each.tag == tag; });
  return entry ? std::optional(entry->value) : std::nullopt;
}

const SegmentHeader* ElfLayout::segment_at(uint64_t address) const {
  // A later segment is mapped over an earlier.
  const SegmentHeader* found = nullptr;
  for (const SegmentHeader& each : segments) {
    if (each.p_type == ELF::PT_LOAD && address >= each.p_vaddr && address - each.p_vaddr < each.p_filesz)
      found = &each;
  }
  return found;
}

uint64_t ElfLayout::offset_of(uint64_t address) const {
  const SegmentHeader* segment = segment_at(address);
  if (!segment) fail("the address {:#x} is in no loaded segment", address);
  return segment->p_offset + (address - segment->p_vaddr);
}

ByteReader ElfLayout::memory_at(uint64_t address) const {
  const uint64_t offset = offset_of(address);
  const SegmentHeader& segment = *segment_at(address);
  return ByteReader(bytes.substr(offset, segment.p_offset + segment.p_filesz - offset));
}

bool ElfLayout::is_debug(const Section& section) const {
  const bool relocates = (section.sh_type == ELF::SHT_RELA || section.sh_type == ELF::SHT_REL) &&
                         section.sh_info < sections.size();
  const std::string_view name = relocates ? sections[section.sh_info].name : section.name;
  return !section.is_loaded() && is_debug_section_name(name);
}

bool ElfLayout::has_debug_sections() const {
  return any_of(sections, [&](const Section& section) { return is_debug(section); });
}

bool is_64_bit_little_endian_elf(std::string_view bytes) {
  return is_elf(bytes) && bytes.size() > ELF::EI_DATA && bytes[ELF::EI_CLASS] == ELF::ELFCLASS64 &&
         bytes[ELF::EI_DATA] == ELF::ELFDATA2LSB;
}

ElfLayout read_elf_layout(std::string_view bytes) {
  if (!is_64_bit_little_endian_elf(bytes)) fail("it is not a 64-bit little-endian file");
  ElfLayout layout{.bytes = bytes, .header = ByteReader(bytes).read<ELF::Elf64_Ehdr>()};
  layout.segments = records_in<SegmentHeader>(
      part_of_file(bytes, layout.header.e_phoff, layout.header.e_phnum * sizeof(SegmentHeader)));
  for (const SegmentHeader& segment : layout.segments) {
    if (segment.p_type == ELF::PT_LOAD) part_of_file(bytes, segment.p_offset, segment.p_filesz);
  }
  read_section_table(layout);
  read_dynamic_table(layout);
  return layout;
}

}  // namespace rocroot
