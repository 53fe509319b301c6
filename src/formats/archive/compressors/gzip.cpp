// Compresses to one gzip member whose blocks are deflated apart, as pigz does. Each block ends on a whole
// byte, so they can be joined. It uses zlib rather than ISA-L, whose output depends on the CPU.
#include <zlib.h>

#include "base/error.h"
#include "formats/archive/compress.h"
#include "formats/archive/compressors/block_ring.h"

namespace rocroot {
namespace {

class GzipCompressor : public Compressor {
 public:
  explicit GzipCompressor(ByteSink sink) : sink_(std::move(sink)) {
    sink_({"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10});  // no name, no time
  }

  void add(std::string_view bytes) override { fill_blocks(ring_, 2 << 20, bytes); }

  void finish() override {
    ring_.current().flush = Z_FINISH;
    ring_.send();
    ring_.finish();
    const std::array<uint32_t, 2> trailer{static_cast<uint32_t>(crc_), static_cast<uint32_t>(size_)};
    sink_({reinterpret_cast<const char*>(trailer.data()), sizeof trailer});
  }

 private:
  struct Block {
    std::string plain;
    int flush = Z_SYNC_FLUSH;
    std::string packed;
    uLong crc = 0;

    void compress() {
      z_stream stream{};
      if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        fail("zlib cannot start");
      const std::unique_ptr<z_stream, int (*)(z_stream*)> release(&stream, deflateEnd);
      packed.resize(deflateBound(&stream, plain.size()) + 16);
      stream.next_in = reinterpret_cast<Bytef*>(plain.data());
      stream.avail_in = plain.size();
      stream.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_out = packed.size();
      crc = crc32(0, stream.next_in, stream.avail_in);
      if (deflate(&stream, flush) < 0 || stream.avail_out == 0) fail("zlib cannot compress");
      packed.resize(stream.total_out);
    }
  };

  void write(Block& block) {
    sink_(block.packed);
    crc_ = crc32_combine(crc_, block.crc, static_cast<z_off_t>(block.plain.size()));
    size_ += block.plain.size();
    block.plain.clear();
  }

  ByteSink sink_;
  uLong crc_ = 0;
  uint64_t size_ = 0;
  BlockRing<Block> ring_{&Block::compress, [this](Block& block) { write(block); }};
};

}  // namespace

OutputCompression tar_gz_compression() {
  return {.library_version = zlibVersion(), .start = [](ByteSink sink, Effort /*effort*/) {
            return std::make_unique<GzipCompressor>(std::move(sink));
          }};
}

}  // namespace rocroot
