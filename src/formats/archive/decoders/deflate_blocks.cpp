// A block starts at any bit, and bits are counted from the lowest of each byte. Two kinds of header stand
// out:
//
//   stored    0 00   zeros to the end of the byte   u16 length   u16 ~length
//   dynamic   0 01   5 bits, 5 bits, 4 bits: three counts   the lengths of a first code, 3 bits each   ...
//
// The lengths of a Huffman code must use up all its code words, which random bits seldom do. zlib is asked
// about the few places that pass this test.
//
// ISA-L can only start on a whole byte. Empty blocks of 10 bits each fill the bits before the header, so only
// headers that start on an even bit are looked for.
#include "formats/archive/decoders/deflate_blocks.h"

#include <zlib.h>

#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "formats/archive/decoders/decoder.h"

namespace rocroot {
namespace {

constexpr size_t longest_block_header = 320;
// Every dynamic header that is looked for has more bytes than this.
constexpr size_t dynamic_header_start = 6;
constexpr unsigned all_code_words = 128;

// At least 57 bits, from that bit on.
uint64_t bits_at(std::string_view bytes, size_t bit) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + bit / 8, sizeof word);
  return word >> bit % 8;
}

// For each four lengths of 3 bits, how many of the code words they use.
const std::array<uint16_t, 4096> code_words_used = [] {
  std::array<uint16_t, 4096> table{};
  for (unsigned four = 0; four < table.size(); ++four) {
    for (unsigned rest = four; rest != 0; rest >>= 3)
      table[four] += (rest & 7) == 0 ? 0 : all_code_words >> (rest & 7);
  }
  return table;
}();

bool has_complete_first_code(std::string_view packed, size_t bit) {
  const uint64_t count = 4 + (bits_at(packed, bit + 13) & 15);
  const uint64_t lengths = bits_at(packed, bit + 17) & ((uint64_t{1} << 3 * count) - 1);
  unsigned used = 0;
  for (unsigned shift = 0; shift < 60; shift += 12) used += code_words_used[lengths >> shift & 4095];
  return used == all_code_words;
}

std::string lead_in_for(std::string_view packed, size_t bit) {
  constexpr uint64_t empty_block = 0b010;  // not the last, fixed codes, and then seven zeros to end it
  constexpr unsigned empty_block_bits = 10;
  uint64_t bits = 0;
  unsigned count = 0;
  for (; count % 8 != bit % 8; count += empty_block_bits) bits |= empty_block << count;
  bits |= uint64_t{static_cast<uint8_t>(packed[bit / 8])} >> bit % 8 << count;
  std::string lead_in(reinterpret_cast<const char*>(&bits), count / 8 + 1);
  return lead_in.append(packed.substr(bit / 8 + 1, dynamic_header_start - 1));
}

class HeaderCheck {
 public:
  HeaderCheck() {
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) fail("zlib cannot start");
  }
  HeaderCheck(const HeaderCheck&) = delete;
  HeaderCheck& operator=(const HeaderCheck&) = delete;
  ~HeaderCheck() { inflateEnd(&stream_); }

  bool accepts(std::string_view packed, size_t bit) {
    inflateReset(&stream_);
    inflatePrime(&stream_, static_cast<int>(8 - bit % 8), static_cast<uint8_t>(packed[bit / 8]) >> bit % 8);
    uint8_t unused = 0;
    stream_.next_in = as_unsigned(packed.data() + bit / 8 + 1);
    stream_.avail_in = longest_block_header;
    stream_.next_out = &unused;
    stream_.avail_out = 1;
    return inflate(&stream_, Z_TREES) == Z_OK;
  }

 private:
  z_stream stream_{};
};

// `bytes` are eight from the stream, of which the first would end in a stored block's three zeros.
bool is_stored_header(uint64_t bytes) {
  return (bytes & 0xe0) == 0 && ((bytes >> 8 ^ bytes >> 24) & 0xffff) == 0xffff;
}

}  // namespace

std::optional<BlockGuess> guess_block_start(std::string_view packed) {
  constexpr size_t bytes_at_once = 6;
  constexpr uint64_t even_bits = 0x5555'5555'5555;
  HeaderCheck zlib;
  for (size_t start = 0; start + 2 * longest_block_header < packed.size(); start += bytes_at_once) {
    // The last term asks for a first code of twelve lengths or more, which nearly every real block has.
    const uint64_t word = bits_at(packed, 8 * start);
    for (uint64_t places = ~word & ~word >> 1 & word >> 2 & word >> 16 & even_bits; places != 0;
         places &= places - 1) {
      const size_t bit = 8 * start + std::countr_zero(places);
      if (has_complete_first_code(packed, bit) && zlib.accepts(packed, bit))
        return BlockGuess{bit / 8 + dynamic_header_start, lead_in_for(packed, bit)};
    }
    for (size_t byte = start; byte < start + bytes_at_once; ++byte) {
      const uint64_t bytes = bits_at(packed, 8 * byte);
      if (is_stored_header(bytes))
        return BlockGuess{byte + 4, '\0' + std::string(packed.substr(byte + 1, 3)), bytes >> 8 & 0xffff};
    }
  }
  return std::nullopt;
}

}  // namespace rocroot
