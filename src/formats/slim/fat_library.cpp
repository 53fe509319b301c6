// For each source file, clang puts a bundle in .hip_fatbin and a wrapper in .hipFatBinSegment:
//
//   u32 "FPIH"  u32 version  u64 pointer to the bundle  u64 unused
//
// A constructor hands the wrapper to __hipRegisterFatBinary. ld.so fills in the pointer, in one of three
// ways:
//
//   a relative relocation in DT_RELA     the value is the relocation's addend
//   a relative relocation in DT_RELR     the value is stored in the pointer itself
//   a relocation against a symbol        the value is that of a symbol such as __hip_fatbin
//
// A program that is not position-independent has no such relocations. Its wrappers hold the final values.
#include "formats/slim/fat_library.h"

#include <cstddef>

#include "base/containers.h"
#include "formats/device/kpack.h"

namespace rocroot {
namespace {

namespace ELF = llvm::ELF;

constexpr std::string_view wrapper_section = ".hipFatBinSegment";
constexpr std::string_view wrapper_magic = "FPIH";
constexpr uint64_t pointer_offset_in_wrapper = 8;

uint32_t relative_relocation_type(const ELF::Elf64_Ehdr& header) {
  if (header.e_machine == ELF::EM_X86_64) return ELF::R_X86_64_RELATIVE;
  if (header.e_machine == ELF::EM_AARCH64) return ELF::R_AARCH64_RELATIVE;
  fail("it is built for a processor whose relocations rocroot does not know");
}

// A word with its lowest bit clear is an address. One with it set is a bitmap of the 63 words that follow.
std::vector<uint64_t> addresses_in_relr(const std::vector<uint64_t>& table) {
  constexpr uint64_t word_size = sizeof(uint64_t);
  constexpr unsigned bits_in_word = 64;
  std::vector<uint64_t> addresses;
  uint64_t next = 0;
  for (const uint64_t word : table) {
    if ((word & 1) == 0) {
      addresses.push_back(word);
      next = word + word_size;
      continue;
    }
    for (unsigned bit = 1; bit < bits_in_word; ++bit) {
      if (((word >> bit) & 1) != 0) addresses.push_back(next);
      next += word_size;
    }
  }
  return addresses;
}

// Finds the pointers through the dynamic table, as ld.so does.
class PointerFinder {
 public:
  explicit PointerFinder(const FatLibrary& library) : library_(library), layout_(library.layout) {}

  std::vector<BundlePointer> find() {
    for (const int64_t tag : {ELF::DT_REL, ELF::DT_ANDROID_REL, ELF::DT_ANDROID_RELA, ELF::DT_ANDROID_RELR}) {
      if (layout_.value_of(tag)) fail("it has relocations of a kind that rocroot does not read");
    }
    read_rela(ELF::DT_RELA, ELF::DT_RELASZ);
    read_rela(ELF::DT_JMPREL, ELF::DT_PLTRELSZ);
    for (const uint64_t address :
         addresses_in_relr(records_in<uint64_t>(table(ELF::DT_RELR, ELF::DT_RELRSZ))))
      note_stored_value(address);
    if (layout_.header.e_type == ELF::ET_EXEC) read_fixed_addresses();
    return std::move(pointers_);
  }

 private:
  std::string_view table(int64_t address_tag, int64_t size_tag) const {
    const uint64_t size = layout_.value_of(size_tag).value_or(0);
    return size == 0 ? "" : layout_.memory_at(layout_.value_of(address_tag).value_or(0)).take(size);
  }

  void read_rela(int64_t address_tag, int64_t size_tag) {
    const std::string_view bytes = table(address_tag, size_tag);
    if (bytes.empty()) return;
    const uint32_t relative_type = relative_relocation_type(layout_.header);
    const ByteReader symbols = layout_.memory_at(layout_.value_of(ELF::DT_SYMTAB).value_or(0));
    uint64_t offset = bytes.data() - layout_.bytes.data();
    for (const ELF::Elf64_Rela& relocation : records_in<ELF::Elf64_Rela>(bytes)) {
      const auto addend = static_cast<uint64_t>(relocation.r_addend);
      if (relocation.getType() == relative_type) {
        note(relocation.r_offset, addend, offset + offsetof(ELF::Elf64_Rela, r_addend));
      } else {
        const auto symbol =
            symbols.at(relocation.getSymbol() * sizeof(ELF::Elf64_Sym)).read<ELF::Elf64_Sym>();
        const bool is_bundle_symbol = symbol.st_shndx == library_.fatbin_index;
        if (is_bundle_symbol && addend != 0) fail("it has a pointer into the middle of a bundle");
        note(relocation.r_offset, is_bundle_symbol ? symbol.st_value : 0, std::nullopt);
      }
      offset += sizeof relocation;
    }
  }

  void read_fixed_addresses() {
    const Section* wrappers = layout_.section_named(wrapper_section);
    if (!wrappers) return;
    for (uint64_t at = 0; at + sizeof(uint64_t) <= wrappers->size_in_file(); at += sizeof(uint64_t))
      note_stored_value(wrappers->sh_addr + at);
  }

  void note_stored_value(uint64_t address) {
    note(address, layout_.memory_at(address).read<uint64_t>(), std::nullopt);
  }

  void note(uint64_t address, uint64_t value, std::optional<uint64_t> addend_at) {
    if (library_.is_in_fatbin(address)) fail("ld.so writes into its {}", fatbin_section);
    if (!library_.is_in_fatbin(value)) return;
    BundlePointer pointer{address, value};
    if (addend_at) pointer.stored_at.push_back(*addend_at);
    // GNU ld also stores an addend in the pointer itself, where tools that do not relocate read it.
    if (layout_.memory_at(address).read<uint64_t>() == value)
      pointer.stored_at.push_back(layout_.offset_of(address));
    const uint64_t wrapper = address - pointer_offset_in_wrapper;
    pointer.is_registered =
        layout_.segment_at(wrapper) && layout_.memory_at(wrapper).rest().starts_with(wrapper_magic);
    pointers_.push_back(std::move(pointer));
  }

  const FatLibrary& library_;
  const ElfLayout& layout_;
  std::vector<BundlePointer> pointers_;
};

std::vector<BundleSymbol> symbols_in_fatbin(const FatLibrary& library) {
  std::vector<BundleSymbol> found;
  for (const Section& section : library.layout.sections) {
    if (!section.holds_symbols()) continue;
    const auto table = records_in<ELF::Elf64_Sym>(library.layout.content_of(section));
    for (size_t i = 0; i < table.size(); ++i) {
      if (table[i].st_shndx == library.fatbin_index)
        found.push_back({section.sh_offset + i * sizeof(ELF::Elf64_Sym), table[i]});
    }
  }
  return found;
}

}  // namespace

std::optional<size_t> FatLibrary::bundle_at(uint64_t address) const {
  const uint64_t offset = address - fatbin().sh_addr;
  const auto found = std::partition_point(bundles.begin(), bundles.end(),
                                          [&](const Bundle& bundle) { return bundle.offset < offset; });
  if (found == bundles.end() || found->offset != offset) return std::nullopt;
  return found - bundles.begin();
}

bool is_fat(const ElfLayout& layout) {
  const Section* fatbin = layout.section_named(fatbin_section);
  return fatbin && fatbin->size_in_file() > 0 && !layout.section_named(kpack_reference_section);
}

FatLibrary read_fat_library(const ElfLayout& layout) {
  if (!is_fat(layout)) fail("it is not a fat library");
  const Section& fatbin = *layout.section_named(fatbin_section);
  const bool is_loaded = fatbin.is_loaded() && layout.segment_at(fatbin.sh_addr) &&
                         layout.offset_of(fatbin.sh_addr) == fatbin.sh_offset &&
                         layout.memory_at(fatbin.sh_addr).rest().size() >= fatbin.sh_size;
  if (!is_loaded) fail("its {} does not lie in one loaded segment", fatbin_section);

  FatLibrary library{.layout = layout,
                     .fatbin_index = static_cast<size_t>(&fatbin - layout.sections.data()),
                     .bundles = read_bundles(layout.content_of(fatbin))};
  if (library.bundles.empty()) fail("it is not a fat library");
  library.pointers = PointerFinder(library).find();
  library.symbols = symbols_in_fatbin(library);
  return library;
}

}  // namespace rocroot
