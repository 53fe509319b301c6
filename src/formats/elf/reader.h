// Parses an ELF file of any word size and byte order.
#pragma once

#include <map>
#include <string_view>

#include "model/facts/elf_facts.h"

namespace rocroot {

struct ElfSection {
  uint64_t offset = 0;
  std::string_view bytes;  // empty for a NOBITS section
};

// Where a string may be overwritten: `room` bytes and a NUL fit without touching any other string.
struct StringSlot {
  uint64_t offset = 0;
  uint64_t room = 0;
};

// Its views point into the bytes that were parsed.
struct ElfImage {
  std::optional<ElfFacts> dynamic;  // absent for objects, static programs and GPU code
  bool has_segments = false;        // false for objects, and for files of debug information alone
  std::map<std::string, ElfSection, std::less<>> sections;
  std::optional<StringSlot> search_path_slot;
};

inline bool is_elf(std::string_view bytes) {
  return bytes.starts_with(
      "\x7f"
      "ELF");
}

inline bool is_debug_section_name(std::string_view name) {
  return name.starts_with(".debug_") || name.starts_with(".zdebug_") || name == ".gdb_index";
}

// Throws an Error that says what is damaged. `bytes` must be aligned as malloc aligns.
ElfImage parse_elf(std::string_view bytes);

}  // namespace rocroot
