// A code object is an ELF file, which LLVM's AMDGPUUsage describes. Three of its parts tell of a kernel K:
//
//   a note of owner "AMDGPU" and type 32, in MessagePack; a file that was linked from several has several:
//     {amdhsa.kernels: [{.symbol: "K.kd", .vgpr_count: 24, .sgpr_count: 14, ...}, ...], amdhsa.target: "..."}
//   the symbol K.kd, a descriptor of 64 bytes from which the GPU launches it
//   the symbol K, its code
//
// A library may have 400,000 kernels, so the notes are read in one pass, with no tree of values built.
#include "formats/device/code_object.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include "base/byte_reader.h"
#include "base/containers.h"
#include "formats/elf/llvm_errors.h"
#include "model/kernels/occupancy.h"

namespace rocroot {
namespace {

using GpuElf = llvm::object::ELFFile<llvm::object::ELF64LE>;

constexpr std::string_view descriptor_suffix = ".kd";

class MetadataCursor {
 public:
  explicit MetadataCursor(std::string_view note) : reader_(llvm::StringRef(note)) {}

  uint64_t map_size() { return next(llvm::msgpack::Type::Map, "a map").Length; }
  uint64_t array_size() { return next(llvm::msgpack::Type::Array, "an array").Length; }
  std::string_view text() { return next(llvm::msgpack::Type::String, "a string").Raw; }

  uint32_t number() {
    using llvm::msgpack::Type;
    const llvm::msgpack::Object& value = next();
    // A negative number reads as a huge one.
    if ((value.Kind != Type::UInt && value.Kind != Type::Int) || value.UInt > UINT32_MAX)
      fail("its metadata has something else where a figure belongs");
    return value.UInt;
  }

  void skip() {
    for (uint64_t left = 1; left > 0; --left) {
      const llvm::msgpack::Object& value = next();
      if (value.Kind == llvm::msgpack::Type::Array) left += value.Length;
      if (value.Kind == llvm::msgpack::Type::Map) left += 2 * value.Length;
    }
  }

 private:
  const llvm::msgpack::Object& next() {
    if (!value_of(reader_.read(value_))) fail("its metadata ends early");
    return value_;
  }

  const llvm::msgpack::Object& next(llvm::msgpack::Type type, const char* expected) {
    if (next().Kind != type) fail("its metadata has something else where {} belongs", expected);
    return value_;
  }

  llvm::msgpack::Reader reader_;
  llvm::msgpack::Object value_;
};

struct KernelParts {
  CodeObjectKernel kernel;
  LaunchNeeds needs;
  bool has_descriptor = false;
  std::optional<GpuElf::Elf_Sym> function;
};

KernelParts read_kernel_entry(MetadataCursor& in) {
  std::optional<uint32_t> vgpr;
  std::optional<uint32_t> sgpr;
  std::optional<uint32_t> scratch;
  std::optional<uint32_t> lds;
  uint32_t vgpr_spills = 0;
  uint32_t sgpr_spills = 0;
  KernelParts parts;
  std::string_view descriptor;
  for (uint64_t left = in.map_size(); left > 0; --left) {
    const std::string_view key = in.text();
    // clang-format off
    if (key == ".symbol") descriptor = in.text();
    else if (key == ".vgpr_count") vgpr = in.number();
    else if (key == ".sgpr_count") sgpr = in.number();
    else if (key == ".vgpr_spill_count") vgpr_spills = in.number();
    else if (key == ".sgpr_spill_count") sgpr_spills = in.number();
    else if (key == ".private_segment_fixed_size") scratch = in.number();
    else if (key == ".group_segment_fixed_size") lds = in.number();
    else if (key == ".wavefront_size") parts.needs.wave_width = in.number();
    else if (key == ".max_flat_workgroup_size") parts.needs.most_threads = in.number();
    else in.skip();
    // clang-format on
  }
  if (!descriptor.ends_with(descriptor_suffix) || !vgpr || !sgpr || !scratch || !lds)
    fail("its metadata lacks a kernel's symbol or one of its figures");
  descriptor.remove_suffix(descriptor_suffix.size());
  parts.kernel = {descriptor, {*vgpr, *sgpr, *scratch, *lds, vgpr_spills + sgpr_spills, vgpr_spills}};
  parts.needs.sgpr = *sgpr;
  parts.needs.lds = *lds;
  return parts;
}

class CodeObjectReader {
 public:
  explicit CodeObjectReader(std::string_view bytes)
      : file_(value_of(GpuElf::create(bytes))), sections_(value_of(file_.sections())) {}

  CodeObject read(const Target& otherwise) {
    object_.target = otherwise;
    read_notes();
    read_symbols();
    const GpuLimits* gpu = limits_of_gpu(object_.target);
    object_.kernels.reserve(kernels_.size());
    for (KernelParts& parts : kernels_) {
      if (!parts.has_descriptor || !parts.function)
        fail("its symbols lack the kernel {:.80}", printable(parts.kernel.symbol));
      parts.kernel.code = code_of_kernel(parts);
      if (gpu) parts.kernel.resources.occupancy = occupancy(*gpu, parts.needs);
      object_.kernels.push_back(parts.kernel);
    }
    return std::move(object_);
  }

 private:
  void read_notes() {
    bool has_metadata = false;
    for (const auto& section : sections_) {
      if (section.sh_type != llvm::ELF::SHT_NOTE) continue;
      ByteReader notes(contents_of(section));
      while (!notes.rest().empty()) {
        const auto header = notes.read<llvm::ELF::Elf64_Nhdr>();
        const std::string_view owner = notes.take(llvm::alignTo(header.n_namesz, 4));
        const std::string_view payload = notes.take(llvm::alignTo(header.n_descsz, 4));
        if (header.n_type != llvm::ELF::NT_AMDGPU_METADATA || !owner.starts_with("AMDGPU")) continue;
        read_metadata(MetadataCursor(payload));
        has_metadata = true;
      }
    }
    if (!has_metadata) fail("it has no metadata");
  }

  void read_metadata(MetadataCursor in) {
    bool lists_kernels = false;
    for (uint64_t left = in.map_size(); left > 0; --left) {
      const std::string_view key = in.text();
      if (key == "amdhsa.kernels") {
        for (uint64_t kernels = in.array_size(); kernels > 0; --kernels)
          kernels_.push_back(read_kernel_entry(in));
        lists_kernels = true;
      } else if (key == "amdhsa.target") {
        const std::string_view triple = in.text();
        if (has(triple, "-gfx")) object_.target = Target(triple.substr(triple.find("-gfx") + 1));
      } else {
        in.skip();
      }
    }
    if (!lists_kernels) fail("its metadata has no list of kernels");
  }

  // A stripped file has only the dynamic symbols, which name each kernel but no function that it calls.
  void read_symbols() {
    const auto table_of_type = [&](unsigned type) {
      return first_where(sections_, [&](const auto& section) { return section.sh_type == type; });
    };
    const auto* table = table_of_type(llvm::ELF::SHT_SYMTAB);
    if (!table) table = table_of_type(llvm::ELF::SHT_DYNSYM);
    if (!table) return;

    // Tensile's files list some kernels twice.
    llvm::DenseMap<llvm::StringRef, size_t> indices(kernels_.size());
    std::erase_if(kernels_, [&](const KernelParts& parts) {
      return !indices.try_emplace(parts.kernel.symbol, indices.size()).second;
    });
    const llvm::StringRef names = value_of(file_.getStringTableForSymtab(*table));
    for (const auto& symbol : value_of(file_.symbols(table))) {
      const bool is_function = symbol.getType() == llvm::ELF::STT_FUNC;
      if (symbol.isUndefined() || (!is_function && symbol.getType() != llvm::ELF::STT_OBJECT)) continue;
      llvm::StringRef name = value_of(symbol.getName(names));
      if (!is_function && !name.consume_back(descriptor_suffix)) continue;
      const auto index = indices.find(name);
      if (is_function) function_starts_.emplace_back(symbol.st_shndx, symbol.st_value);
      if (index == indices.end()) {
        if (is_function) object_.functions.push_back(bytes_from(symbol).take(symbol.st_size));
      } else if (is_function) {
        kernels_[index->second].function = symbol;
      } else {
        read_descriptor(bytes_from(symbol), kernels_[index->second]);
      }
    }
    std::sort(function_starts_.begin(), function_starts_.end());
  }

  static void read_descriptor(ByteReader bytes, KernelParts& parts) {
    using namespace llvm::amdhsa;
    const uint32_t settings = bytes.read<kernel_descriptor_t>().compute_pgm_rsrc1;
    parts.needs.vgpr_steps = AMDHSA_BITS_GET(settings, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) + 1;
    parts.needs.wants_unit_pair = AMDHSA_BITS_GET(settings, COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) != 0;
    parts.has_descriptor = true;
  }

  // A kernel that was written in assembly states no size, so it runs up to the next function. One that the
  // compiler found to be unreachable has no code at all, and uses no register.
  std::string_view code_of_kernel(const KernelParts& parts) const {
    const GpuElf::Elf_Sym& symbol = *parts.function;
    ByteReader bytes = bytes_from(symbol);
    if (symbol.st_size > 0 || parts.kernel.resources.vgpr <= 1) return bytes.take(symbol.st_size);
    const auto next = std::upper_bound(function_starts_.begin(), function_starts_.end(),
                                       FunctionStart(symbol.st_shndx, symbol.st_value));
    const bool is_last = next == function_starts_.end() || next->first != symbol.st_shndx;
    return is_last ? bytes.rest() : bytes.take(next->second - symbol.st_value);
  }

  // Up to the end of its section.
  ByteReader bytes_from(const GpuElf::Elf_Sym& symbol) const {
    if (symbol.st_shndx >= sections_.size()) fail("a symbol lies in no section");
    const auto& section = sections_[symbol.st_shndx];
    const std::string_view contents = contents_of(section);
    const uint64_t offset = symbol.st_value - section.sh_addr;
    if (offset > contents.size() || symbol.st_size > contents.size() - offset)
      fail("a symbol lies outside its section");
    return ByteReader(contents.substr(offset));
  }

  std::string_view contents_of(const GpuElf::Elf_Shdr& section) const {
    return llvm::toStringRef(value_of(file_.getSectionContents(section)));
  }

  using FunctionStart = std::pair<uint16_t, uint64_t>;  // its section and its address

  GpuElf file_;
  GpuElf::Elf_Shdr_Range sections_;
  std::vector<KernelParts> kernels_;
  std::vector<FunctionStart> function_starts_;
  CodeObject object_;
};

}  // namespace

bool is_code_object(std::string_view bytes) {
  if (bytes.size() < sizeof(GpuElf::Elf_Ehdr)) return false;
  const auto header = ByteReader(bytes).read<GpuElf::Elf_Ehdr>();
  return header.checkMagic() && header.getFileClass() == llvm::ELF::ELFCLASS64 &&
         header.e_machine == llvm::ELF::EM_AMDGPU;
}

bool is_code_without_figures(std::string_view bytes) {
  if (is_code_object(bytes)) return bytes[llvm::ELF::EI_ABIVERSION] == llvm::ELF::ELFABIVERSION_AMDGPU_HSA_V2;
  const llvm::file_magic kind = llvm::identify_magic(bytes);
  return kind == llvm::file_magic::bitcode || kind == llvm::file_magic::spirv_object;
}

CodeObject read_code_object(std::string_view bytes, const Target& otherwise) {
  if (!is_code_object(bytes)) fail("it is not a code object");
  return CodeObjectReader(bytes).read(otherwise);
}

}  // namespace rocroot
