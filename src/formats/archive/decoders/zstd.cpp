// Unpacks zstd. Each frame stands alone, so the start of one is an entry point.
#include <zstd.h>

#include "base/error.h"
#include "formats/archive/decoders/decoder.h"

namespace rocroot {
namespace {

class ZstdDecoder : public Decoder {
 public:
  // The largest window, which `zstd --long=31` uses.
  ZstdDecoder() { ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 31); }

  Step step(PackedInput& input, std::span<char> out) override {
    const std::string_view packed = input.peek();
    if (packed.empty() && !in_frame_) return {.has_ended = true};
    ZSTD_inBuffer from{packed.data(), packed.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t code = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(code)) fail("damaged zstd data: {}", ZSTD_getErrorName(code));
    input.skip(from.pos);
    in_frame_ = code != 0;
    if (in_frame_ && packed.empty() && to.pos == 0) fail_truncated("zstd");
    return {.produced = to.pos, .is_at_entry_point = !in_frame_};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool in_frame_ = false;
};

}  // namespace

std::unique_ptr<Decoder> make_zstd_decoder() { return std::make_unique<ZstdDecoder>(); }

}  // namespace rocroot
