// Code refers to data by distance, so neither may change its address. When a section in the middle of a
// segment gets shorter, the segment is split around a gap in memory, and the file closes up:
//
//   before   | headers | notes | .dynsym | ... | .hip_fatbin                        | .eh_frame ... |
//   memory   | headers+  | notes |       | ... | .hip_fatbin | not mapped | .dynsym | .eh_frame ... |
//   file     | headers+  | notes |       | ... | .hip_fatbin | .dynsym | .eh_frame ... |
//
// The second segment takes one more program header. Their table must follow the ELF header: patchelf and
// eu-strip spoil a file that has it elsewhere, and Linux before 5.18 does not start such a program. So the
// notes slide up, where a core dump still has them, and the first of ld.so's tables of names move into the
// freed addresses.
#include "formats/slim/elf_draft.h"

#include <bit>

#include "base/containers.h"

namespace rocroot {
namespace {

namespace ELF = llvm::ELF;

constexpr uint64_t smallest_page = 4096;
constexpr uint64_t largest_page = 16 << 20;
// Notes and tables keep their alignment if they move by a multiple of this.
constexpr uint64_t step_of_moves = 64;

bool is_load(const SegmentHeader& segment) { return segment.p_type == ELF::PT_LOAD; }

uint64_t page_size_of(const SegmentHeader& segment) {
  const uint64_t size = std::max(segment.p_align, smallest_page);
  if (!std::has_single_bit(size) || size > largest_page) fail("a segment has an unusual alignment");
  return size;
}

uint64_t end_of_program_headers(size_t count) {
  return sizeof(ELF::Elf64_Ehdr) + count * sizeof(SegmentHeader);
}

// An installer or a self-contained program may find its payload there, by offset.
void require_nothing_appended(const ElfLayout& layout) {
  uint64_t end = layout.header.e_shoff + layout.sections.size() * sizeof(ELF::Elf64_Shdr);
  for (const Section& section : layout.sections) {
    if (section.size_in_file() > 0) end = std::max(end, section.end_in_file());
  }
  for (const SegmentHeader& segment : layout.segments) {
    if (is_load(segment) && segment.p_filesz > 0) end = std::max(end, segment.p_offset + segment.p_filesz);
  }
  if (layout.bytes.find_first_not_of('\0', end) != std::string_view::npos)
    fail("it has data appended, which may be found by its place in the file");
}

// Gives each loaded segment the lowest offset at which ld.so can map it, and copies it there.
class PackedSegments {
 public:
  PackedSegments(const std::vector<SegmentHeader>& segments, const Pieces& from, Pieces& to) {
    for (const SegmentHeader& segment : segments) {
      if (is_load(segment)) moves_.push_back({segment});
    }
    std::stable_sort(moves_.begin(), moves_.end(),
                     [](const Move& a, const Move& b) { return a.was.p_offset < b.was.p_offset; });
    if (moves_.empty() || moves_[0].was.p_offset != 0) fail("its headers are not loaded");
    for (Move& move : moves_) {
      move.offset = to.size() + (move.was.p_offset - to.size()) % page_size_of(move.was);
      to.put(move.offset, from.part(move.was.p_offset, move.was.p_filesz));
    }
  }

  // Zeros that are not in the file count as lying at the end of their segment.
  uint64_t offset_of_address(uint64_t address) const {
    const Move* holder = &moves_[0];
    for (const Move& move : moves_) {
      if (move.was.p_vaddr <= address && move.was.p_vaddr >= holder->was.p_vaddr) holder = &move;
    }
    return holder->offset + std::min(address - holder->was.p_vaddr, holder->was.p_filesz);
  }

  uint64_t moved_offset(uint64_t offset) const {
    const Move* holder = first_where(moves_, [&](const Move& move) {
      return offset >= move.was.p_offset && offset - move.was.p_offset < move.was.p_filesz;
    });
    if (!holder) fail("one of its headers describes bytes that are not loaded");
    return offset - holder->was.p_offset + holder->offset;
  }

 private:
  struct Move {
    SegmentHeader was;
    uint64_t offset = 0;
  };

  std::vector<Move> moves_;
};

}  // namespace

ElfDraft::ElfDraft(const ElfLayout& original)
    : original_(original),
      header_(original.header),
      segments_(original.segments),
      sections_(original.sections),
      bytes_(original.bytes) {
  const auto lists_sections = [](const Section& section) {
    return section.sh_type == ELF::SHT_SYMTAB_SHNDX || section.sh_type == ELF::SHT_GROUP;
  };
  if (sections_.empty() || any_of(sections_, lists_sections)) fail("it is not a finished program or library");
  require_nothing_appended(original);
}

void ElfDraft::edit_symbols(const std::function<void(ELF::Elf64_Sym&)>& edit) {
  for (const Section& section : sections_) {
    if (!section.holds_symbols()) continue;
    std::string table;
    for (auto symbol : records_in<ELF::Elf64_Sym>(bytes_.part(section.sh_offset, section.sh_size).joined())) {
      edit(symbol);
      table += bytes_of(symbol);
    }
    bytes_.put(section.sh_offset, std::move(table));
  }
}

void ElfDraft::move_section(size_t index, uint64_t offset, uint64_t address) {
  Section& section = sections_[index];
  const uint64_t distance = address - section.sh_addr;
  if (distance % std::max<uint64_t>(section.sh_addralign, 1) != 0) fail("{} cannot move", section.name);
  for (const DynamicEntry& entry : original_.dynamic) {
    if (contains(name_table_tags, entry.tag) && entry.value == section.sh_addr)
      bytes_.put(entry.value_stored_at, bytes_of(address));
  }
  for (size_t i = 0; i < original_.segments.size(); ++i) {
    const SegmentHeader& was = original_.segments[i];
    if (is_load(was) || was.p_type == ELF::PT_PHDR || was.p_offset != section.sh_offset) continue;
    segments_[i].p_offset = offset;
    segments_[i].p_vaddr += distance;
    segments_[i].p_paddr += distance;
  }
  // Linkers count symbols such as __ehdr_start to the first section, though they lie elsewhere.
  edit_symbols([&](ELF::Elf64_Sym& symbol) {
    if (symbol.st_shndx == index && symbol.st_value - section.sh_addr < section.sh_size)
      symbol.st_value += distance;
  });
  const Pieces content = bytes_.part(section.sh_offset, section.sh_size);
  bytes_.clear(section.sh_offset, section.sh_size);
  bytes_.put(offset, content);
  section.sh_offset = offset;
  section.sh_addr = address;
}

ElfDraft::Obstacles ElfDraft::obstacles_to_another_segment() const {
  const SegmentHeader* first =
      first_where(segments_, [](const SegmentHeader& each) { return is_load(each) && each.p_offset == 0; });
  if (!first) fail("its headers are not loaded");
  std::vector<size_t> in_order;
  for (size_t i = 0; i < sections_.size(); ++i) {
    if (sections_[i].size_in_file() > 0) in_order.push_back(i);
  }
  std::sort(in_order.begin(), in_order.end(),
            [&](size_t a, size_t b) { return sections_[a].sh_offset < sections_[b].sh_offset; });

  Obstacles obstacles;
  uint64_t available = first->p_filesz;
  uint64_t needed = end_of_program_headers(segments_.size() + 1);
  if (const uint64_t start = sections_[in_order.at(0)].sh_offset; start < needed)
    obstacles.slide = round_up(needed - start, step_of_moves);
  // patchelf adds a header of its own, and one for each note. It must find no more in its way than before.
  const size_t notes =
      count_where(sections_, [](const Section& each) { return each.sh_type == ELF::SHT_NOTE; });
  const uint64_t reach_of_patchelf = end_of_program_headers(segments_.size() + 2 + notes);
  for (const size_t index : in_order) {
    const Section& section = sections_[index];
    // HWASan's note holds distances to data.
    const bool can_slide = section.is_note_or_interpreter() && section.name != ".note.hwasan.globals";
    const bool is_table = any_of(name_table_tags, [&](int64_t tag) {
      return section.is_loaded() && original_.value_of(tag) == section.sh_addr;
    });
    if (obstacles.slide > 0 && can_slide && obstacles.tables.empty()) {
      obstacles.notes.push_back(index);
      needed = section.end_in_file() + obstacles.slide;
    } else if (is_table && section.sh_offset <= std::max(needed, reach_of_patchelf)) {
      obstacles.tables.push_back(index);
    } else {
      available = std::min(available, section.sh_offset);
      break;
    }
  }
  if (needed > available) fail("there is no room for another program header");
  return obstacles;
}

void ElfDraft::split_segment(size_t segment_index, uint64_t head_end, uint64_t tail_start) {
  SegmentHeader head = segments_[segment_index];
  SegmentHeader tail = head;
  head.p_filesz = head_end - head.p_offset;
  head.p_memsz = head.p_filesz;
  const uint64_t skipped = tail_start - tail.p_offset;
  tail.p_offset += skipped;
  tail.p_vaddr += skipped;
  tail.p_paddr += skipped;
  tail.p_filesz -= skipped;
  tail.p_memsz -= skipped;
  // Some linkers put code and constants in one segment. A half with only constants need not be executable.
  for (SegmentHeader* half : {&head, &tail}) {
    const auto is_code_in_it = [&](const Section& section) {
      return section.is_code() && section.sh_addr - half->p_vaddr < half->p_memsz;
    };
    if (!any_of(sections_, is_code_in_it)) half->p_flags &= ~ELF::PF_X;
  }
  segments_[segment_index] = head;
  segments_.insert(segments_.begin() + static_cast<ptrdiff_t>(segment_index) + 1, tail);

  header_.e_phoff = sizeof header_;
  const SegmentHeader first =
      *first_where(segments_, [](const SegmentHeader& each) { return is_load(each) && each.p_offset == 0; });
  for (SegmentHeader& segment : segments_) {
    if (segment.p_type != ELF::PT_PHDR) continue;
    segment.p_offset = header_.e_phoff;
    segment.p_vaddr = first.p_vaddr + header_.e_phoff;
    segment.p_paddr = first.p_paddr + header_.e_phoff;
    segment.p_filesz = segments_.size() * sizeof segment;
    segment.p_memsz = segment.p_filesz;
  }
}

void ElfDraft::shorten_section(size_t index, const Pieces& content) {
  Section& section = sections_[index];
  const uint64_t old_end = section.end_in_file();
  bytes_.clear(section.sh_offset, section.sh_size);
  bytes_.put(section.sh_offset, content);
  section.sh_size = content.size();

  const size_t segment_index = original_.segment_at(section.sh_addr) - original_.segments.data();
  SegmentHeader& segment = segments_[segment_index];
  if (old_end == segment.p_offset + segment.p_memsz) {
    segment.p_filesz = section.end_in_file() - segment.p_offset;
    segment.p_memsz = segment.p_filesz;
    return;
  }

  // Where too little is freed to be worth a segment, the file keeps its size and has zeros there.
  const uint64_t page = page_size_of(segment);
  const uint64_t lowest_tail = round_up(section.end_in_file(), page) + page;
  if (old_end < lowest_tail) return;
  const Obstacles obstacles = obstacles_to_another_segment();
  // The tables are neighbours, and move as one.
  uint64_t distance = 0;
  uint64_t tail_start = old_end;
  if (!obstacles.tables.empty()) {
    distance = round_down(old_end - sections_[obstacles.tables.back()].end_in_file(), step_of_moves);
    tail_start = sections_[obstacles.tables.front()].sh_offset + distance;
  }
  if (tail_start < lowest_tail) return;

  for (const size_t table : obstacles.tables) {
    const uint64_t offset = sections_[table].sh_offset + distance;
    move_section(table, offset, segment.p_vaddr + (offset - segment.p_offset));
  }
  for (auto note = obstacles.notes.rbegin(); note != obstacles.notes.rend(); ++note)
    move_section(*note, sections_[*note].sh_offset + obstacles.slide,
                 sections_[*note].sh_addr + obstacles.slide);
  split_segment(segment_index, section.end_in_file(), tail_start);
}

void ElfDraft::write_section_names() {
  const auto takes_names_from_it = [&](const Section& section) {
    return section.holds_symbols() && section.sh_link == header_.e_shstrndx;
  };
  if (any_of(sections_, takes_names_from_it)) return;
  std::string names;
  for (Section& section : sections_) {
    section.sh_name = names.size();
    names += std::string(section.name) + '\0';
  }
  Section& table = sections_[header_.e_shstrndx];
  table.sh_offset = bytes_.size();
  table.sh_size = names.size();
  bytes_.put(table.sh_offset, std::move(names));
}

void ElfDraft::remove_debug_sections() {
  if (!original_.has_debug_sections()) return;
  std::vector<Section> kept;
  std::vector<uint32_t> new_numbers;  // 0 for a section that goes
  for (const Section& section : sections_) {
    new_numbers.push_back(original_.is_debug(section) ? 0 : kept.size());
    if (!original_.is_debug(section)) kept.push_back(section);
  }
  const auto renumbered = [&](uint32_t old) { return old < new_numbers.size() ? new_numbers[old] : old; };
  // Relocations count symbols, so one that marked a place in the debug sections stays. Tools pass over it.
  edit_symbols([&](ELF::Elf64_Sym& symbol) {
    if (symbol.st_shndx == ELF::SHN_UNDEF || renumbered(symbol.st_shndx) != 0) {
      symbol.st_shndx = renumbered(symbol.st_shndx);
      return;
    }
    symbol = {.st_name = symbol.st_name, .st_info = symbol.st_info, .st_shndx = ELF::SHN_ABS};
    symbol.setType(symbol.getBinding() == ELF::STB_LOCAL ? ELF::STT_FILE : ELF::STT_NOTYPE);
  });
  for (Section& section : kept) {
    section.sh_link = renumbered(section.sh_link);
    const bool relocates = section.sh_type == ELF::SHT_RELA || section.sh_type == ELF::SHT_REL;
    if (relocates || (section.sh_flags & ELF::SHF_INFO_LINK) != 0)
      section.sh_info = renumbered(section.sh_info);
  }
  header_.e_shstrndx = renumbered(header_.e_shstrndx);
  sections_ = std::move(kept);
  write_section_names();
}

Pieces ElfDraft::finish() const {
  Pieces file;
  const PackedSegments packed(segments_, bytes_, file);

  std::string section_table;
  for (ELF::Elf64_Shdr section : sections_) {
    if ((section.sh_flags & ELF::SHF_ALLOC) != 0) {
      section.sh_offset = packed.offset_of_address(section.sh_addr);
    } else if (section.sh_type != ELF::SHT_NULL) {
      const Pieces content =
          bytes_.part(section.sh_offset, section.sh_type == ELF::SHT_NOBITS ? 0 : section.sh_size);
      section.sh_offset = round_up(file.size(), std::clamp<uint64_t>(section.sh_addralign, 1, smallest_page));
      file.put(section.sh_offset, content);
    }
    section_table += bytes_of(section);
  }
  std::string segment_table;
  for (SegmentHeader segment : segments_) {
    if (segment.p_filesz > 0 && !is_load(segment) && segment.p_type != ELF::PT_GNU_RELRO) {
      segment.p_offset = packed.moved_offset(segment.p_offset);
    } else if (segment.p_memsz > 0 || is_load(segment)) {
      segment.p_offset = packed.offset_of_address(segment.p_vaddr);
    }
    segment_table += bytes_of(segment);
  }

  ELF::Elf64_Ehdr header = header_;
  header.e_phoff = packed.moved_offset(header.e_phoff);
  header.e_phnum = segments_.size();
  header.e_shoff = round_up(file.size(), alignof(ELF::Elf64_Shdr));
  header.e_shnum = sections_.size();
  file.put(0, bytes_of(header));
  file.put(header.e_phoff, std::move(segment_table));
  file.put(header.e_shoff, std::move(section_table));
  return file;
}

}  // namespace rocroot
