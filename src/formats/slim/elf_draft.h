// An ELF file that is being made smaller. elf_draft.cpp explains the layout of the result.
#pragma once

#include <functional>

#include "formats/slim/elf_layout.h"
#include "formats/slim/pieces.h"

namespace rocroot {

// Offsets and section numbers are the original's until finish(). Each function throws an Error that says why
// if the file's shape does not allow its edit.
class ElfDraft {
 public:
  // The layout and its bytes must outlive this and the result.
  explicit ElfDraft(const ElfLayout& original);

  void put(uint64_t offset, std::string bytes) { bytes_.put(offset, std::move(bytes)); }
  void put(uint64_t offset, const Pieces& bytes) { bytes_.put(offset, bytes); }
  // Gives a loaded section a shorter content. No code or data changes its address. Call it after put().
  void shorten_section(size_t index, const Pieces& content);
  // Call it last, since it numbers the sections anew.
  void remove_debug_sections();
  // Leaves out the bytes that nothing covers any more.
  Pieces finish() const;

 private:
  // What stands in the way of one more program header.
  struct Obstacles {
    std::vector<size_t> notes;
    uint64_t slide = 0;  // how far the notes move up
    std::vector<size_t> tables;
  };

  Obstacles obstacles_to_another_segment() const;
  void split_segment(size_t segment_index, uint64_t head_end, uint64_t tail_start);
  void move_section(size_t index, uint64_t offset, uint64_t address);
  void edit_symbols(const std::function<void(llvm::ELF::Elf64_Sym&)>& edit);
  void write_section_names();

  const ElfLayout& original_;
  llvm::ELF::Elf64_Ehdr header_;
  std::vector<SegmentHeader> segments_;
  std::vector<Section> sections_;
  Pieces bytes_;
};

}  // namespace rocroot
