#include "formats/archive/decompress.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/zstd.h"
#include "formats/archive/decoders/decoder.h"

namespace rocroot {
namespace {

// For the points that cost only their two offsets.
constexpr uint64_t packed_between_points = 64 << 10;

class PlainDecoder : public Decoder {
 public:
  Step step(PackedInput& input, std::span<char> out) override {
    const std::string_view bytes = input.peek();
    const size_t count = bytes.copy(out.data(), out.size());
    input.skip(count);
    return {.produced = count, .has_ended = bytes.empty(), .is_at_entry_point = !bytes.empty()};
  }
};

std::unique_ptr<Decoder> make_decoder(const EntryPoint& start, StreamMap* map) {
  if (start.compression == Compression::gzip) return make_gzip_decoder(start.inflate, map);
  if (start.compression == Compression::zstd) return make_zstd_decoder();
  if (start.compression == Compression::xz) return make_xz_decoder();
  return std::make_unique<PlainDecoder>();
}

}  // namespace

class PlainStream {
 public:
  // `input` is at `start`, and must outlive this.
  PlainStream(PackedInput& input, const EntryPoint& start, StreamMap* map)
      : input_(input), decoder_(make_decoder(start, map)), offset_(start.plain_offset), map_(map) {
    if (map_) *map_ = {{start}, {ExitPoint()}};
  }

  uint64_t offset() const { return offset_; }

  size_t read(std::span<char> out) {
    size_t filled = 0;
    while (filled < out.size() && !has_ended_) {
      const Decoder::Step step = decoder_->step(input_, out.subspan(filled));
      filled += step.produced;
      offset_ += step.produced;
      has_ended_ = step.has_ended;
      if (map_) add_to_map(step);
    }
    return filled;
  }

 private:
  void add_to_map(const Decoder::Step& step) {
    const auto is_past = [&](const auto& last) {
      return input_.offset() >= last.packed_offset + packed_between_points && offset_ > last.plain_offset;
    };
    if (step.is_at_entry_point && is_past(map_->entry_points.back()))
      map_->entry_points.push_back({map_->entry_points[0].compression, input_.offset(), offset_});
    if (step.has_ended || is_past(map_->exit_points.back()))
      map_->exit_points.push_back({input_.offset(), offset_});
  }

  PackedInput& input_;
  std::unique_ptr<Decoder> decoder_;
  uint64_t offset_;
  StreamMap* map_;
  bool has_ended_ = false;
};

Compression compression_of(std::string_view first_bytes) {
  constexpr std::string_view xz_magic = "\3757zXZ";
  const bool is_skippable_zstd_frame =
      first_bytes.size() > 4 && first_bytes.substr(1).starts_with("\x2a\x4d\x18");
  if (first_bytes.starts_with(gzip_magic)) return Compression::gzip;
  if (is_zstd(first_bytes) || is_skippable_zstd_frame) return Compression::zstd;
  return first_bytes.starts_with(xz_magic) ? Compression::xz : Compression::none;
}

const EntryPoint& StreamMap::entry_before(uint64_t plain_offset) const {
  const auto next =
      std::partition_point(entry_points.begin(), entry_points.end(),
                           [&](const EntryPoint& point) { return point.plain_offset <= plain_offset; });
  if (next == entry_points.begin()) fail("its index has no entry point");
  return *(next - 1);
}

const ExitPoint& StreamMap::exit_after(uint64_t plain_offset) const {
  const auto found =
      std::partition_point(exit_points.begin(), exit_points.end(),
                           [&](const ExitPoint& point) { return point.plain_offset < plain_offset; });
  if (found == exit_points.end()) fail("its index ends early");
  return *found;
}

std::string_view PackedInput::peek(size_t least) {
  if (unread_.size() >= least) return unread_;
  if (!unread_.empty()) std::memmove(buffer_.data(), unread_.data(), unread_.size());
  const size_t added = source_(std::span(buffer_).subspan(unread_.size()));
  end_offset_ += added;
  unread_ = {buffer_.data(), unread_.size() + added};
  return unread_;
}

void PackedInput::skip(uint64_t count) {
  while (count > 0 && !peek().empty()) {
    const size_t step = std::min<uint64_t>(count, unread_.size());
    unread_.remove_prefix(step);
    count -= step;
  }
}

void fail_truncated(std::string_view format) { fail("truncated: the {} stream ends early", format); }

ByteSource decompressed(ByteSource packed, StreamMap* map) {
  const auto input = std::make_shared<PackedInput>(std::move(packed), 0);
  const std::string_view head = input->peek(8);
  if (head.empty()) fail("the file is empty");
  const auto stream = std::make_shared<PlainStream>(*input, EntryPoint{compression_of(head)}, map);
  return [input, stream](std::span<char> out) { return stream->read(out); };
}

struct StretchReader::State {
  const StreamMap& map;
  PackedInput input;
  std::optional<PlainStream> stream;
  std::string passed_over = std::string(256 << 10, '\0');
};

StretchReader::StretchReader(const StreamMap& map, ByteSource packed, uint64_t packed_offset)
    : state_(new State{map, {std::move(packed), packed_offset}}) {}

StretchReader::~StretchReader() = default;

void StretchReader::read_at(uint64_t plain_offset, std::span<char> buffer) {
  auto& [map, input, stream, passed_over] = *state_;
  const EntryPoint& point = map.entry_before(plain_offset);
  if (!stream || (point.plain_offset >= stream->offset() && point.packed_offset >= input.offset())) {
    input.skip(point.packed_offset - input.offset());
    stream.emplace(input, point, nullptr);
  }
  const auto fill = [&stream = stream](std::span<char> out) {
    check_interrupt();
    if (stream->read(out) < out.size()) fail("it is shorter than its index says");
  };
  while (stream->offset() < plain_offset)
    fill(std::span(passed_over)
             .first(std::min<uint64_t>(passed_over.size(), plain_offset - stream->offset())));
  fill(buffer);
}

ByteSource bytes_of_file(const File& file, uint64_t offset, uint64_t end) {
  const auto position = std::make_shared<uint64_t>(offset);
  return [&file, position, end](std::span<char> buffer) {
    const size_t count =
        file.read_at(*position, buffer.first(std::min<uint64_t>(buffer.size(), end - *position)));
    *position += count;
    return count;
  };
}

}  // namespace rocroot
