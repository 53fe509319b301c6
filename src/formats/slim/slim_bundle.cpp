// formats/device/bundle.cpp draws the formats.
#include "formats/slim/slim_bundle.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MD5.h>
#include <zstd.h>

#include <numeric>

#include "base/containers.h"
#include "base/error.h"
#include "formats/device/zlib_stream.h"
#include "formats/slim/elf_layout.h"

namespace rocroot {
namespace {

struct KeptEntry {
  const BundleEntry* entry = nullptr;
  Pieces code;
};

Pieces plain_bundle_of(const std::vector<KeptEntry>& entries) {
  uint64_t end = bundle_magic.size() + sizeof(uint64_t);
  for (const KeptEntry& kept : entries) end += 3 * sizeof(uint64_t) + kept.entry->id.size();

  Pieces bundle;
  std::string table = std::string(bundle_magic) + bytes_of(uint64_t{entries.size()});
  for (const auto& [entry, code] : entries) {
    // Each code object stays as well aligned as it was.
    const uint64_t offset = round_up(end, std::gcd(entry->offset, bundle_alignment));
    bundle.put(offset, code);
    end = offset + code.size();
    table += bytes_of(offset) + bytes_of(code.size()) + bytes_of(uint64_t{entry->id.size()}) + entry->id;
  }
  bundle.put(0, std::move(table));
  return bundle;
}

// With clang's settings: the default level, and long-distance matching for the likeness of code objects.
std::string zstd_stream_of(std::string_view plain) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
  std::string stream(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), stream.data(), stream.size(), plain.data(), plain.size());
  if (ZSTD_isError(size)) fail("zstd cannot compress a bundle: {}", ZSTD_getErrorName(size));
  return stream.substr(0, size);
}

// The header keeps its version, since the release's runtime may know no other.
std::string compressed_bundle_of(std::string_view plain, const BundleCompression& like) {
  const std::string stream =
      like.method == CompressionMethod::zlib ? zlib_stream_of(plain) : zstd_stream_of(plain);
  const auto size_field = [&](uint64_t size) {
    return like.version == 3 ? bytes_of(size) : bytes_of(static_cast<uint32_t>(size));
  };
  llvm::MD5 md5;
  md5.update(llvm::StringRef(plain.data(), plain.size()));
  llvm::MD5::MD5Result digest;
  md5.final(digest);

  const std::string before_whole_size =
      std::string(compressed_bundle_magic) + bytes_of(like.version) + bytes_of(like.method);
  const std::string after_whole_size = size_field(plain.size()) + bytes_of(digest.low()) + stream;
  if (like.version == 1) return before_whole_size + after_whole_size;
  const uint64_t whole_size = before_whole_size.size() + size_field(0).size() + after_whole_size.size();
  return before_whole_size + size_field(whole_size) + after_whole_size;
}

}  // namespace

std::optional<Pieces> slim_bundle(const Bundle& bundle, const SlimChoice& choice) {
  const auto is_kept = [&](const BundleEntry& entry) {
    return is_kept_by_slimming(entry.target, choice.targets);
  };
  bool has_changed = !all_of(bundle.entries, is_kept);
  if (!any_of(bundle.entries, is_kept) || (!has_changed && !choice.strips_code_objects)) return std::nullopt;

  const std::string unpacked = bundle.compression ? unpack_bundle(*bundle.compression) : "";
  const std::string_view plain = bundle.compression ? unpacked : bundle.bytes;
  std::vector<KeptEntry> kept;
  for (const BundleEntry& entry : bundle.entries) {
    if (!is_kept(entry)) continue;
    const std::string_view code = plain.substr(entry.offset, entry.size);
    std::optional<Pieces> stripped;
    if (choice.strips_code_objects && is_64_bit_little_endian_elf(code)) {
      stripped =
          with_context("its code object " + entry.id, [&] { return slim_file(code, {.strips_host = true}); });
    }
    has_changed = has_changed || stripped;
    kept.push_back({&entry, std::move(stripped).value_or(Pieces(code))});
  }
  if (!has_changed) return std::nullopt;

  Pieces slim = plain_bundle_of(kept);
  if (bundle.compression) {
    std::string compressed = compressed_bundle_of(slim.joined(), *bundle.compression);
    slim = {};
    slim.put(0, std::move(compressed));
  }
  if (slim.size() > bundle.bytes.size()) return std::nullopt;
  return slim;
}

}  // namespace rocroot
