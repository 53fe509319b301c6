#include "archive/compress.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <deque>
#include <future>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

class ZstdCompressor : public Compressor {
 public:
  explicit ZstdCompressor(ByteSink sink) : sink_(std::move(sink)) {
    set(ZSTD_c_compressionLevel, ZSTD_CLEVEL_DEFAULT);
    // A window as wide as a job costs no time. Priming each job with the end of the last one would.
    constexpr int job_log = 24;
    set(ZSTD_c_windowLog, job_log);
    set(ZSTD_c_jobSize, 1 << job_log);
    set(ZSTD_c_overlapLog, 1);
    set(ZSTD_c_checksumFlag, 1);
    // One worker writes the same bytes as many. None would write others.
    set(ZSTD_c_nbWorkers, static_cast<int>(job_count()));
  }

  void add(std::string_view bytes) override { pump(bytes, ZSTD_e_continue); }
  void finish() override { pump({}, ZSTD_e_end); }

 private:
  static size_t checked(size_t code) {
    if (ZSTD_isError(code)) fail("zstd cannot compress: {}", ZSTD_getErrorName(code));
    return code;
  }

  void set(ZSTD_cParameter name, int value) { checked(ZSTD_CCtx_setParameter(context_.get(), name, value)); }

  void pump(std::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (size_t held = 1; directive == ZSTD_e_end ? held != 0 : in.pos < in.size;) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      held = checked(ZSTD_compressStream2(context_.get(), &out, &in, directive));
      sink_({buffer_.data(), out.pos});
    }
  }

  ByteSink sink_;
  std::string buffer_ = std::string(1 << 20, '\0');
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

// One gzip member of blocks deflated apart. zlib rather than ISA-L, whose output depends on the CPU.
class GzipCompressor : public Compressor {
 public:
  explicit GzipCompressor(ByteSink sink) : sink_(std::move(sink)) {
    sink_({"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10});  // no name, no time
  }

  void add(std::string_view bytes) override {
    constexpr size_t block_size = 2 << 20;
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, block_size - block_.size());
      block_ += part;
      bytes.remove_prefix(part.size());
      if (block_.size() == block_size) start(Z_SYNC_FLUSH);
    }
  }

  void finish() override {
    start(Z_FINISH);
    while (!running_.empty()) write_oldest();
    const std::array<uint32_t, 2> trailer{static_cast<uint32_t>(crc_), static_cast<uint32_t>(size_)};
    sink_({reinterpret_cast<const char*>(trailer.data()), sizeof trailer});
  }

 private:
  struct Deflated {
    std::string bytes;
    uLong crc;
    size_t plain_size;
  };

  static Deflated deflate_block(std::string plain, int flush) {
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
      fail("zlib cannot start");
    const std::unique_ptr<z_stream, int (*)(z_stream*)> release(&stream, deflateEnd);
    std::string packed(deflateBound(&stream, plain.size()) + 16, '\0');
    stream.next_in = reinterpret_cast<Bytef*>(plain.data());
    stream.avail_in = plain.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    const uLong crc = crc32(0, stream.next_in, stream.avail_in);
    if (deflate(&stream, flush) < 0 || stream.avail_out == 0) fail("zlib cannot compress");
    packed.resize(stream.total_out);
    return {std::move(packed), crc, plain.size()};
  }

  void start(int flush) {
    // Twice the cores, so that one slow block does not leave the others idle.
    if (running_.size() >= 2 * size_t{job_count()} - 1) write_oldest();
    running_.push_back(std::async(std::launch::async, deflate_block, std::exchange(block_, {}), flush));
  }

  void write_oldest() {
    const Deflated block = running_.front().get();
    running_.pop_front();
    sink_(block.bytes);
    crc_ = crc32_combine(crc_, block.crc, static_cast<z_off_t>(block.plain_size));
    size_ += block.plain_size;
  }

  ByteSink sink_;
  std::string block_;
  std::deque<std::future<Deflated>> running_;
  uLong crc_ = 0;
  uint64_t size_ = 0;
};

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

std::unique_ptr<Compressor> make_compressor(ArchiveFormat format, ByteSink sink) {
  if (format == ArchiveFormat::tar_zst) return std::make_unique<ZstdCompressor>(std::move(sink));
  if (format == ArchiveFormat::tar_gz) return std::make_unique<GzipCompressor>(std::move(sink));
  return std::make_unique<XzCompressor>(std::move(sink));
}

}  // namespace rocroot
