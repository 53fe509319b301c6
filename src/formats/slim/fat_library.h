// The bundles of a fat library or program, and every reference that it makes to its bundles.
#pragma once

#include <optional>
#include <vector>

#include "formats/device/bundle.h"
#include "formats/slim/elf_layout.h"

namespace rocroot {

// A pointer into .hip_fatbin.
struct BundlePointer {
  uint64_t address = 0;  // of the pointer
  uint64_t value = 0;    // where it leads, if the library is loaded at address 0
  // The offsets in the file at which that value is written. None if it is that of a symbol.
  std::vector<uint64_t> stored_at;
  bool is_registered = false;  // it is in a wrapper, which the library gives to the HIP runtime
};

// A symbol that is defined in .hip_fatbin, in either symbol table.
struct BundleSymbol {
  uint64_t stored_at = 0;
  llvm::ELF::Elf64_Sym symbol{};
};

struct FatLibrary {
  const ElfLayout& layout;
  size_t fatbin_index = 0;  // among the sections
  std::vector<Bundle> bundles;
  std::vector<BundlePointer> pointers;
  std::vector<BundleSymbol> symbols;

  const Section& fatbin() const { return layout.sections[fatbin_index]; }
  bool is_in_fatbin(uint64_t address) const { return address - fatbin().sh_addr < fatbin().sh_size; }
  // The index of the bundle that starts there.
  std::optional<size_t> bundle_at(uint64_t address) const;
};

// A library whose code has gone into kpacks is not.
bool is_fat(const ElfLayout& layout);
// Throws an Error for a library that is damaged, or of a shape whose references cannot all be found.
FatLibrary read_fat_library(const ElfLayout& layout);

}  // namespace rocroot
