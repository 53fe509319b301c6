// Reads a zip file, and so a Python wheel.
//
//   [local header][deflated bytes] ... [central directory][end record]
//
// Only the central directory has the modes and says which members are links, so the whole file must be at
// hand.
//
// For the map, the members' bytes count as one plain stream, with an entry point at the start of each.
// libarchive does not tell where they lie, so that is read from the central directory here.
//
// A wheel cannot hold links. TheRock's devel wheel therefore keeps its tree in one member, a tarball that
// `rocm-sdk init` unpacks beside the wheel's other folders. That tarball's members are read in its place.
#include <archive.h>

#include <clocale>

#include "base/byte_reader.h"
#include "base/containers.h"
#include "base/error.h"
#include "formats/archive/readers/libarchive.h"
#include "formats/archive/readers/readers.h"
#include "model/packaging.h"

namespace rocroot {
namespace {

// Puts this thread in a UTF-8 locale. In the C locale, libarchive drops a name that zip marks as UTF-8.
class Utf8Locale {
 public:
  Utf8Locale() : before_(uselocale(shared_locale())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  // Loading it reads files, so that is done once.
  static locale_t shared_locale() {
    static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
};

bool next_zip_member(Libarchive& zip) {
  const Utf8Locale utf8;
  return zip.next();
}

// The records and their offsets are those of PKWARE's APPNOTE.TXT, section 4.3.
class ZipMapper {
 public:
  ZipMapper(const File& file, StreamMap& map) : file_(file), map_(map) {
    try {
      read_central_directory();
    } catch (const Error&) {
      places_.clear();  // libarchive says what is wrong, or else the members are read in order
    }
  }

  // Returns the member's offset in the plain stream, unless it is packed in a way that only libarchive knows.
  std::optional<uint64_t> add(std::string_view name, uint64_t size) {
    const std::optional<Place>* found = lookup(places_, std::string(name));
    if (!found || !*found || size == 0) return std::nullopt;
    const Place& place = **found;
    const std::string header = bytes_at(place.header, 30);
    const uint64_t start =
        place.header + header.size() + number<uint16_t>(header, 26) + number<uint16_t>(header, 28);
    if (!map_.exit_points.empty() && start < map_.exit_points.back().packed_offset) return std::nullopt;
    const uint64_t offset = map_.exit_points.empty() ? 0 : map_.exit_points.back().plain_offset;
    const uint64_t end = start + place.packed_size;
    map_.entry_points.push_back(
        place.is_deflated ? EntryPoint{Compression::gzip, start, offset, InflateStart{.member_end = end}}
                          : EntryPoint{Compression::none, start, offset});
    map_.exit_points.push_back({end, offset + size});
    return offset;
  }

 private:
  struct Place {
    uint64_t header = 0;
    uint64_t packed_size = 0;
    bool is_deflated = false;
  };

  template <class Number>
  static Number number(std::string_view record, uint64_t offset) {
    return ByteReader(record).at(offset).read<Number>();
  }

  std::string bytes_at(uint64_t offset, uint64_t size) const {
    constexpr uint64_t largest_directory = 1 << 30;
    if (offset > file_.size() || size > std::min(largest_directory, file_.size() - offset))
      fail("damaged zip archive");
    std::string bytes(size, '\0');
    file_.read_at(offset, bytes);
    return bytes;
  }

  std::string central_directory() const {
    const uint64_t tail_size = std::min<uint64_t>(file_.size(), 66 << 10);
    const std::string tail = bytes_at(file_.size() - tail_size, tail_size);
    if (const size_t end = tail.rfind("PK\6\6"); end != std::string::npos)
      return bytes_at(number<uint64_t>(tail, end + 48), number<uint64_t>(tail, end + 40));
    const std::string_view end = std::string_view(tail).substr(std::min(tail.size(), tail.rfind("PK\5\6")));
    return bytes_at(number<uint32_t>(end, 16), number<uint32_t>(end, 12));
  }

  void read_central_directory() {
    constexpr uint16_t deflated = 8;
    const std::string directory = central_directory();
    for (ByteReader rest(directory); rest.rest().starts_with("PK\1\2");) {
      const std::string_view record = rest.take(46);
      const std::string name(rest.take(number<uint16_t>(record, 28)));
      ByteReader large_numbers = zip64_field(ByteReader(rest.take(number<uint16_t>(record, 30))));
      rest.take(number<uint16_t>(record, 32));
      const auto size_at = [&](uint64_t offset) -> uint64_t {
        const auto small = number<uint32_t>(record, offset);
        return small == UINT32_MAX ? large_numbers.read<uint64_t>() : small;
      };
      size_at(24);  // the unpacked size, which comes first among the large numbers
      const uint64_t packed_size = size_at(20);
      const auto method = number<uint16_t>(record, 10);
      const auto [place, is_new] =
          places_.try_emplace(name, Place{size_at(42), packed_size, method == deflated});
      if (!is_new || (method != 0 && method != deflated)) place->second.reset();
    }
  }

  static ByteReader zip64_field(ByteReader fields) {
    while (fields.rest().size() >= 4) {
      const auto id = fields.read<uint16_t>();
      const ByteReader field(fields.take(fields.read<uint16_t>()));
      if (id == 1) return field;
    }
    return fields;
  }

  const File& file_;
  StreamMap& map_;
  std::map<std::string, std::optional<Place>> places_;  // by name
};

}  // namespace

void read_zip(const File& file, const ArchiveVisitor& visitor) {
  static const Strings inner_tarballs = packaging_data().texts("tarballs-in-wheels");
  Libarchive zip("zip archive", {archive_read_support_format_zip_seekable});
  if (!zip.open(file)) fail("damaged or truncated zip archive: it has no central directory");
  std::optional<ZipMapper> mapper;
  if (visitor.map) mapper.emplace(file, *visitor.map);
  while (next_zip_member(zip)) {
    ArchiveMember member = zip.describe();
    if (member.has_bytes() && any_wildcard_match(inner_tarballs, member.path.str())) {
      with_context(shown(member.path), [&] { read_inner_tar(zip.member_bytes(), visitor); });
    } else {
      if (mapper) member.offset = mapper->add(zip.name(), member.size);
      zip.visit(std::move(member), visitor);
    }
  }
}

}  // namespace rocroot
