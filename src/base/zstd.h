// Compresses and decompresses zstd data that fits in memory.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rocroot {

bool is_zstd(std::string_view bytes);
std::string zstd_compress(std::string_view bytes);
// Stops once it has `most` bytes. Throws on damage met before that.
std::string zstd_decompress(std::string_view bytes, size_t most);
// The same into a buffer that all of it must fit, which is faster. Returns how many bytes that took.
size_t zstd_decompress(std::string_view bytes, std::span<char> room);
// The length of the frame that `bytes` starts with, found without decompressing it.
size_t zstd_frame_size(std::string_view bytes);

}  // namespace rocroot
