// Reads what ld.so reads of an ELF file. The parts are found as ld.so finds them:
//
//   header --> program headers --> PT_INTERP    the path of ld.so, in a program
//     |                            PT_LOAD ...  which bytes of the file lie at which address
//     |                            PT_DYNAMIC   tags, each with a number or an address:
//     |                              DT_STRTAB               all names, each ended by a NUL
//     |                              DT_NEEDED, DT_SONAME, DT_RUNPATH, ...  offsets into those names
//     |                              DT_SYMTAB               the symbols; their number is not stated
//     |                              DT_VERSYM               a version number for each symbol
//     |                              DT_VERDEF, DT_VERNEED   linked lists that name those numbers
//     +--> section headers          optional, and ignored by ld.so
//
// A tool that damages a library tends to leave its section headers looking fine, so they serve only to find
// sections by name and to count the symbols.
#include "formats/elf/reader.h"

#include <llvm/Object/ELF.h>

#include <climits>
#include <tuple>

#include "base/byte_reader.h"
#include "base/containers.h"
#include "formats/elf/llvm_errors.h"

namespace rocroot {
namespace {

namespace ELF = llvm::ELF;

SymbolKind kind_of_symbol(unsigned type) {
  if (type == ELF::STT_FUNC || type == ELF::STT_GNU_IFUNC) return SymbolKind::function;
  if (type == ELF::STT_OBJECT || type == ELF::STT_COMMON) return SymbolKind::object;
  return type == ELF::STT_TLS ? SymbolKind::tls : SymbolKind::other;
}

// What the symbols of one ExportGroup share.
struct ExportKey {
  std::string_view version;
  bool hidden = false;
  SymbolKind kind = SymbolKind::function;
  bool weak = false;
  bool interposable = false;

  bool operator<(const ExportKey& other) const {
    return std::tie(version, hidden, kind, weak, interposable) <
           std::tie(other.version, other.hidden, other.kind, other.weak, other.interposable);
  }
};

struct SizedName {
  std::string_view name;
  uint64_t size = 0;

  bool operator<(const SizedName& other) const {
    return std::tie(name, size) < std::tie(other.name, other.size);
  }
};

ExportGroup export_group(const ExportKey& key, std::vector<SizedName> members) {
  std::sort(members.begin(), members.end());
  ExportGroup group{.version = std::string(key.version),
                    .hidden = key.hidden,
                    .kind = key.kind,
                    .weak = key.weak,
                    .interposable = key.interposable};
  group.names.reserve(members.size());
  for (const SizedName& member : members) {
    group.names.emplace_back(member.name);
    if (group.has_sizes()) group.sizes.push_back(member.size);
  }
  return group;
}

// The symbols that a file's relocations name, as sorted indices.
struct RelocatedSymbols {
  std::vector<uint64_t> all;
  // A program defines the data that it imports, and has the loader copy it in.
  std::vector<uint64_t> copied;
};

template <class Elf>
class ElfParser {
 public:
  explicit ElfParser(std::string_view bytes)
      : bytes_(bytes), file_(value_of(llvm::object::ELFFile<Elf>::create({bytes.data(), bytes.size()}))) {}

  ElfImage parse() {
    const auto& header = file_.getHeader();
    if (header.e_version != ELF::EV_CURRENT || header.e_type == ELF::ET_NONE ||
        header.e_type > ELF::ET_CORE) {
      fail("its header has an unknown version or type");
    }
    if (holds_only_debug_information()) {
      read_sections();
      return std::move(image_);
    }
    read_segments();
    read_sections();
    image_.has_segments = !segments_.empty();
    const auto* dynamic = segment(ELF::PT_DYNAMIC);
    const bool is_loadable = dynamic && dynamic->p_filesz > 0 && header.e_machine != ELF::EM_AMDGPU;
    if (is_loadable) read_dynamic(*dynamic);
    if (header.e_type == ELF::ET_DYN && !dynamic && header.e_machine != ELF::EM_AMDGPU)
      fail("it has no dynamic segment");
    return std::move(image_);
  }

 private:
  using Segment = typename Elf::Phdr;
  using Half = typename Elf::Half;
  using Word = typename Elf::Word;

  bool in_file(uint64_t offset, uint64_t size) const {
    return offset <= bytes_.size() && size <= bytes_.size() - offset;
  }

  const Segment* segment(unsigned type) const {
    return first_where(segments_, [&](const Segment& each) { return each.p_type == type; });
  }

  // Such a file keeps the headers of the one that it describes, with no bytes behind most of them.
  bool holds_only_debug_information() const {
    auto sections = file_.sections();
    if (!sections) {
      llvm::consumeError(sections.takeError());  // read_sections() reports it
      return false;
    }
    const bool has_dynamic_table =
        any_of(*sections, [](const auto& section) { return section.sh_type == ELF::SHT_DYNAMIC; });
    const bool lacks_its_code = any_of(*sections, [](const auto& section) {
      return section.sh_type == ELF::SHT_NOBITS && (section.sh_flags & ELF::SHF_EXECINSTR) != 0;
    });
    return lacks_its_code && !has_dynamic_table;
  }

  void read_segments() {
    ByteReader table(bytes_);
    const auto& header = file_.getHeader();
    if (header.e_phnum == 0) return;
    if (header.e_phentsize != sizeof(Segment) || !in_file(header.e_phoff, header.e_phnum * sizeof(Segment))) {
      fail("its program headers lie outside the file");
    }
    table.take(header.e_phoff);
    uint64_t last_address = 0;
    for (unsigned i = 0; i < header.e_phnum; ++i) {
      const Segment& each = segments_.emplace_back(table.read<Segment>());
      if (each.p_type != ELF::PT_LOAD || each.p_filesz == 0) continue;
      if (!in_file(each.p_offset, each.p_filesz))
        fail("it is truncated: a segment ends past the end of the file");
      if (each.p_filesz > each.p_memsz) fail("a segment is larger on disk than in memory");
      if ((each.p_vaddr - each.p_offset) % 4096 != 0 && each.p_align >= 4096)
        fail("a segment's address and offset are not aligned alike");
      if (each.p_vaddr < last_address) fail("its segments are out of order");
      last_address = each.p_vaddr;
    }
  }

  void read_sections() {
    const auto sections = value_of(file_.sections());
    if (sections.empty()) return;
    const auto names = value_of(file_.getSectionStringTable(sections));
    for (const auto& section : sections) {
      const auto name = value_of(file_.getSectionName(section, names));
      const bool has_bytes = section.sh_type != ELF::SHT_NOBITS && section.sh_type != ELF::SHT_NULL;
      const uint64_t size = has_bytes ? uint64_t{section.sh_size} : 0;
      if (size > 0 && !in_file(section.sh_offset, size))
        fail("it is truncated: a section ends past the end of the file");
      image_.sections[name.substr(0, 256).str()] = {section.sh_offset,
                                                    size > 0 ? bytes_.substr(section.sh_offset, size) : ""};
      if (section.sh_type == ELF::SHT_DYNSYM) symbol_count_ = size / sizeof(typename Elf::Sym);
    }
  }

  // From an address to the end of the segment that holds it. A later segment is mapped over an earlier.
  ByteReader mapped(uint64_t address, std::string_view what) const {
    for (auto each = segments_.rbegin(); each != segments_.rend(); ++each) {
      if (each->p_type != ELF::PT_LOAD || address < each->p_vaddr ||
          address - each->p_vaddr >= each->p_filesz)
        continue;
      return ByteReader(bytes_.substr(each->p_offset, each->p_filesz)).at(address - each->p_vaddr);
    }
    fail("its {} is in no loaded segment", what);
  }

  std::string_view string(uint64_t offset) {
    const size_t end = strings_.find('\0', offset);
    if (end == std::string_view::npos) fail("a name lies outside its string table");
    // Names may share their tails, but not so much that copying them outgrows the file many times.
    name_bytes_ += end - offset;
    if (name_bytes_ > 16 * strings_.size() + (1 << 20)) fail("its names overlap beyond reason");
    string_uses_.push_back(offset);
    return strings_.substr(offset, end - offset);
  }

  void read_dynamic(const Segment& dynamic) {
    std::map<int64_t, std::vector<uint64_t>> libraries;  // by tag, the offsets of their names
    ByteReader table = mapped(dynamic.p_vaddr, "dynamic table");
    while (true) {
      const auto item = table.read<typename Elf::Dyn>();
      if (item.getTag() == ELF::DT_NULL) break;
      if (item.getTag() == ELF::DT_NEEDED || item.getTag() == ELF::DT_FILTER ||
          item.getTag() == ELF::DT_AUXILIARY)
        libraries[item.getTag()].push_back(item.getVal());
      tags_[item.getTag()] = item.getVal();
    }
    if (!tags_.contains(ELF::DT_STRTAB) || !tags_.contains(ELF::DT_SYMTAB))
      fail("its dynamic table names no symbol or string table");
    strings_ = mapped(tags_[ELF::DT_STRTAB], "string table").take(tags_[ELF::DT_STRSZ]);
    if (!strings_.starts_with('\0')) fail("its dynamic table does not point at a string table");

    ElfFacts& facts = image_.dynamic.emplace();
    const auto& header = file_.getHeader();
    facts.machine = fmt::format("{}/{}", lower(ELF::convertEMachineToArchName(header.e_machine)),
                                Elf::Is64Bits ? 64 : 32);
    const Segment* stack = segment(ELF::PT_GNU_STACK);
    facts.executable_stack = stack ? (stack->p_flags & ELF::PF_X) != 0 : header.e_machine == ELF::EM_X86_64;
    facts.has_relr = tags_.contains(ELF::DT_RELR);
    for (const uint64_t offset : libraries[ELF::DT_NEEDED]) facts.needed.emplace_back(string(offset));
    for (const uint64_t offset : libraries[ELF::DT_FILTER]) facts.filters.emplace_back(string(offset));
    for (const uint64_t offset : libraries[ELF::DT_AUXILIARY]) facts.auxiliaries.emplace_back(string(offset));
    if (const auto* offset = lookup(tags_, ELF::DT_SONAME)) facts.soname = string(*offset);
    read_program_facts(facts);
    read_version_definitions(facts);
    read_version_needs(facts);
    read_symbols(facts);
    read_search_path(facts);
  }

  void read_program_facts(ElfFacts& facts) {
    const Segment* interpreter = segment(ELF::PT_INTERP);
    const bool is_marked_pie = (tags_[ELF::DT_FLAGS_1] & ELF::DF_1_PIE) != 0;
    // A library may name an interpreter too, as libc.so.6 does, but it then has a SONAME.
    facts.is_program =
        file_.getHeader().e_type == ELF::ET_EXEC || is_marked_pie || (interpreter && facts.soname.empty());
    facts.is_static_pie = is_marked_pie && !interpreter;
    if (!facts.is_program || !interpreter) return;
    if (!in_file(interpreter->p_offset, interpreter->p_filesz))
      fail("the name of its interpreter lies outside it");
    const std::string_view path =
        bytes_.substr(interpreter->p_offset, std::min<uint64_t>(interpreter->p_filesz, PATH_MAX));
    facts.interpreter = path.substr(0, path.find('\0'));
  }

  // Both version tables are linked lists of bounded length.
  template <class Record>
  static void walk(ByteReader at, const std::function<uint32_t(const Record&, ByteReader)>& visit) {
    constexpr size_t most_versions = ELF::VERSYM_VERSION;
    for (size_t count = 0; count < most_versions; ++count) {
      const uint32_t next = visit(at.at(0).read<Record>(), at);
      if (next == 0) return;
      at.take(next);
    }
    fail("a version table has no end");
  }

  void read_version_definitions(ElfFacts& facts) {
    if (!tags_.contains(ELF::DT_VERDEF)) return;
    walk<typename Elf::Verdef>(
        mapped(tags_[ELF::DT_VERDEF], "version table"), [&](const auto& record, ByteReader at) {
          if (record.vd_version != ELF::VER_DEF_CURRENT) fail("its version definitions are garbled");
          const std::string_view name =
              string(at.at(record.vd_aux).template read<typename Elf::Verdaux>().vda_name);
          if ((record.vd_flags & ELF::VER_FLG_BASE) == 0) {
            defined_versions_[record.vd_ndx & ELF::VERSYM_VERSION] = name;
            facts.versions.emplace_back(name);
          }
          return record.vd_next;
        });
  }

  void read_version_needs(ElfFacts& facts) {
    facts.imports.emplace_back();  // for symbols with no version
    if (!tags_.contains(ELF::DT_VERNEED)) return;
    walk<typename Elf::Verneed>(
        mapped(tags_[ELF::DT_VERNEED], "version table"), [&](const auto& file, ByteReader at) {
          if (file.vn_version != ELF::VER_NEED_CURRENT) fail("its version needs are garbled");
          walk<typename Elf::Vernaux>(at.at(file.vn_aux), [&](const auto& version, ByteReader /*at*/) {
            if (facts.imports.size() > ELF::VERSYM_VERSION) fail("a version table has no end");
            needed_versions_[version.vna_other & ELF::VERSYM_VERSION] = facts.imports.size();
            facts.imports.push_back({.file = std::string(string(file.vn_file)),
                                     .version = std::string(string(version.vna_name)),
                                     .version_is_optional = (version.vna_flags & ELF::VER_FLG_WEAK) != 0});
            return version.vna_next;
          });
          return file.vn_next;
        });
  }

  // Without section headers, the symbols that matter are those that ld.so can reach: definitions through the
  // hash table, and imports through the relocations that use them.
  uint64_t count_symbols(const RelocatedSymbols& relocated) {
    if (symbol_count_) return *symbol_count_;
    return std::max(count_symbols_by_hash(), relocated.all.empty() ? 0 : relocated.all.back() + 1);
  }

  RelocatedSymbols relocated_symbols() {
    RelocatedSymbols symbols;
    // Most relocations are relative ones, which name no symbol. They come first, and a tag counts them.
    read_relocations<typename Elf::Rela>(ELF::DT_RELA, ELF::DT_RELASZ, tags_[ELF::DT_RELACOUNT], symbols);
    read_relocations<typename Elf::Rel>(ELF::DT_REL, ELF::DT_RELSZ, tags_[ELF::DT_RELCOUNT], symbols);
    if (tags_[ELF::DT_PLTREL] == ELF::DT_RELA) {
      read_relocations<typename Elf::Rela>(ELF::DT_JMPREL, ELF::DT_PLTRELSZ, 0, symbols);
    } else {
      read_relocations<typename Elf::Rel>(ELF::DT_JMPREL, ELF::DT_PLTRELSZ, 0, symbols);
    }
    sort_unique(symbols.all);
    sort_unique(symbols.copied);
    return symbols;
  }

  template <class Relocation>
  void read_relocations(int64_t address_tag, int64_t size_tag, uint64_t to_skip, RelocatedSymbols& symbols) {
    if (!tags_.contains(address_tag) || tags_[size_tag] == 0) return;
    ByteReader table(mapped(tags_[address_tag], "relocation table").take(tags_[size_tag]));
    table.take(std::min(to_skip, table.rest().size() / sizeof(Relocation)) * sizeof(Relocation));
    const unsigned machine = file_.getHeader().e_machine;
    while (!table.rest().empty()) {
      const auto relocation = table.read<Relocation>();
      const uint32_t symbol = relocation.getSymbol(false);
      const uint32_t type = relocation.getType(false);
      if (symbol != 0) symbols.all.push_back(symbol);
      const bool is_copy = (machine == ELF::EM_X86_64 && type == ELF::R_X86_64_COPY) ||
                           (machine == ELF::EM_AARCH64 && type == ELF::R_AARCH64_COPY);
      if (is_copy) symbols.copied.push_back(symbol);
    }
  }

  // DT_HASH states the count. DT_GNU_HASH sorts the symbols into chains, each ended by a hash with its lowest
  // bit set, so the count is found at the end of the chain that starts last.
  uint64_t count_symbols_by_hash() {
    if (tags_.contains(ELF::DT_HASH))
      return mapped(tags_[ELF::DT_HASH], "hash table").at(4).template read<Word>();
    ByteReader table = mapped(tags_[ELF::DT_GNU_HASH], "hash table");
    const auto [buckets, first_hashed, filter_words, shift] = table.read<std::array<Word, 4>>();
    table.take(uint64_t{filter_words} * sizeof(typename Elf::Addr));
    uint64_t last = 0;
    for (uint32_t i = 0; i < buckets; ++i) last = std::max<uint64_t>(last, table.read<Word>());
    if (last < first_hashed) return first_hashed;
    table.take((last - first_hashed) * sizeof(Word));
    while ((table.read<Word>() & 1) == 0) ++last;
    return last + 1;
  }

  void read_symbols(ElfFacts& facts) {
    const RelocatedSymbols relocated = relocated_symbols();
    const uint64_t count = count_symbols(relocated);
    const bool binds_to_itself = facts.is_program || tags_.contains(ELF::DT_SYMBOLIC) ||
                                 (tags_[ELF::DT_FLAGS] & ELF::DF_SYMBOLIC) != 0;
    ByteReader symbols = mapped(tags_[ELF::DT_SYMTAB], "symbol table");
    facts.has_version_table = tags_.contains(ELF::DT_VERSYM);
    ByteReader versions = facts.has_version_table ? mapped(tags_[ELF::DT_VERSYM], "version table") : symbols;
    std::map<ExportKey, std::vector<SizedName>> exports;
    for (uint64_t index = 0; index < count; ++index) {
      const auto symbol = symbols.read<typename Elf::Sym>();
      const unsigned marked = facts.has_version_table ? uint16_t{versions.read<Half>()} : 0;
      const unsigned version = marked & ELF::VERSYM_VERSION;
      const std::string_view name = string(symbol.st_name);
      if (name.empty() || symbol.getBinding() == ELF::STB_LOCAL) continue;
      const size_t* need = lookup(needed_versions_, version);
      const std::string_view* defined = lookup(defined_versions_, version);
      if (version > ELF::VER_NDX_GLOBAL && !need && !defined)
        fail("a symbol has a version that no table lists");
      if (symbol.isUndefined() ||
          std::binary_search(relocated.copied.begin(), relocated.copied.end(), index)) {
        ImportGroup& group = facts.imports[need ? *need : 0];
        Strings& names = symbol.getBinding() == ELF::STB_WEAK ? group.weak_names : group.names;
        names.emplace_back(name);
      } else if (symbol.getVisibility() == ELF::STV_DEFAULT || symbol.getVisibility() == ELF::STV_PROTECTED) {
        if (symbol.isAbsolute() && defined && name == *defined) continue;  // it only marks the version
        const ExportKey key{
            .version = defined ? *defined : "",
            .hidden = (marked & ELF::VERSYM_HIDDEN) != 0,
            .kind = kind_of_symbol(symbol.getType()),
            .weak = symbol.getBinding() != ELF::STB_GLOBAL,
            .interposable = !binds_to_itself && symbol.getVisibility() == ELF::STV_DEFAULT &&
                            std::binary_search(relocated.all.begin(), relocated.all.end(), index)};
        exports[key].push_back({name, symbol.st_size});
      }
    }
    for (ImportGroup& group : facts.imports) {
      sort_unique(group.names);
      sort_unique(group.weak_names);
    }
    for (auto& [key, members] : exports) facts.exports.push_back(export_group(key, std::move(members)));
  }

  // Also finds how much of the path can be overwritten. Linkers store a string that is the tail of another
  // only once, so a symbol's name may be the end of the path, or the path the end of a name.
  void read_search_path(ElfFacts& facts) {
    const std::vector<uint64_t> other_uses = std::move(string_uses_);
    const uint64_t* rpath = lookup(tags_, ELF::DT_RPATH);
    const uint64_t* runpath = lookup(tags_, ELF::DT_RUNPATH);
    if (rpath) facts.rpath = string(*rpath);
    if (runpath) facts.runpath = string(*runpath);
    if (!facts.search_path() || facts.search_path()->empty()) return;
    const uint64_t start = runpath ? *runpath : *rpath;
    const uint64_t whole_string_start = strings_.rfind('\0', start) + 1;
    uint64_t room = facts.search_path()->size();
    for (const uint64_t use : other_uses) {
      if (use >= whole_string_start && use <= start) return;
      if (use > start && use < start + facts.search_path()->size()) room = std::min(room, use - start - 1);
    }
    image_.search_path_slot =
        StringSlot{static_cast<uint64_t>(strings_.data() - bytes_.data()) + start, room};
  }

  std::string_view bytes_;
  llvm::object::ELFFile<Elf> file_;
  ElfImage image_;
  std::vector<Segment> segments_;
  std::map<int64_t, uint64_t> tags_;
  std::optional<uint64_t> symbol_count_;
  std::string_view strings_;
  std::vector<uint64_t> string_uses_;  // the offset of each name read so far
  uint64_t name_bytes_ = 0;
  std::map<unsigned, std::string_view> defined_versions_;
  std::map<unsigned, size_t> needed_versions_;  // to an index of the imports
};

}  // namespace

ElfImage parse_elf(std::string_view bytes) {
  using namespace llvm::object;
  if (bytes.size() < sizeof(ELF32LE::Ehdr)) fail("it is truncated: the header is incomplete");
  const auto [word_size, byte_order] = getElfArchType({bytes.data(), bytes.size()});
  if (word_size == ELF::ELFCLASS64 && byte_order == ELF::ELFDATA2LSB)
    return ElfParser<ELF64LE>(bytes).parse();
  if (word_size == ELF::ELFCLASS32 && byte_order == ELF::ELFDATA2LSB)
    return ElfParser<ELF32LE>(bytes).parse();
  if (word_size == ELF::ELFCLASS64 && byte_order == ELF::ELFDATA2MSB)
    return ElfParser<ELF64BE>(bytes).parse();
  if (word_size == ELF::ELFCLASS32 && byte_order == ELF::ELFDATA2MSB)
    return ElfParser<ELF32BE>(bytes).parse();
  fail("its header has an unknown word size or byte order");
}

}  // namespace rocroot
