// Compresses to a run of zstd frames, as pzstd does. zstd's own threads would make one frame, but copy every
// byte twice. Frames are also entry points, for a recipe that takes this archive as its source.
#include <zstd.h>

#include <bit>

#include "base/error.h"
#include "formats/archive/compress.h"
#include "formats/archive/compressors/block_ring.h"

namespace rocroot {
namespace {

class ZstdCompressor : public Compressor {
 public:
  ZstdCompressor(ByteSink sink, Effort effort)
      : sink_(std::move(sink)), level_(effort == Effort::small ? 7 : ZSTD_CLEVEL_DEFAULT) {}

  void add(std::string_view bytes) override { fill_blocks(ring_, largest_mapped / 2, bytes); }

  void add_mapped(const std::shared_ptr<const Mapping>& mapping) override {
    ring_.current().mapped = mapping;
    ring_.send();
  }

  void finish() override {
    ring_.send();
    ring_.finish();
  }

 private:
  struct Block {
    std::string plain;
    std::shared_ptr<const Mapping> mapped;  // follows the plain bytes
    static constexpr size_t room = 2 * ZSTD_COMPRESSBOUND(largest_mapped);
    std::unique_ptr<std::array<char, room>> packed = std::make_unique_for_overwrite<std::array<char, room>>();
    size_t packed_size = 0;
    std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};

    void compress(int level) {
      checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level));
      // A window as wide as the frame costs no time, and pays for starting each frame afresh.
      checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, std::countr_zero(largest_mapped)));
      checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1));
      packed_size = 0;
      if (!plain.empty()) add_frame(plain);
      if (mapped) add_frame(mapped->bytes());
      plain.clear();
      mapped.reset();
    }

    void add_frame(std::string_view bytes) {
      packed_size += checked(ZSTD_compress2(context.get(), packed->data() + packed_size, room - packed_size,
                                            bytes.data(), bytes.size()));
    }
  };

  static size_t checked(size_t code) {
    if (ZSTD_isError(code)) fail("zstd cannot compress: {}", ZSTD_getErrorName(code));
    return code;
  }

  ByteSink sink_;
  int level_;
  BlockRing<Block> ring_{[this](Block& block) { block.compress(level_); },
                         [this](Block& block) {
                           sink_({block.packed->data(), block.packed_size});
                         }};
};

}  // namespace

OutputCompression tar_zst_compression() {
  return {.library_version = ZSTD_versionString(), .start = [](ByteSink sink, Effort effort) {
            return std::make_unique<ZstdCompressor>(std::move(sink), effort);
          }};
}

}  // namespace rocroot
