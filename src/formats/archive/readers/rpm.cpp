// Reads an RPM package.
//
//   [lead][signature header][main header][payload: a cpio archive, compressed]
//
//   a header:  8 bytes of magic   u32 count   u32 size of the store   count times: u32 tag, type, offset,
//   count
//              the store
//
// Numbers are big-endian, and the signature header is padded to 8 bytes. It has the sha256 of the main
// header, which has that of the payload. Both are checked, since a zstd payload has no checksum of its own.
// The package's scripts are neither read nor run.
#include <archive.h>
#include <archive_entry.h>

#include "base/byte_reader.h"
#include "base/hash.h"
#include "formats/archive/readers/libarchive.h"
#include "formats/archive/readers/readers.h"

namespace rocroot {

namespace {

constexpr size_t rpm_lead_size = 96;
constexpr uint32_t tag_of_header_sha256 = 273;
constexpr uint32_t tag_of_payload_sha256 = 5092;

std::string take_from_rpm(const ByteSource& package, size_t size) {
  std::string bytes(size, '\0');
  if (package(bytes) < size) fail("truncated rpm package: it ends in its headers");
  return bytes;
}

class RpmHeader {
 public:
  explicit RpmHeader(const ByteSource& package) : bytes_(take_from_rpm(package, row_size)) {
    constexpr uint64_t largest_header = 256 << 20;
    const uint64_t rest = uint64_t{row_size} * number_at(8) + number_at(12);
    if (!bytes_.starts_with("\x8e\xad\xe8") || rest > largest_header)
      fail("damaged rpm package: a header is garbled");
    bytes_ += take_from_rpm(package, rest);
  }

  const std::string& bytes() const { return bytes_; }

  // Empty if the tag is absent, as in a package from before rpm 4.14.
  std::string_view text_of(uint32_t tag) const {
    const size_t store = row_size * (1 + size_t{number_at(8)});
    for (size_t row = row_size; row < store; row += row_size) {
      const size_t start = std::min(bytes_.size(), store + number_at(row + 8));
      if (number_at(row) == tag) return bytes_.c_str() + start;
    }
    return "";
  }

 private:
  static constexpr size_t row_size = 16;

  uint32_t number_at(size_t offset) const {
    return __builtin_bswap32(ByteReader(bytes_).at(offset).read<uint32_t>());
  }

  std::string bytes_;
};

void check_rpm_digest(std::string_view part, std::string_view stated, const std::string& actual) {
  if (stated.size() == actual.size() && stated != actual)
    fail("damaged rpm package: its {} does not have the sha256 that it states", part);
}

}  // namespace

void read_rpm(const ByteSource& package, const ArchiveVisitor& visitor) {
  take_from_rpm(package, rpm_lead_size);
  const RpmHeader signature(package);
  take_from_rpm(package, (8 - signature.bytes().size() % 8) % 8);
  const RpmHeader header(package);
  check_rpm_digest("header", signature.text_of(tag_of_header_sha256), sha256(header.bytes()));

  Hasher hasher;
  const ByteSource payload = decompressed([&](std::span<char> buffer) {
    const size_t count = package(buffer);
    hasher.add({buffer.data(), count});
    return count;
  });

  // libarchive holds a member's name in memory, however long its header says that it is.
  constexpr uint64_t longest_header = 16 << 20;
  uint64_t unpacked = 0;
  uint64_t next_header_ends_by = longest_header;
  const auto next_block = [&] {
    if (unpacked > next_header_ends_by)
      fail("damaged rpm package: a member's header is longer than {}", format_size(longest_header));
    const std::span<char> block = visitor.next_block();
    const std::string_view bytes(block.data(), payload(block));
    unpacked += bytes.size();
    check_unpacked(unpacked);
    return bytes;
  };
  Libarchive cpio("rpm package", {archive_read_support_format_cpio});
  if (!cpio.open(Libarchive::NextBlock(next_block)))
    fail(
        "the rpm's payload is not a cpio archive (plain, gzip, zstd or xz); rpm2archive makes a tarball of "
        "it");
  while (cpio.next()) {
    next_header_ends_by = unpacked + archive_entry_size(cpio.header()) + longest_header;
    ArchiveMember member = cpio.describe();
    if (member.same_file) member.size = archive_entry_size(cpio.header());
    cpio.visit(std::move(member), visitor);
  }
  // The checksum comes last.
  next_header_ends_by = UINT64_MAX;
  while (!next_block().empty()) continue;
  check_rpm_digest("payload", header.text_of(tag_of_payload_sha256), hasher.finish());
}

}  // namespace rocroot
