// A search path is a string in the dynamic string table, and an entry in the dynamic table. Where both have
// room, they are overwritten. A table that has to grow is copied to a new segment after all the others:
//
//   before   | header | program headers  | notes | strings | code and data |                   symbols,
//   section headers | after    | header | program headers, 1 more  |         | code and data | notes |
//   strings + | symbols, section headers |
//
// The program headers stay where they are, since strip and patchelf spoil a file that has them elsewhere. So
// the one more that the segment needs takes the place of whatever followed them, which joins the new segment.
// Only tables that ld.so finds through a header or a tag are moved, so no code or data changes its address.
//
// A program with fixed addresses has free ones below it. Its new segment goes there, with the headers, since
// patchelf takes such a program's tables to lie before its code.
#include "formats/elf/search_path.h"

#include "base/containers.h"
#include "formats/elf/edit.h"
#include "formats/elf/reader.h"
#include "formats/slim/elf_layout.h"
#include "formats/slim/pieces.h"

namespace rocroot {
namespace {

namespace ELF = llvm::ELF;

template <class Item>
std::string bytes_of_table(const std::vector<Item>& items) {
  std::string bytes;
  for (const Item& item : items) bytes += bytes_of(item);
  return bytes;
}

// Bytes that move to the new segment.
struct MovedBlock {
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t old_size = 0;
  std::string bytes;
  uint64_t new_offset = 0;
  uint64_t new_address = 0;

  bool holds(uint64_t at) const { return at >= offset && at - offset < old_size; }
};

class SearchPathEditor {
 public:
  explicit SearchPathEditor(std::string_view elf)
      : layout_(read_elf_layout(elf)),
        image_(parse_elf(elf)),
        contents_(elf),
        header_(layout_.header),
        segments_(layout_.segments),
        sections_(layout_.sections.begin(), layout_.sections.end()),
        insertion_(elf.size()) {
    if (!image_.dynamic) fail("it is not dynamically linked");
    if (any_of(segments_, [](const auto& segment) {
          constexpr uint64_t largest_alignment = 16 << 20;
          return segment.p_type == ELF::PT_LOAD && segment.p_align > largest_alignment;
        }))
      fail("a segment has an unusual alignment");
    for (const DynamicEntry& entry : layout_.dynamic) entries_.push_back({entry.tag, {entry.value}});
  }

  void apply(const SearchPathEdit& edit) {
    const auto& [search_path, tag, more_needed] = edit;
    const uint64_t string = place_search_path(search_path);
    for (const std::string& name : more_needed) entries_.push_back({ELF::DT_NEEDED, {append_string(name)}});
    std::erase_if(entries_, [](const auto& entry) {
      return entry.d_tag == ELF::DT_RPATH || entry.d_tag == ELF::DT_RUNPATH;
    });
    if (!search_path.empty())
      entries_.push_back({tag == SearchTag::rpath ? ELF::DT_RPATH : ELF::DT_RUNPATH, {string}});
    const ELF::Elf64_Phdr dynamic = *segment_of_type(ELF::PT_DYNAMIC);
    if (layout_.offset_of(dynamic.p_vaddr) != dynamic.p_offset ||
        dynamic.p_filesz > layout_.memory_at(dynamic.p_vaddr).rest().size())
      fail("its dynamic table is not where its header says");
    const size_t room = dynamic.p_filesz / sizeof(ELF::Elf64_Dyn);
    const bool dynamic_fits = entries_.size() < room;
    entries_.resize(std::max(entries_.size() + 1, room), {ELF::DT_NULL, {0}});
    if (!dynamic_fits) move(dynamic.p_offset, dynamic.p_filesz).bytes = bytes_of_table(entries_);
    if (!moved_.empty())
      add_segment({.p_type = ELF::PT_LOAD,
                   .p_flags = dynamic_fits ? ELF::PF_R : ELF::PF_R | ELF::PF_W,
                   .p_align = 4096});
    patches_.push_back({segment_of_type(ELF::PT_DYNAMIC)->p_offset, bytes_of_table(entries_)});
  }

  void write(const File& out) const {
    Pieces file = contents_.part(0, insertion_);
    file.put(insertion_ + inserted_size_, contents_.part(insertion_, contents_.size() - insertion_));
    for (const MovedBlock& block : moved_) file.put(block.new_offset, block.bytes);
    for (const Patch& patch : patches_) file.put(patch.offset, patch.bytes);
    file.write_to(out);
  }

 private:
  ELF::Elf64_Phdr* segment_of_type(unsigned type) {
    return first_where(segments_, [&](const auto& segment) { return segment.p_type == type; });
  }

  // The segment that loads this byte of the file. Null if none does.
  const ELF::Elf64_Phdr* load_holding(uint64_t offset) const {
    return first_where(segments_, [&](const auto& segment) {
      return segment.p_type == ELF::PT_LOAD && offset >= segment.p_offset &&
             offset - segment.p_offset < segment.p_filesz;
    });
  }

  uint64_t& value_of_tag(int64_t tag) {
    ELF::Elf64_Dyn* entry = first_where(entries_, [&](const auto& each) { return each.d_tag == tag; });
    if (!entry) fail("its dynamic table is incomplete");
    return entry->d_un.d_val;
  }

  MovedBlock& move(uint64_t offset, uint64_t size) {
    if (MovedBlock* known = first_where(moved_, [&](const MovedBlock& block) { return block.holds(offset); }))
      return *known;
    const ELF::Elf64_Phdr* load = load_holding(offset);
    if (!load) fail("one of its tables is in no loaded segment");
    if (size > layout_.bytes.size() - offset) fail("one of its tables ends past the end of the file");
    const std::string bytes = contents_.part(offset, size).joined();
    return moved_.emplace_back(MovedBlock{offset, load->p_vaddr + (offset - load->p_offset), size, bytes});
  }

  // These two return where the text is in the string table.
  uint64_t place_search_path(std::string_view text) {
    if (image_.dynamic->search_path() == text)
      return value_of_tag(image_.dynamic->runpath ? ELF::DT_RUNPATH : ELF::DT_RPATH);
    const uint64_t table = layout_.offset_of(value_of_tag(ELF::DT_STRTAB));
    const std::optional<StringSlot>& slot = image_.search_path_slot;
    const bool fits = slot && text.size() <= slot->room;
    // The old text is wiped in any case, since it may name a folder of the machine that built the file.
    if (slot) {
      std::string bytes(fits ? text : "");
      bytes.resize(slot->room + 1);
      contents_.put(slot->offset, std::move(bytes));
    }
    if (fits) return slot->offset - table;
    return text.empty() ? 0 : append_string(text);
  }

  uint64_t append_string(std::string_view text) {
    const uint64_t table = layout_.offset_of(value_of_tag(ELF::DT_STRTAB));
    uint64_t& size = value_of_tag(ELF::DT_STRSZ);
    std::string& strings = move(table, size).bytes;
    strings.append(text).push_back('\0');
    return std::exchange(size, strings.size());
  }

  // The segment of notes, or of the interpreter's name, that the section is part of. It has to move as a
  // whole.
  const ELF::Elf64_Phdr* segment_around(const ELF::Elf64_Shdr& section) const {
    return first_where(segments_, [&](const auto& segment) {
      return (segment.p_type == ELF::PT_NOTE || segment.p_type == ELF::PT_INTERP) &&
             section.sh_offset >= segment.p_offset && section.sh_offset - segment.p_offset < segment.p_filesz;
    });
  }

  // Moves what follows the program headers. False, with nothing moved, if that cannot be done.
  bool make_room_for_one_more_header() {
    constexpr std::array<unsigned, 9> found_by_tag{
        ELF::SHT_DYNSYM,     ELF::SHT_STRTAB,      ELF::SHT_HASH, ELF::SHT_GNU_HASH, ELF::SHT_GNU_versym,
        ELF::SHT_GNU_verdef, ELF::SHT_GNU_verneed, ELF::SHT_RELA, ELF::SHT_NOTE};
    const uint64_t start = header_.e_phoff + segments_.size() * sizeof(ELF::Elf64_Phdr);
    const uint64_t end = start + sizeof(ELF::Elf64_Phdr);
    const ELF::Elf64_Phdr* load = load_holding(header_.e_phoff);
    if (sections_.empty() || !load || load != load_holding(end - 1)) return false;
    std::vector<ELF::Elf64_Shdr> in_the_way = sections_;
    std::erase_if(in_the_way, [&](const auto& section) {
      return section.sh_type == ELF::SHT_NOBITS || section.sh_size == 0 || section.sh_offset >= end ||
             section.sh_offset + section.sh_size <= start;
    });
    const auto can_move = [&](const auto& section) {
      return contains(found_by_tag, section.sh_type) || segment_around(section);
    };
    if (!all_of(in_the_way, can_move)) return false;
    for (const ELF::Elf64_Shdr& section : in_the_way) {
      const ELF::Elf64_Phdr* around = segment_around(section);
      move(around ? around->p_offset : section.sh_offset, around ? around->p_filesz : section.sh_size);
    }
    return true;
  }

  // Puts the blocks in the segment, after `used` bytes.
  void fill_segment(ELF::Elf64_Phdr& load, uint64_t used) {
    std::sort(moved_.begin(), moved_.end(),
              [](const MovedBlock& a, const MovedBlock& b) { return a.offset < b.offset; });
    // llvm-strip 14 misplaces a loaded segment that starts with a note or the interpreter's name.
    std::stable_partition(moved_.begin(), moved_.end(), [&](const MovedBlock& block) {
      return block.address == value_of_tag(ELF::DT_STRTAB);
    });
    for (MovedBlock& block : moved_) {
      used = round_up(used, 8);
      block.new_offset = load.p_offset + used;
      block.new_address = load.p_vaddr + used;
      used += block.bytes.size();
    }
    load.p_paddr = load.p_vaddr;
    load.p_filesz = load.p_memsz = used;
  }

  // False, with nothing changed, if there are no free addresses for it.
  bool place_before_all(ELF::Elf64_Phdr& load, uint64_t headers_size) {
    constexpr uint64_t lowest_address = 64 << 10;  // Linux maps nothing below it
    const ELF::Elf64_Phdr* first = segment_of_type(ELF::PT_LOAD);
    uint64_t size = sizeof header_ + headers_size;
    for (const MovedBlock& block : moved_) size += block.bytes.size() + 8;
    size = round_up(size, std::max(first->p_align, load.p_align));
    if (header_.e_type != ELF::ET_EXEC || first->p_offset != 0 || first->p_vaddr < lowest_address + size)
      return false;
    load.p_vaddr = first->p_vaddr - size;
    fill_segment(load, sizeof header_ + headers_size);
    // patchelf puts a longer dynamic table in the room that is left, and ld.so writes to that table.
    load.p_filesz = load.p_memsz = size;
    load.p_flags |= ELF::PF_W;
    header_.e_phoff = sizeof header_;
    insertion_ = 0;
    inserted_size_ = size;
    return true;
  }

  void place_after_all(ELF::Elf64_Phdr& load, uint64_t headers_size) {
    constexpr uint64_t table_alignment = 64;
    const bool headers_stay = make_room_for_one_more_header();
    uint64_t end_in_memory = 0;
    insertion_ = 0;
    for (const ELF::Elf64_Phdr& segment : segments_) {
      if (segment.p_type != ELF::PT_LOAD) continue;
      if (segment.p_filesz > 0) insertion_ = std::max(insertion_, segment.p_offset + segment.p_filesz);
      end_in_memory = std::max(end_in_memory, segment.p_vaddr + segment.p_memsz);
      load.p_align = std::max(load.p_align, segment.p_align);
    }
    load.p_offset = round_up(insertion_, table_alignment);
    load.p_vaddr = round_up(end_in_memory, load.p_align) + load.p_offset % load.p_align;
    fill_segment(load, headers_stay ? 0 : headers_size);
    if (!headers_stay) header_.e_phoff = load.p_offset;
    inserted_size_ = round_up(load.p_offset + load.p_filesz - insertion_, table_alignment);
  }

  void add_segment(ELF::Elf64_Phdr load) {
    const uint64_t headers_size = (segments_.size() + 1) * sizeof(ELF::Elf64_Phdr);
    if (!place_before_all(load, headers_size)) place_after_all(load, headers_size);
    follow_moved_blocks();
    // The loaded segments are listed by address.
    const auto is_load = [](const auto& segment) { return segment.p_type == ELF::PT_LOAD; };
    const auto after_last = std::find_if(segments_.rbegin(), segments_.rend(), is_load).base();
    segments_.insert(insertion_ == 0 ? std::find_if(segments_.begin(), segments_.end(), is_load) : after_last,
                     load);
    const ELF::Elf64_Phdr* holder = load_holding(header_.e_phoff);
    if (ELF::Elf64_Phdr* headers = segment_of_type(ELF::PT_PHDR); headers && holder) {
      headers->p_offset = header_.e_phoff;
      headers->p_vaddr = headers->p_paddr = holder->p_vaddr + (header_.e_phoff - holder->p_offset);
      headers->p_filesz = headers->p_memsz = headers_size;
    }
    if (header_.e_shoff >= insertion_ && !sections_.empty()) header_.e_shoff += inserted_size_;
    header_.e_phnum = segments_.size();
    patches_.push_back({0, bytes_of(header_)});
    patches_.push_back({header_.e_phoff, bytes_of_table(segments_)});
    patches_.push_back({header_.e_shoff, bytes_of_table(sections_)});
  }

  // Corrects each header and tag that says where something is.
  void follow_moved_blocks() {
    // Returns whether the part has moved. One that was a whole block grows with it.
    const auto follow = [&](uint64_t& offset, uint64_t& address, uint64_t& size) {
      const MovedBlock* block =
          first_where(moved_, [&](const MovedBlock& each) { return each.holds(offset); });
      if (!block || size == 0) return false;
      if (offset == block->offset && size >= block->old_size) size = block->bytes.size();
      address = block->new_address + (offset - block->offset);
      offset = block->new_offset + (offset - block->offset);
      return true;
    };
    // What is loaded lies wholly on one side of the insertion, even where an empty part is at its very edge.
    const uint64_t shift_of_loaded = insertion_ == 0 ? inserted_size_ : 0;
    for (ELF::Elf64_Phdr& segment : segments_) {
      const bool names_one_table = segment.p_type != ELF::PT_LOAD && segment.p_type != ELF::PT_GNU_RELRO &&
                                   segment.p_type != ELF::PT_TLS;
      if (names_one_table && follow(segment.p_offset, segment.p_vaddr, segment.p_filesz)) {
        segment.p_paddr = segment.p_vaddr;
        segment.p_memsz = segment.p_filesz;
      } else if (segment.p_type != ELF::PT_GNU_STACK) {
        segment.p_offset += shift_of_loaded;
      }
    }
    for (ELF::Elf64_Shdr& section : sections_) {
      if ((section.sh_flags & ELF::SHF_ALLOC) == 0) {
        if (section.sh_type != ELF::SHT_NULL && section.sh_offset >= insertion_)
          section.sh_offset += inserted_size_;
      } else if (section.sh_type == ELF::SHT_NOBITS) {
        // mold gives such a section the offset 0.
        if (section.sh_offset > 0) section.sh_offset += shift_of_loaded;
      } else if (!follow(section.sh_offset, section.sh_addr, section.sh_size)) {
        section.sh_offset += shift_of_loaded;
      }
    }
    for (ELF::Elf64_Dyn& entry : entries_) {
      const MovedBlock* block =
          first_where(moved_, [&](const MovedBlock& each) { return each.address == entry.d_un.d_ptr; });
      const bool is_address = contains(name_table_tags, entry.d_tag) || entry.d_tag == ELF::DT_RELA ||
                              entry.d_tag == ELF::DT_JMPREL;
      if (block && is_address) entry.d_un.d_ptr = block->new_address;
    }
  }

  const ElfLayout layout_;  // of the original
  ElfImage image_;
  Pieces contents_;  // at the original's offsets
  ELF::Elf64_Ehdr header_;
  std::vector<ELF::Elf64_Phdr> segments_;
  std::vector<ELF::Elf64_Shdr> sections_;
  std::vector<ELF::Elf64_Dyn> entries_;

  std::vector<MovedBlock> moved_;
  uint64_t insertion_;  // the bytes from here on make way for the new segment
  uint64_t inserted_size_ = 0;
  std::vector<Patch> patches_;  // at their offsets in the new file
};

}  // namespace

void write_with_search_path(std::string_view elf, const SearchPathEdit& edit, const File& out) {
  SearchPathEditor editor(elf);
  editor.apply(edit);
  editor.write(out);
}

}  // namespace rocroot
