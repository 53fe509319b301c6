// Unpacks xz, on several threads if it was packed in blocks. It gives no entry points.
#include <lzma.h>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/archive/decoders/decoder.h"
#include "formats/archive/lzma_errors.h"

namespace rocroot {
namespace {

class XzDecoder : public Decoder {
 public:
  XzDecoder() {
    lzma_mt options{};
    options.flags = LZMA_CONCATENATED;
    options.threads = job_count();
    options.memlimit_threading = uint64_t{160} << 20;
    options.memlimit_stop = uint64_t{2} << 30;
    if (lzma_stream_decoder_mt(&stream_, &options) != LZMA_OK) fail("liblzma cannot start");
  }
  XzDecoder(const XzDecoder&) = delete;
  XzDecoder& operator=(const XzDecoder&) = delete;
  ~XzDecoder() override { lzma_end(&stream_); }

  Step step(PackedInput& input, std::span<char> out) override {
    const std::string_view packed = input.peek();
    stream_.next_in = as_unsigned(packed.data());
    stream_.avail_in = packed.size();
    stream_.next_out = as_unsigned(out.data());
    stream_.avail_out = out.size();
    const lzma_ret status = lzma_code(&stream_, packed.empty() ? LZMA_FINISH : LZMA_RUN);
    check_lzma_has_resources(status);
    if (status == LZMA_BUF_ERROR) fail_truncated("xz");
    if (status != LZMA_OK && status != LZMA_STREAM_END)
      fail("damaged xz data (liblzma error {})", static_cast<int>(status));
    input.skip(packed.size() - stream_.avail_in);
    return {.produced = out.size() - stream_.avail_out, .has_ended = status == LZMA_STREAM_END};
  }

 private:
  lzma_stream stream_{};
};

}  // namespace

std::unique_ptr<Decoder> make_xz_decoder() { return std::make_unique<XzDecoder>(); }

}  // namespace rocroot
