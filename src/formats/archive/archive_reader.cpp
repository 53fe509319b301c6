#include "formats/archive/archive_reader.h"

#include <array>

#include "base/containers.h"
#include "formats/archive/readers/readers.h"

namespace rocroot {
namespace {

constexpr std::array input_formats{
#define STREAM_FORMAT(function, magic, is_system_package) \
  InputFormat{magic, is_system_package, function, nullptr},
#define FILE_FORMAT(function, magic, is_system_package) \
  InputFormat{magic, is_system_package, nullptr, function},
#include "formats/archive/input_formats.def"
#undef STREAM_FORMAT
#undef FILE_FORMAT
};

}  // namespace

const InputFormat& format_of_archive(std::string_view head) {
  return *first_where(input_formats,
                      [&](const InputFormat& format) { return head.starts_with(format.magic); });
}

std::pair<const InputFormat*, ByteSource> with_its_format(const ByteSource& bytes) {
  const auto head = std::make_shared<std::string>(4096, '\0');
  head->resize(bytes(*head));
  const ByteSource all = [head, &bytes](std::span<char> buffer) {
    const size_t from_head = head->copy(buffer.data(), buffer.size());
    head->erase(0, from_head);
    return from_head + bytes(buffer.subspan(from_head));
  };
  return {&format_of_archive(*head), all};
}

bool has_entry_points(std::string_view head) {
  const Compression compression = compression_of(head);
  return format_of_archive(head).magic.empty() &&
         (compression == Compression::none || compression == Compression::gzip);
}

void read_archive(const File& file, const ArchiveVisitor& visitor) {
  constexpr size_t longest_magic = 32;
  std::array<char, longest_magic> head{};
  const InputFormat& format = format_of_archive({head.data(), file.read_at(0, head)});
  if (format.read_file) {
    format.read_file(file, visitor);
  } else {
    format.read_stream(bytes_of_file(file), visitor);
  }
}

}  // namespace rocroot
