// Compresses to xz with liblzma's own threads, whose blocks do not depend on how many there are.
#include <lzma.h>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/archive/compress.h"
#include "formats/archive/lzma_errors.h"

namespace rocroot {
namespace {

class XzCompressor : public Compressor {
 public:
  explicit XzCompressor(ByteSink sink) : sink_(std::move(sink)) {
    lzma_mt options{};
    options.threads = job_count();
    options.preset = LZMA_PRESET_DEFAULT;
    options.check = LZMA_CHECK_CRC64;
    if (lzma_stream_encoder_mt(&stream_, &options) != LZMA_OK) fail("liblzma cannot start");
  }
  XzCompressor(const XzCompressor&) = delete;
  XzCompressor& operator=(const XzCompressor&) = delete;
  ~XzCompressor() override { lzma_end(&stream_); }

  void add(std::string_view bytes) override {
    stream_.next_in = reinterpret_cast<const uint8_t*>(bytes.data());
    stream_.avail_in = bytes.size();
    while (stream_.avail_in > 0) pump(LZMA_RUN);
  }

  void finish() override {
    while (pump(LZMA_FINISH) != LZMA_STREAM_END) {
    }
  }

 private:
  lzma_ret pump(lzma_action action) {
    stream_.next_out = reinterpret_cast<uint8_t*>(buffer_.data());
    stream_.avail_out = buffer_.size();
    const lzma_ret status = lzma_code(&stream_, action);
    check_lzma_has_resources(status);
    if (status != LZMA_OK && status != LZMA_STREAM_END)
      fail("liblzma cannot compress (error {})", static_cast<int>(status));
    sink_({buffer_.data(), buffer_.size() - stream_.avail_out});
    return status;
  }

  ByteSink sink_;
  std::string buffer_ = std::string(1 << 20, '\0');
  lzma_stream stream_{};
};

}  // namespace

OutputCompression tar_xz_compression() {
  return {.library_version = lzma_version_string(), .start = [](ByteSink sink, Effort /*effort*/) {
            return std::make_unique<XzCompressor>(std::move(sink));
          }};
}

}  // namespace rocroot
