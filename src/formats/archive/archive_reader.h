// Reads the members of an archive of any format that rocroot takes: tar, zip, deb and rpm.
// A format is one file in readers/, and one row of the table in archive_reader.cpp.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "base/byte_source.h"
#include "formats/archive/decompress.h"
#include "model/tree/tree.h"

namespace rocroot {

struct ArchiveMember {
  TreePath path;
  EntryType type = EntryType::file;
  uint32_t mode = 0;
  uint64_t size = 0;
  std::string target;                 // of a symbolic link
  std::optional<TreePath> same_file;  // of a hard link
  // Where its bytes start in the unpacked stream. Only an archive with a map says.
  std::optional<uint64_t> offset;

  // In an rpm, the bytes of a file with several names come with the last of them.
  bool has_bytes() const { return type == EntryType::file && (!same_file || size > 0); }
};

struct ArchiveVisitor {
  // Lends the buffer that the next stretch of the archive is unpacked into.
  std::function<std::span<char>()> next_block;
  // Says whether it wants the member's bytes.
  std::function<bool(ArchiveMember)> member;
  std::function<void(std::string_view)> bytes;
  // So many zeros, in a sparse member.
  std::function<void(uint64_t)> hole;
  // If set, it receives the map of the stream that the members' offsets are in.
  StreamMap* map = nullptr;
};

struct InputFormat {
  std::string_view magic;
  // Whether its paths are those that the files are installed at, such as opt/rocm/lib.
  bool is_system_package = false;
  // A format has one of these two. The second is for one that cannot be read while it downloads.
  void (*read_stream)(const ByteSource&, const ArchiveVisitor&) = nullptr;
  void (*read_file)(const File&, const ArchiveVisitor&) = nullptr;
};

constexpr uint64_t largest_unpacked = uint64_t{256} << 30;

// By a file's first bytes. Whatever has no other format's magic is taken for tar.
const InputFormat& format_of_archive(std::string_view head);

// A stream's format, and all its bytes, of which the first were read to tell that. `bytes` must outlive them.
std::pair<const InputFormat*, ByteSource> with_its_format(const ByteSource& bytes);
// Whether any archive that starts with these bytes can be entered in its middle: a plain or gzip tarball.
bool has_entry_points(std::string_view head);

// Every reader goes on to the archive's end. It throws if the archive is damaged or cut short, is past a
// limit, or has a member that no sysroot may hold.
void read_archive(const File& file, const ArchiveVisitor& visitor);

}  // namespace rocroot
