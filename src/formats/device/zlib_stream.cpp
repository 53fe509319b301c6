#include "formats/device/zlib_stream.h"

#include <zlib.h>

#include <memory>

#include "base/error.h"

namespace rocroot {

constexpr size_t inflated_block_size = 128 << 10;

Inflated inflate_stream(std::string_view packed, uint64_t most, bool to_end) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) fail("zlib cannot start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> release(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = std::min<size_t>(packed.size(), UINT32_MAX);
  Inflated inflated;
  std::string block(inflated_block_size, '\0');
  int status = Z_OK;
  while (status == Z_OK && (to_end || inflated.bytes.size() < most)) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    const uint64_t produced = block.size() - stream.avail_out;
    inflated.bytes.append(block, 0, std::min(produced, most - inflated.bytes.size()));
  }
  if (status != Z_OK && status != Z_STREAM_END) fail("damaged zlib data");
  inflated.stream_size = stream.total_in;
  return inflated;
}

std::string zlib_stream_of(std::string_view plain) {
  std::string stream(compressBound(plain.size()), '\0');
  uLongf size = stream.size();
  if (compress(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
               plain.size()) != Z_OK)
    fail("zlib cannot compress");
  return stream.substr(0, size);
}

}  // namespace rocroot
