// zlib streams that fit in memory, as old offload bundles and new Tensile files have them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rocroot {

struct Inflated {
  std::string bytes;
  uint64_t stream_size = 0;  // of what was read
};

// Keeps the first `most` bytes. With `to_end` it reads on past them, which finds where the stream ends.
Inflated inflate_stream(std::string_view packed, uint64_t most, bool to_end);
std::string zlib_stream_of(std::string_view plain);

}  // namespace rocroot
