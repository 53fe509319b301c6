// Reads a tarball, plain or compressed.
//
//   [header][bytes, padded to 512] [header][bytes] ... [two records of zeros: the end marker]
//
// A member's bytes lie in one stretch of the unpacked stream, unless it is sparse. With that offset and an
// entry point before it, a later run can get them without reading the rest.
#include <archive.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "formats/archive/readers/libarchive.h"
#include "formats/archive/readers/readers.h"

namespace rocroot {
namespace {

constexpr uint64_t tar_record = 512;

class TarReader {
 public:
  TarReader(const ByteSource& packed, const ArchiveVisitor& visitor)
      : plain_(decompressed(packed, visitor.map)), visitor_(visitor) {}

  void run() {
    if (!tar_.open(Libarchive::NextBlock([this] { return next_block(); }))) {
      if (starts_as_windows_binary_) fail("this is built for Windows, and rocroot reads only Linux binaries");
      fail("not a tar archive (plain, gzip, zstd or xz), a zip, a wheel, a deb or an rpm");
    }
    while (tar_.next()) {
      ArchiveMember member = tar_.describe();
      if (visitor_.map) member.offset = archive_filter_bytes(tar_.handle(), 0);
      tar_.visit(std::move(member), visitor_);
    }
    check_ending();
  }

 private:
  std::string_view next_block() {
    const std::span<char> block = visitor_.next_block();
    const std::string_view bytes(block.data(), plain_(block));
    const size_t last_nonzero = bytes.find_last_not_of('\0');
    if (last_nonzero != std::string_view::npos) end_of_data_ = total_ + last_nonzero + 1;
    if (total_ == 0) starts_as_windows_binary_ = bytes.starts_with("MZ");
    total_ += bytes.size();
    check_unpacked(total_);
    return bytes;
  }

  // libarchive takes an archive cut between two members for whole, and ignores what follows the end.
  void check_ending() {
    const auto end_marker = static_cast<uint64_t>(archive_read_header_position(tar_.handle()));
    while (!next_block().empty()) check_interrupt();
    if (total_ < end_marker + tar_record) fail("truncated: the tar archive has no end marker");
    if (end_of_data_ > end_marker) fail("damaged tar archive: more data follows its end marker");
  }

  ByteSource plain_;
  const ArchiveVisitor& visitor_;
  Libarchive tar_{"tar archive", {archive_read_support_format_tar}};
  bool starts_as_windows_binary_ = false;
  uint64_t total_ = 0;
  uint64_t end_of_data_ = 0;
};

}  // namespace

void read_tar(const ByteSource& packed, const ArchiveVisitor& visitor) { TarReader(packed, visitor).run(); }

void read_inner_tar(const ByteSource& packed, const ArchiveVisitor& visitor) {
  ArchiveVisitor inner = visitor;
  inner.map = nullptr;
  read_tar(packed, inner);
}

}  // namespace rocroot
