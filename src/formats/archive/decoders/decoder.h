// The interface between decompress.cpp and the decoder of each compression.
#pragma once

#include <memory>
#include <optional>

#include "formats/archive/decompress.h"

namespace rocroot {

// A packed stream, of which a decoder looks at some bytes and then says how many it has used.
class PackedInput {
 public:
  static constexpr size_t longest_peek = 128 << 10;

  PackedInput(ByteSource source, uint64_t offset) : source_(std::move(source)), end_offset_(offset) {}

  // At least `least` bytes, unless the stream ends first.
  std::string_view peek(size_t least = 1);
  void skip(uint64_t count);
  // Of the first unread byte.
  uint64_t offset() const { return end_offset_ - unread_.size(); }

 private:
  ByteSource source_;
  std::vector<char> buffer_ = std::vector<char>(256 << 10);
  std::string_view unread_;
  uint64_t end_offset_;
};

class Decoder {
 public:
  struct Step {
    size_t produced = 0;
    bool has_ended = false;
    // The step stopped where decoding can start afresh.
    bool is_at_entry_point = false;
  };

  virtual ~Decoder() = default;
  // Writes what it can.
  virtual Step step(PackedInput& input, std::span<char> out) = 0;
};

// If there is a map, the decoder adds the entry points that lie inside members.
std::unique_ptr<Decoder> make_gzip_decoder(const std::optional<InflateStart>& start, StreamMap* map);
std::unique_ptr<Decoder> make_zstd_decoder();
std::unique_ptr<Decoder> make_xz_decoder();

constexpr std::string_view gzip_magic = "\x1f\x8b";

[[noreturn]] void fail_truncated(std::string_view format);
// For C libraries, which take bytes as pointers to non-const unsigned.
inline uint8_t* as_unsigned(const char* bytes) {
  return reinterpret_cast<uint8_t*>(const_cast<char*>(bytes));
}

}  // namespace rocroot
