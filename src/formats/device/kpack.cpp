// A kpack archive, as ROCm/rocm-kpack writes it. Numbers are little-endian.
//
//   "KPAK"  u32 version (1)  u64 offset of the index
//   the code objects, in one of two ways:
//     plain        anywhere; the index has  blobs: [{offset, size}, ...]
//     compressed   u32 count, then for each a u32 size and a zstd frame;
//                  the index has  zstd_offset  and  zstd_size
//   the index, a MessagePack map that also has
//     toc: {"<kernel name>#<unit>": {"<target>": {ordinal: <which code object>}}}
//
// The library's .rocm_kpack_ref section is a MessagePack map too:
//
//   {kernel_name: "<kernel name>", kpack_search_paths: ["../.kpack/blas_lib_@GFXARCH@.kpack"]}
#include "formats/device/kpack.h"

#include "base/byte_reader.h"
#include "base/containers.h"
#include "base/zstd.h"
#include "formats/device/message_pack.h"

namespace rocroot {
namespace {

// In the order in which the table of contents numbers them.
std::vector<std::string_view> stored_code_objects(const MessagePack& index, const ByteReader& body) {
  std::vector<std::string_view> stored;
  if (const auto blobs = index.find("blobs")) {
    for (const MessagePack& blob : blobs->items())
      stored.push_back(body.at(blob.at("offset").number()).take(blob.at("size").number()));
    return stored;
  }
  ByteReader frames(body.at(index.at("zstd_offset").number()).take(index.at("zstd_size").number()));
  for (auto left = frames.read<uint32_t>(); left > 0; --left) {
    const std::string_view frame = stored.emplace_back(frames.take(frames.read<uint32_t>()));
    if (zstd_frame_size(frame) != frame.size()) fail("a code object has the wrong length");
  }
  return stored;
}

std::vector<KpackObject> read_table_of_contents(const MessagePack& index, const ByteReader& body) {
  const std::vector<std::string_view> stored = stored_code_objects(index, body);
  const bool is_compressed = !index.find("blobs");
  std::vector<KpackObject> objects;
  const MessagePack toc = index.at("toc");
  for (const auto& [key, by_target] : toc.members()) {
    const size_t mark = key.rfind('#');
    const uint64_t unit = mark == std::string_view::npos ? 0 : parse_number(key.substr(mark + 1)).value_or(0);
    for (const auto& [target, object] : by_target.members()) {
      const uint64_t ordinal = object.at("ordinal").number();
      if (ordinal >= stored.size()) fail("it names a code object that is not there");
      objects.push_back(
          {std::string(key.substr(0, mark)), unit, Target(target), stored[ordinal], is_compressed});
    }
  }
  return objects;
}

}  // namespace

KpackReference read_kpack_reference(std::string_view section) {
  return with_context(kpack_reference_section, [&] {
    const MessagePack stored(section);
    KpackReference reference{.kernel_name = std::string(stored.at("kernel_name").string())};
    for (const MessagePack& path : stored.at("kpack_search_paths").items())
      reference.search_paths.emplace_back(path.string());
    return reference;
  });
}

std::vector<KpackObject> read_kpack_objects(std::string_view bytes) {
  if (!bytes.starts_with(kpack_magic)) fail("it does not start with {}", kpack_magic);
  ByteReader header = ByteReader(bytes).at(kpack_magic.size());
  const auto version = header.read<uint32_t>();
  if (version != 1) fail("it has format {}, which this rocroot does not know", version);
  const auto index_offset = header.read<uint64_t>();
  if (index_offset >= bytes.size()) fail("it is truncated: its index lies past its end");
  return with_context("its index", [&] {
    return read_table_of_contents(MessagePack(bytes.substr(index_offset)),
                                  ByteReader(bytes.substr(0, index_offset)));
  });
}

std::map<std::string, UnitsByTarget> read_kpack_units(std::string_view bytes) {
  std::map<std::string, UnitsByTarget> contents;
  for (const KpackObject& object : read_kpack_objects(bytes))
    contents[object.kernel_name][object.target].push_back(object.unit);
  for (auto& [name, by_target] : contents) {
    for (auto& [target, units] : by_target) sort_unique(units);
  }
  return contents;
}

}  // namespace rocroot
