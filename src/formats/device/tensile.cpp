// An index is MessagePack, or that as a zlib stream. Its `library` is a tree of choices by GPU, layout and
// type:
//
//   {solutions: [], library: {type: Hardware, rows: [
//     {predicate: {type: AMDGPU, value: {type: Processor, value: gfx1100}}, library: ...
//       {type: Placeholder, value: TensileLibrary_Type_SS_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx1100}
//
// A lazy index ends in placeholders, each of which names a part that is opened on first use. An older index
// has no parts, and lists every kernel itself.
#include "formats/device/tensile.h"

#include "base/byte_reader.h"
#include "base/containers.h"
#include "formats/device/message_pack.h"
#include "formats/device/zlib_stream.h"

namespace rocroot {
namespace {

constexpr uint64_t largest_lazy_index = 16 << 20;

// A zlib stream starts with this byte, and a MessagePack map does not.
bool is_compressed_index(std::string_view bytes) { return bytes.starts_with('\x78'); }

MessagePack parse_lazy_index(std::string_view bytes) {
  if (bytes.size() > largest_lazy_index) fail("it is too large for a lazy index");
  if (!is_compressed_index(bytes)) return MessagePack(bytes);
  return MessagePack(inflate_stream(bytes, largest_lazy_index, false).bytes);
}

std::optional<std::string_view> part_named_by(const MessagePack& map) {
  const auto type = map.find("type");
  if (!type || type->string() != "Placeholder") return std::nullopt;
  return map.at("value").string();
}

Strings parts_of_lazy_index(const MessagePack& index) {
  Strings parts;
  index.at("library").packed([&](const MessagePack& map) {
    if (const auto part = part_named_by(map)) parts.emplace_back(*part);
    return std::nullopt;
  });
  sort_unique(parts);
  return parts;
}

// Such an index has 100 MB, and would take ten times that once unpacked. So its bytes are searched.
Strings processors_of_whole_index(std::string_view bytes) {
  constexpr std::string_view before_processor = "\xa4type\xa9Processor\xa5value";
  constexpr unsigned length_bits = 0x1f;  // of a short string's first byte
  Strings processors;
  for (std::string_view rest = after(bytes, before_processor); !rest.empty();
       rest = after(rest, before_processor)) {
    ByteReader name(rest);
    processors.emplace_back(name.take(name.read<uint8_t>() & length_bits));
  }
  sort_unique(processors);
  if (processors.empty() || printable(join(processors)) != join(processors)) fail("it names no GPU");
  return processors;
}

}  // namespace

std::optional<TensileIndex> read_tensile_index(std::string_view file_name, std::string_view bytes) {
  try {
    if (!is_lazy_tensile_index(file_name))
      return TensileIndex{.processors = processors_of_whole_index(bytes)};
    const Strings parts = parts_of_lazy_index(parse_lazy_index(bytes));
    if (printable(join(parts)) != join(parts)) return std::nullopt;
    return TensileIndex{.parts = parts};
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string tensile_index_without(std::string_view bytes,
                                  const std::function<bool(std::string_view part)>& is_to_go) {
  constexpr std::string_view choice_with_no_rows = "\x82\xa4type\xa7Problem\xa4rows\x90";
  const std::string plain = parse_lazy_index(bytes).packed([&](const MessagePack& map) {
    const auto part = part_named_by(map);
    return part && is_to_go(*part) ? std::optional(choice_with_no_rows) : std::nullopt;
  });
  return is_compressed_index(bytes) ? zlib_stream_of(plain) : plain;
}

}  // namespace rocroot
