// Undoes gzip, zstd and xz, from the start of a stream or from an entry point inside it.
// libarchive could do the first, but it checks no gzip CRC and inflates at a third of ISA-L's speed.
#pragma once

#include <vector>

#include "base/byte_source.h"
#include "base/files.h"

namespace rocroot {

enum class Compression { none, gzip, zstd, xz };

Compression compression_of(std::string_view first_bytes);

// What inflating needs in order to start at a block of a gzip member, or at a member of a zip file.
struct InflateStart {
  std::string lead_in;      // to be inflated before the bytes at the entry point
  std::string window;       // the last 32 KiB of output, compressed with zstd; empty if it is not needed
  uint64_t member_end = 0;  // a packed offset

  static void fields(auto& self, auto& field) {
    field("lead_in", self.lead_in);
    field("window", self.window);
    field("member_end", self.member_end);
  }
};

// A place from which a stream can be unpacked without reading what comes before.
struct EntryPoint {
  Compression compression = Compression::none;
  uint64_t packed_offset = 0;
  uint64_t plain_offset = 0;
  std::optional<InflateStart> inflate;  // absent at the start of a gzip member or a zstd frame

  static void fields(auto& self, auto& field) {
    field("compression", self.compression);
    field("packed_offset", self.packed_offset);
    field("plain_offset", self.plain_offset);
    field("inflate", self.inflate);
  }
};

// The packed bytes before the one offset hold all the plain bytes before the other.
struct ExitPoint {
  uint64_t packed_offset = 0;
  uint64_t plain_offset = 0;

  static void fields(auto& self, auto& field) {
    field("packed_offset", self.packed_offset);
    field("plain_offset", self.plain_offset);
  }
};

// Says which packed bytes hold any stretch of the plain stream. Both lists are in order.
struct StreamMap {
  std::vector<EntryPoint> entry_points;
  std::vector<ExitPoint> exit_points;

  // The last at or before a plain offset, and the first at or after one. They throw if there is none.
  const EntryPoint& entry_before(uint64_t plain_offset) const;
  const ExitPoint& exit_after(uint64_t plain_offset) const;

  static void fields(auto& self, auto& field) {
    field("entry_points", self.entry_points);
    field("exit_points", self.exit_points);
  }
};

// The stream with the compression that its first bytes show undone. Checksums are verified, and members that
// follow one another are joined. Once it has been read to its end, `map` has its start, and an entry point
// every few megabytes if the format has any.
ByteSource decompressed(ByteSource packed, StreamMap* map = nullptr);

// Unpacks chosen stretches of a stream, in order, from some of its packed bytes.
class StretchReader {
 public:
  // `packed` starts at `packed_offset`.
  StretchReader(const StreamMap& map, ByteSource packed, uint64_t packed_offset);
  ~StretchReader();

  // Fills the buffer from that offset on, or throws.
  void read_at(uint64_t plain_offset, std::span<char> buffer);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// `file` must outlive the result.
ByteSource bytes_of_file(const File& file, uint64_t offset = 0, uint64_t end = UINT64_MAX);

}  // namespace rocroot
