// Guesses where a block starts in a deflate stream (RFC 1951), from its packed bytes alone.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rocroot {

struct BlockGuess {
  // A place inside the block's header. The bytes before it unpack to all that precedes the block, and no
  // more.
  size_t offset = 0;
  // With these in place of the bytes before `offset`, the stream starts at this block.
  std::string lead_in;
  // Of a block that is not compressed.
  size_t stored_size = 0;
};

// The first place that looks like the header of a block other than the last. It passes over some blocks, and
// other bytes may look like a header, so the caller has to try the guess.
std::optional<BlockGuess> guess_block_start(std::string_view packed);

}  // namespace rocroot
