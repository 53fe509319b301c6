// Each file is first cut into pieces that can be read on their own: a code object, or a compressed bundle of
// them. The pieces are then shared out among the cores, so that one large library keeps them all busy.
#include "formats/device/kernel_reader.h"

#include <atomic>

#include "base/containers.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/zstd.h"
#include "formats/device/bundle.h"
#include "formats/device/code_object.h"
#include "formats/device/kpack.h"
#include "formats/elf/reader.h"

namespace rocroot {
namespace {

struct CodePiece {
  const DeviceFile* file = nullptr;
  std::string library;
  uint64_t unit = 0;
  std::string_view bytes;
  std::optional<BundleCompression> compression;
  bool is_zstd_frame = false;
  // The code objects within the bytes, once they are unpacked.
  std::vector<BundleEntry> entries;
  bool is_whole_file = false;
};

using CodePieces = std::vector<CodePiece>;

BundleEntry whole_piece(const Target& target) { return {.target = target, .size = UINT64_MAX}; }

CodePieces pieces_of_bundles(const DeviceFile& file, std::string_view section, const KernelQuery& query) {
  CodePieces pieces;
  uint64_t unit = 0;
  for (const Bundle& bundle : read_bundles(section)) {
    CodePiece piece{&file, file.path, unit++, bundle.bytes, bundle.compression};
    for (const BundleEntry& entry : bundle.entries) {
      if (entry.target.empty() || entry.size == 0 || !query.wants(entry.target)) continue;
      piece.entries.push_back(entry);
      if (bundle.compression) continue;
      pieces.push_back(piece);
      piece.entries.clear();
    }
    if (!piece.entries.empty()) pieces.push_back(std::move(piece));
  }
  return pieces;
}

CodePieces pieces_of_kpack(const DeviceFile& file, std::string_view bytes, const KernelQuery& query) {
  CodePieces pieces;
  for (const KpackObject& object : read_kpack_objects(bytes)) {
    const std::string* library = lookup(file.libraries, object.kernel_name);
    if (!library || !query.wants(object.target)) continue;
    pieces.push_back({.file = &file,
                      .library = *library,
                      .unit = object.unit,
                      .bytes = object.bytes,
                      .is_zstd_frame = object.is_compressed,
                      .entries = {whole_piece(object.target)}});
  }
  return pieces;
}

CodePieces pieces_of_file(const DeviceFile& file, std::string_view bytes, const KernelQuery& query) {
  if (bytes.starts_with(kpack_magic)) return pieces_of_kpack(file, bytes, query);
  if (bytes.starts_with(bundle_magic) || bytes.starts_with(compressed_bundle_magic))
    return pieces_of_bundles(file, bytes, query);
  if (is_elf(bytes) && !is_code_object(bytes)) {
    const ElfImage image = parse_elf(bytes);
    const ElfSection* fatbin = lookup(image.sections, fatbin_section);
    return fatbin ? pieces_of_bundles(file, fatbin->bytes, query) : CodePieces();
  }
  if (!is_code_object(bytes) && !has_name_of_code_object(file.path)) return {};
  // A code object before version 4 does not state its GPU.
  const Targets named = targets_in_name(file.path);
  return {{.file = &file,
           .library = file.path,
           .bytes = bytes,
           .entries = {whole_piece(named.empty() ? Target() : named.back())},
           .is_whole_file = true}};
}

// Runs the job. If it finds that the input is bad, that becomes a finding.
void noting_damage(const DeviceFile& file, const Target& target, KernelInventory& inventory,
                   const auto& job) {
  try {
    job();
  } catch (const Error& error) {
    check_interrupt();
    if (error.cause() == Error::Cause::machine) throw;
    inventory.damage.push_back(damaged_gpu_code(file.path, target, error.message()));
  }
}

bool holds_word(std::string_view code, std::string_view word) {
  for (size_t end = code.size(); end >= word.size(); end -= word.size()) {
    if (code.substr(end - word.size(), word.size()) == word) return true;
  }
  return false;
}

// Reads one piece after another, on one thread.
class PieceReader {
 public:
  PieceReader(const KernelQuery& query, GpuDecoder& decoder) : query_(query), decoder_(decoder) {}

  KernelInventory read(const CodePiece& piece) {
    KernelInventory found;
    noting_damage(*piece.file, Target(), found, [&] {
      const std::string_view bytes = unpacked(piece);
      for (const BundleEntry& entry : piece.entries) {
        const std::string_view object = bytes.substr(entry.offset, entry.size);
        noting_damage(*piece.file, entry.target, found,
                      [&] { read_object(piece, entry.target, object, found); });
      }
    });
    return found;
  }

 private:
  std::string_view unpacked(const CodePiece& piece) {
    constexpr size_t largest_code_object = UINT32_MAX;
    if (piece.compression) return unpack_bundle(*piece.compression, room_);
    if (!piece.is_zstd_frame) return piece.bytes;
    return frame_ = zstd_decompress(piece.bytes, largest_code_object);
  }

  void read_object(const CodePiece& piece, const Target& target, std::string_view bytes,
                   KernelInventory& found) {
    if (is_code_without_figures(bytes)) {
      found.not_read.push_back(fmt::format("{}: its {} is bitcode, SPIR-V or a code object of version 2",
                                           piece.library,
                                           target.empty() ? "code" : "code for " + target.str()));
      return;
    }
    const CodeObject object = read_code_object(bytes, target);
    GpuCode code{piece.library, piece.is_whole_file ? object.target : target, piece.unit};
    if (code.target.empty()) {
      found.not_read.push_back(piece.library + ": it does not say which GPU it is for");
      return;
    }
    if (!query_.wants(code.target)) return;
    code.kernels = kernels_of(object, found.code.empty() ? nullptr : &found.code.back());
    if (query_.depth != KernelQuery::Depth::figures) decode_kernels(object, decoder_, query_.depth, code);
    found.code.push_back(std::move(code));
  }

  // The code objects of one bundle tend to list the same symbols in the same order.
  static std::vector<Kernel> kernels_of(const CodeObject& object, const GpuCode* previous) {
    // An empty kernel is one instruction, but on gfx125x the compiler starts each with a few more.
    const size_t stub_bytes = object.target.matches("gfx125*") ? 32 : 4;
    std::vector<Kernel> kernels;
    kernels.reserve(object.kernels.size());
    for (const CodeObjectKernel& kernel : object.kernels) {
      const size_t i = kernels.size();
      const bool is_repeat =
          previous && i < previous->kernels.size() && *previous->kernels[i].symbol == kernel.symbol;
      kernels.push_back(
          {is_repeat ? previous->kernels[i].symbol : std::make_shared<const std::string>(kernel.symbol),
           kernel.resources, static_cast<uint32_t>(kernel.code.size()), kernel.code.size() <= stub_bytes});
    }
    return kernels;
  }

  static void decode_kernels(const CodeObject& object, GpuDecoder& decoder, KernelQuery::Depth depth,
                             GpuCode& code) {
    std::vector<std::string_view> wanted;
    for (const CodeObjectKernel& kernel : object.kernels) wanted.push_back(kernel.code);
    // A kernel that holds the instruction that ends it does not only trap, which spares decoding nearly all.
    const bool wants_all = depth == KernelQuery::Depth::instructions;
    const std::string end = wants_all ? "" : decoder.end_instruction(code.target, wanted);
    std::vector<Kernel*> kernels;
    wanted.clear();
    for (size_t i = 0; i < object.kernels.size(); ++i) {
      const std::string_view bytes = object.kernels[i].code;
      if (!wants_all && (bytes.empty() || (!end.empty() && holds_word(bytes, end)))) continue;
      wanted.push_back(bytes);
      kernels.push_back(&code.kernels[i]);
    }
    if (wants_all) append(wanted, object.functions);
    if (wanted.empty()) return;

    DecodedCode decoded = decoder.decode(code.target, wanted);
    code.not_decoded = decoded.failure;
    for (size_t i = 0; i < decoded.functions.size(); ++i) {
      if (i >= kernels.size()) {
        code.functions.push_back(std::move(decoded.functions[i]));
      } else if (wants_all || decoded.functions[i].only_traps()) {
        kernels[i]->instructions = std::make_shared<const Instructions>(std::move(decoded.functions[i]));
      }
    }
  }

  const KernelQuery& query_;
  GpuDecoder& decoder_;
  UnpackRoom room_;
  std::string frame_;
};

void read_some_files(std::span<const DeviceFile> files, const KernelQuery& query, GpuDecoder& decoder,
                     Progress& progress, KernelInventory& all) {
  std::vector<OpenContent> opened(files.size());
  std::vector<CodePieces> by_file(files.size());
  std::vector<KernelInventory> found(files.size());
  parallel_for(files.size(), [&](size_t i) {
    opened[i] = open_content(*files[i].content);
    noting_damage(files[i], Target(), found[i],
                  [&] { by_file[i] = pieces_of_file(files[i], opened[i].bytes(), query); });
  });
  for (KernelInventory& each : found) all.add(std::move(each));

  CodePieces pieces;
  for (const CodePieces& some : by_file) append(pieces, some);
  progress.add_to_total(pieces.size());
  found = std::vector<KernelInventory>(pieces.size());
  std::atomic<size_t> next = 0;
  parallel_for(std::min<size_t>(job_count(), pieces.size()), [&](size_t /*thread*/) {
    PieceReader reader(query, decoder);
    for (size_t i = next++; i < pieces.size(); i = next++) {
      check_interrupt();
      found[i] = reader.read(pieces[i]);
      progress.advance();
    }
  });
  for (KernelInventory& each : found) all.add(std::move(each));
}

}  // namespace

bool KernelQuery::wants(const Target& code) const {
  return targets.empty() || any_of(targets, [&](const Target& target) {
           return code_is_relevant(code, target) && (target.features().empty() || code_runs_on(code, target));
         });
}

KernelInventory read_kernels(const std::vector<DeviceFile>& files, const KernelQuery& query,
                             GpuDecoder& decoder) {
  // A release has thousands of small code objects, which need not all be in memory at once.
  constexpr size_t most_open_files = 256;
  std::vector<const Content*> contents;
  for (const DeviceFile& file : files) contents.push_back(file.content);
  prefetch_contents(contents);

  KernelInventory inventory;
  Progress progress("reading kernels", ProgressUnit::items);
  for (size_t first = 0; first < files.size(); first += most_open_files) {
    const auto some = std::span(files).subspan(first, std::min(most_open_files, files.size() - first));
    read_some_files(some, query, decoder, progress, inventory);
  }
  return inventory;
}

}  // namespace rocroot
