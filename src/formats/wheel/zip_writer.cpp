// The format is that of PKWARE's APPNOTE.TXT. libarchive writes it too, but on one core and with zlib, which
// takes three times as long as libdeflate. So the members are deflated side by side into staged files, and
// then joined.
#include "formats/wheel/zip_writer.h"

#include <fcntl.h>
#include <libdeflate.h>

#include <ctime>
#include <numeric>

#include "base/containers.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

constexpr std::string_view wheel_comment = "packed by rocroot";
// A field with every bit set says that the value is in a ZIP64 record.
constexpr uint64_t zip32_limit = 0xffffffff;
constexpr uint64_t zip16_limit = 0xffff;

struct ZipMember {
  std::string name;
  const Entry* entry = nullptr;
  uint32_t crc = 0;
  uint64_t packed_size = 0;
  std::string packed_path;
  uint64_t offset = 0;
};

// Little-endian fields, one after another.
struct ZipRecord {
  std::string bytes;

  ZipRecord& number(uint64_t value, size_t size) {
    for (size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
    return *this;
  }
  ZipRecord& text(std::string_view more) {
    bytes += more;
    return *this;
  }
};

void deflate_member(ZipMember& member, Staging& staging) {
  constexpr int level = 6;
  check_interrupt();
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const OpenContent opened = open_content(*member.entry->content);
  const std::string_view plain = opened.bytes();
  const size_t room = libdeflate_deflate_compress_bound(compressor.get(), plain.size());
  // It is left unset, so that only the part that is written takes memory.
  const auto packed = std::make_unique_for_overwrite<char[]>(room);
  member.packed_size =
      libdeflate_deflate_compress(compressor.get(), plain.data(), plain.size(), packed.get(), room);
  member.crc = libdeflate_crc32(0, plain.data(), plain.size());
  File file = staging.create();
  file.write_at(0, {packed.get(), member.packed_size});
  member.packed_path = file.name();
  file.close();
}

void deflate_members(std::vector<ZipMember>& members, Staging& staging) {
  std::vector<const Content*> contents;
  std::vector<ZipMember*> largest_first;
  uint64_t total = 0;
  for (ZipMember& member : members) {
    contents.push_back(member.entry->content.get());
    largest_first.push_back(&member);
    total += contents.back()->size;
  }
  prefetch_contents(contents);
  std::sort(largest_first.begin(), largest_first.end(), [](const ZipMember* a, const ZipMember* b) {
    return a->entry->content->size > b->entry->content->size;
  });
  Progress progress("packing the wheel", ProgressUnit::bytes, total);
  parallel_for(largest_first.size(), [&](size_t i) {
    deflate_member(*largest_first[i], staging);
    progress.advance(largest_first[i]->entry->content->size);
  });
}

// MS-DOS's form, which starts in 1980 and ends in 2107.
uint32_t dos_time(uint64_t time) {
  constexpr uint64_t earliest = 315'532'800;
  constexpr uint64_t latest = 4'354'819'198;
  const std::time_t seconds = std::clamp(time, earliest, latest);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  const uint32_t date = (parts.tm_year - 80) << 9 | (parts.tm_mon + 1) << 5 | parts.tm_mday;
  return date << 16 | parts.tm_hour << 11 | parts.tm_min << 5 | parts.tm_sec / 2;
}

// A member has one header before its bytes, and a fuller one in the directory at the end.
std::string member_header(const ZipMember& member, uint32_t time, bool is_in_directory) {
  constexpr uint16_t made_on_unix = 3 << 8;
  constexpr uint16_t names_are_utf8 = 1 << 11;
  constexpr uint16_t deflated = 8;
  const uint64_t size = member.entry->content->size;
  const bool is_large = std::max({size, member.packed_size, member.offset}) >= zip32_limit;
  const uint16_t version = is_large ? 45 : 20;
  const auto small = [&](uint64_t value) { return is_large ? zip32_limit : value; };
  ZipRecord extra;
  if (is_large)
    extra.number(1, 2).number(is_in_directory ? 24 : 16, 2).number(size, 8).number(member.packed_size, 8);
  if (is_large && is_in_directory) extra.number(member.offset, 8);

  ZipRecord header{is_in_directory ? "PK\1\2" : "PK\3\4"};
  if (is_in_directory) header.number(made_on_unix | version, 2);
  header.number(version, 2)
      .number(names_are_utf8, 2)
      .number(deflated, 2)
      .number(time, 4)
      .number(member.crc, 4);
  header.number(small(member.packed_size), 4)
      .number(small(size), 4)
      .number(member.name.size(), 2)
      .number(extra.bytes.size(), 2);
  // No comment, the first disk and no text flag; then the mode.
  if (is_in_directory)
    header.number(0, 6)
        .number(uint64_t{S_IFREG | member.entry->mode} << 16, 4)
        .number(small(member.offset), 4);
  return header.text(member.name).text(extra.bytes).bytes;
}

std::string end_of_directory(uint64_t count, uint64_t size, uint64_t offset) {
  ZipRecord end;
  if (count >= zip16_limit || std::max(size, offset) >= zip32_limit) {
    end.text("PK\6\6").number(44, 8).number(45, 2).number(45, 2).number(0, 8);
    end.number(count, 8).number(count, 8).number(size, 8).number(offset, 8);
    end.text("PK\6\7").number(0, 4).number(offset + size, 8).number(1, 4);
  }
  end.text("PK\5\6")
      .number(0, 4)
      .number(std::min(count, zip16_limit), 2)
      .number(std::min(count, zip16_limit), 2);
  end.number(std::min(size, zip32_limit), 4).number(std::min(offset, zip32_limit), 4);
  return end.number(wheel_comment.size(), 2).text(wheel_comment).bytes;
}

}  // namespace

void write_wheel(const Tree& tree, uint64_t time, Staging& staging, const File& out) {
  std::vector<ZipMember> members;
  for (const auto& [path, entry] : tree) {
    if (entry.is_link()) fail("{} is a link, which a wheel cannot hold", shown(path));
    if (entry.is_file()) members.push_back({path.str(), &entry});
  }
  // The metadata goes last, where an installer can read it without the rest.
  std::stable_partition(members.begin(), members.end(), [](const ZipMember& member) {
    return !before(member.name, "/").ends_with(".dist-info");
  });
  deflate_members(members, staging);

  uint64_t end = 0;
  const auto write = [&](std::string_view bytes) {
    out.write_at(std::exchange(end, end + bytes.size()), bytes);
  };
  std::string directory;
  for (ZipMember& member : members) {
    member.offset = end;
    write(member_header(member, dos_time(time), false));
    File(member.packed_path, O_RDONLY).for_each_block(write);
    fs::remove(member.packed_path);
    directory += member_header(member, dos_time(time), true);
  }
  write(directory + end_of_directory(members.size(), directory.size(), end));
}

bool is_own_wheel(const fs::path& path) {
  return fs::is_regular_file(fs::symlink_status(path)) &&
         Mapping(path.native()).bytes().ends_with(wheel_comment);
}

}  // namespace rocroot
