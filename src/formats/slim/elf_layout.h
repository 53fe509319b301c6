// Where the parts of a 64-bit little-endian ELF file lie, in the file and in memory.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

#include <array>
#include <optional>
#include <vector>

#include "base/byte_reader.h"

namespace rocroot {

using SegmentHeader = llvm::ELF::Elf64_Phdr;

struct Section : llvm::ELF::Elf64_Shdr {
  std::string_view name;

  bool is_loaded() const { return (sh_flags & llvm::ELF::SHF_ALLOC) != 0; }
  bool is_code() const { return (sh_flags & llvm::ELF::SHF_EXECINSTR) != 0; }
  bool holds_symbols() const { return sh_type == llvm::ELF::SHT_SYMTAB || sh_type == llvm::ELF::SHT_DYNSYM; }
  // ld.so and the kernel find these through a segment of their own, so they may lie anywhere.
  bool is_note_or_interpreter() const { return sh_type == llvm::ELF::SHT_NOTE || name == ".interp"; }
  uint64_t size_in_file() const { return sh_type == llvm::ELF::SHT_NOBITS ? 0 : sh_size; }
  uint64_t end_in_file() const { return sh_offset + size_in_file(); }
};

struct DynamicEntry {
  int64_t tag = 0;
  uint64_t value = 0;
  uint64_t value_stored_at = 0;
};

// The tags that hold the addresses of ld.so's tables of names. Nothing else refers to those tables.
constexpr std::array<int64_t, 7> name_table_tags{
    llvm::ELF::DT_HASH,   llvm::ELF::DT_GNU_HASH, llvm::ELF::DT_SYMTAB, llvm::ELF::DT_STRTAB,
    llvm::ELF::DT_VERSYM, llvm::ELF::DT_VERDEF,   llvm::ELF::DT_VERNEED};

// Its views point into the bytes that were read. Every section and loaded segment lies within them.
struct ElfLayout {
  std::string_view bytes;
  llvm::ELF::Elf64_Ehdr header{};
  std::vector<SegmentHeader> segments;
  std::vector<Section> sections;
  std::vector<DynamicEntry> dynamic;

  std::string_view content_of(const Section& section) const;
  const Section* section_named(std::string_view name) const;
  // The value of a tag in the dynamic table.
  std::optional<uint64_t> value_of(int64_t tag) const;
  // The loaded segment that has bytes of the file at this address, or null.
  const SegmentHeader* segment_at(uint64_t address) const;
  // These two throw if there is no such segment.
  uint64_t offset_of(uint64_t address) const;
  ByteReader memory_at(uint64_t address) const;
  // Whether a section is, or relocates, debug information that is not loaded.
  bool is_debug(const Section& section) const;
  bool has_debug_sections() const;
};

// Whether read_elf_layout() knows this word size and byte order.
bool is_64_bit_little_endian_elf(std::string_view bytes);
ElfLayout read_elf_layout(std::string_view bytes);

// As many whole records as the bytes hold.
template <class Record>
std::vector<Record> records_in(std::string_view bytes) {
  ByteReader reader(bytes);
  std::vector<Record> records(bytes.size() / sizeof(Record));
  for (Record& record : records) record = reader.read<Record>();
  return records;
}

}  // namespace rocroot
