#include "base/zstd.h"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace rocroot {
namespace {

size_t zstd_checked(size_t code) {
  if (ZSTD_isError(code)) fail("damaged zstd data: {}", ZSTD_getErrorName(code));
  return code;
}

}  // namespace

bool is_zstd(std::string_view bytes) { return bytes.starts_with("\x28\xb5\x2f\xfd"); }

std::string zstd_compress(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(
      zstd_checked(ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size())));
  return packed;
}

std::string zstd_decompress(std::string_view bytes, size_t most) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  // Offload bundles are written with long-distance matching.
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);
  std::string plain;
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  ZSTD_outBuffer out{};
  while (out.pos < most) {
    if (out.pos == plain.size()) plain.resize(std::min(most, 2 * plain.size() + (128 << 10)));
    out = {plain.data(), plain.size(), out.pos};
    const bool frame_has_ended = zstd_checked(ZSTD_decompressStream(context.get(), &out, &in)) == 0;
    if (frame_has_ended) break;
    if (in.pos == in.size && out.pos < out.size) fail("the zstd data ends early");
  }
  plain.resize(out.pos);
  return plain;
}

size_t zstd_decompress(std::string_view bytes, std::span<char> room) {
  return zstd_checked(ZSTD_decompress(room.data(), room.size(), bytes.data(), bytes.size()));
}

size_t zstd_frame_size(std::string_view bytes) {
  return zstd_checked(ZSTD_findFrameCompressedSize(bytes.data(), bytes.size()));
}

}  // namespace rocroot
