// Inflates gzip with ISA-L, and finds entry points in it.
//
//   [header][block][block] ... [final block][CRC-32, size]   [header] ...
//
// A block may copy from the 32 KiB of output before it. So inflating can start at a block, given that window
// (the method of zlib's zran.c). ISA-L has no call that tells where a block starts, and the fields that would
// tell differ between its versions. An entry point is therefore found from outside:
//
//  1. deflate_blocks.h guesses the start of a block in the bytes ahead.
//  2. The stream is fed up to the guess, which gives its place in the output, and the window.
//  3. A second inflater starts there, just as a later run will. The guess stands if the stream then goes on
//     with the same output.
#include <isa-l/igzip_lib.h>

#include "base/error.h"
#include "base/zstd.h"
#include "formats/archive/decoders/decoder.h"
#include "formats/archive/decoders/deflate_blocks.h"

namespace rocroot {
namespace {

constexpr size_t inflate_window_size = 32 << 10;

// All that rocroot uses of ISA-L's inflater, which is what igzip_lib.h describes for isal_inflate().
class Inflater {
 public:
  struct Step {
    size_t unread = 0;
    size_t produced = 0;
    int status = ISAL_DECOMP_OK;
  };

  // At a member's header. Its CRC is checked.
  void start_member() {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_GZIP;
  }

  void start_at_block(std::string_view lead_in, std::string_view window) {
    isal_inflate_init(state_.get());
    if (!window.empty()) isal_inflate_set_dict(state_.get(), as_unsigned(window.data()), window.size());
    char unused = 0;
    if (!lead_in.empty()) run(lead_in, {&unused, 1});
  }

  // Stops when the input is used up, the output is full or the stream has ended.
  Step run(std::string_view packed, std::span<char> out) {
    state_->next_in = as_unsigned(packed.data());
    state_->avail_in = packed.size();
    state_->next_out = as_unsigned(out.data());
    state_->avail_out = out.size();
    const int status = isal_inflate(state_.get());
    return {state_->avail_in, out.size() - state_->avail_out, status};
  }

  bool has_ended() const { return state_->block_state == ISAL_BLOCK_FINISH; }

 private:
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

// Adds entry points to a map while a stream is inflated from its start.
class EntryPointFinder {
 public:
  explicit EntryPointFinder(StreamMap& map) : points_(map.entry_points) {}

  // The bytes that the next step may be fed.
  std::string_view next_input(PackedInput& input) {
    constexpr size_t step_during_a_trial = 8 << 10;
    if (trial_) return input.peek().substr(0, step_during_a_trial);
    if (!guess_ && is_due() && input.offset() >= searched_to_) search(input);
    return guess_ ? input.peek().substr(0, guess_->offset - input.offset()) : input.peek();
  }

  // `is_drained` says that the step gave all the output that its input held.
  void note_step(PackedInput& input, std::string_view produced, bool is_drained) {
    plain_offset_ += produced.size();
    add_to_window(produced);
    if (trial_) compare_with_trial(produced);
    if (guess_ && input.offset() == guess_->offset && is_drained)
      start_trial(input, *std::exchange(guess_, {}));
  }

  void note_end_of_member(uint64_t packed_offset) {
    for (auto point = points_.rbegin(); point->inflate && point->inflate->member_end == 0; ++point)
      point->inflate->member_end = packed_offset;
    guess_.reset();
    trial_.reset();
    window_.clear();
  }

 private:
  struct Trial {
    EntryPoint point;
    std::string output_to_come;
  };

  // A window packs about as well as its stream, so one for every 4 MiB of output comes to 1% of the archive.
  // Points lie closer where they need no window, and in a small archive.
  bool is_due() const {
    constexpr uint64_t closest = 1 << 20;
    constexpr uint64_t farthest = 4 << 20;
    const EntryPoint& last = points_.back();
    const bool has_window = last.inflate && !last.inflate->window.empty();
    return plain_offset_ - last.plain_offset >=
           (has_window ? std::clamp(plain_offset_ / 8, closest, farthest) : closest);
  }

  void search(PackedInput& input) {
    const std::string_view ahead = input.peek(PackedInput::longest_peek);
    guess_ = guess_block_start(ahead);
    if (guess_) {
      guess_->offset += input.offset();
      misses_ = 0;
      return;
    }
    // A stream may be one block from end to end, and searching is no faster than inflating.
    constexpr unsigned longest_pause = 16;
    searched_to_ = input.offset() + ahead.size() * std::min(++misses_, longest_pause);
  }

  void start_trial(PackedInput& input, const BlockGuess& guess) {
    const std::string_view ahead = input.peek(PackedInput::longest_peek);
    // Past this much output, nothing can be copied from the window. And a header that lies inside another
    // stored block, as in a gzip file that was packed again, has gone wrong by then.
    std::string output(guess.stored_size + inflate_window_size, '\0');
    for (const std::string_view window : {std::string_view(), std::string_view(window_)}) {
      second_.start_at_block(guess.lead_in, window);
      const Inflater::Step step = second_.run(ahead, output);
      if (step.status != ISAL_DECOMP_OK || step.produced < output.size()) continue;
      const InflateStart start{guess.lead_in, window.empty() ? "" : zstd_compress(window)};
      trial_ = {{Compression::gzip, input.offset(), plain_offset_, start}, std::move(output)};
      return;
    }
  }

  void compare_with_trial(std::string_view produced) {
    std::string& expected = trial_->output_to_come;
    const bool agrees = expected.starts_with(produced.substr(0, expected.size()));
    expected.erase(0, produced.size());
    if (agrees && expected.empty()) points_.push_back(std::move(trial_->point));
    if (!agrees || expected.empty()) trial_.reset();
  }

  void add_to_window(std::string_view produced) {
    window_ += produced.substr(produced.size() - std::min(produced.size(), inflate_window_size));
    if (window_.size() > inflate_window_size) window_.erase(0, window_.size() - inflate_window_size);
  }

  std::vector<EntryPoint>& points_;
  uint64_t plain_offset_ = 0;
  std::string window_;
  uint64_t searched_to_ = 0;
  unsigned misses_ = 0;
  std::optional<BlockGuess> guess_;  // whose offset is from the start of the stream
  Inflater second_;
  std::optional<Trial> trial_;
};

class GzipDecoder : public Decoder {
 public:
  GzipDecoder(const std::optional<InflateStart>& start, StreamMap* map) {
    if (map) finder_.emplace(*map);
    if (!start) return;
    inflater_.start_at_block(
        start->lead_in, start->window.empty() ? "" : zstd_decompress(start->window, inflate_window_size));
    member_end_ = start->member_end;
    in_member_ = true;
  }

  Step step(PackedInput& input, std::span<char> out) override {
    if (!in_member_ && !start_member(input)) return {.has_ended = true};
    std::string_view packed =
        finder_ && !std::exchange(is_at_header_, false) ? finder_->next_input(input) : input.peek();
    if (member_end_) packed = packed.substr(0, *member_end_ - input.offset());
    const bool has_no_more = input.peek().empty() || member_end_ == input.offset();

    const auto [unread, produced, status] = inflater_.run(packed, out);
    if (status == ISAL_INCORRECT_CHECKSUM) fail("damaged gzip data: the CRC does not match");
    if (status != ISAL_DECOMP_OK) fail("damaged gzip data (ISA-L error {})", status);
    input.skip(packed.size() - unread);
    if (finder_) finder_->note_step(input, {out.data(), produced}, produced < out.size());
    if (!inflater_.has_ended()) {
      if (has_no_more && produced == 0) fail_truncated("gzip");
      return {.produced = produced};
    }

    // A member that was entered in its middle has no CRC to check. Its files have their hashes.
    if (member_end_) input.skip(*std::exchange(member_end_, {}) - input.offset());
    if (finder_) finder_->note_end_of_member(input.offset());
    in_member_ = false;
    return {.produced = produced, .is_at_entry_point = true};
  }

 private:
  bool start_member(PackedInput& input) {
    // ISA-L wants a header in one piece. Tape blocking may pad the last member with zeros.
    constexpr size_t longest_header = 80 << 10;
    std::string_view next = input.peek(longest_header);
    while (next.starts_with('\0')) {
      input.skip(std::min(next.size(), next.find_first_not_of('\0')));
      next = input.peek(longest_header);
    }
    if (next.empty()) return false;
    if (!next.starts_with(gzip_magic)) fail("damaged gzip data: other bytes follow its end");
    inflater_.start_member();
    in_member_ = true;
    // The search must not cut the header in two.
    is_at_header_ = true;
    return true;
  }

  Inflater inflater_;
  std::optional<EntryPointFinder> finder_;
  bool in_member_ = false;
  bool is_at_header_ = false;
  std::optional<uint64_t> member_end_;  // of a member that was entered in its middle
};

}  // namespace

std::unique_ptr<Decoder> make_gzip_decoder(const std::optional<InflateStart>& start, StreamMap* map) {
  return std::make_unique<GzipDecoder>(start, map);
}

}  // namespace rocroot
