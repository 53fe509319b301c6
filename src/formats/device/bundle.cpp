// The formats are those of clang's OffloadBundler.cpp. Numbers are little-endian. A plain bundle:
//
//   "__CLANG_OFFLOAD_BUNDLE__"  u64 count
//   count times:  u64 offset  u64 size  u64 length of the ID  the ID
//   the code objects, each at its offset from the bundle's start
//
// A compressed bundle is a header, and then a plain bundle as one zlib or zstd stream:
//
//   "CCOB"  u16 version  u16 method
//   version 1:                   u32 plain size  u64 hash
//   version 2:  u32 whole size   u32 plain size  u64 hash
//   version 3:  u64 whole size   u64 plain size  u64 hash
//
// The linker lays the bundles of a library's source files one after another, with zeros between them.
#include "formats/device/bundle.h"

#include "base/byte_reader.h"
#include "base/containers.h"
#include "base/zstd.h"
#include "formats/device/zlib_stream.h"

namespace rocroot {
namespace {

// Holds the table of a bundle with a thousand targets.
constexpr size_t bundle_head_size = 128 << 10;

// An entry's ID is <kind>-<arch>-<vendor>-<os>[-<environment>]-<target>. The environment is often empty,
// and a target may hold dashes of its own.
Target target_of_entry(std::string_view id) {
  if (id.starts_with("host-")) return {};
  for (int field = 0; field < 4; ++field) id = after(id, "-");
  const bool has_environment = has(id, "-") && !id.starts_with("gfx");
  return Target(has_environment ? after(id, "-") : id);
}

struct BundleTable {
  std::vector<BundleEntry> entries;
  uint64_t bundle_size = 0;
};

// `head` may hold no more than the table of a bundle that has at most `available` bytes.
BundleTable read_table(std::string_view head, uint64_t available) {
  ByteReader reader(head);
  if (reader.take(bundle_magic.size()) != bundle_magic) fail("it holds no offload bundle");
  const auto count = reader.read<uint64_t>();
  if (count == 0) fail("it has no entries");
  BundleTable table;
  for (uint64_t i = 0; i < count; ++i) {
    const auto offset = reader.read<uint64_t>();
    const auto size = reader.read<uint64_t>();
    const std::string_view id = reader.take(reader.read<uint64_t>());
    if (!has(id, "-") || printable(id) != id) fail("an entry has a garbled name");
    if (offset > available || size > available - offset) fail("a code object lies outside it");
    table.bundle_size = std::max(table.bundle_size, offset + size);
    table.entries.push_back({std::string(id), target_of_entry(id), offset, size});
  }
  const uint64_t table_size = head.size() - reader.rest().size();
  table.bundle_size = std::max(table.bundle_size, table_size);
  return table;
}

std::string unpack_start(const BundleCompression& compression, uint64_t most) {
  std::string bytes = compression.method == CompressionMethod::zlib
                          ? inflate_stream(compression.stream, most, false).bytes
                          : zstd_decompress(compression.stream, most);
  if (bytes.size() != std::min(compression.plain_size, most)) fail("it does not unpack to its stated size");
  return bytes;
}

uint64_t stream_size(CompressionMethod method, std::string_view bytes) {
  return method == CompressionMethod::zlib ? inflate_stream(bytes, 0, true).stream_size
                                           : zstd_frame_size(bytes);
}

Bundle read_compressed_bundle(std::string_view bytes) {
  ByteReader reader = ByteReader(bytes).at(compressed_bundle_magic.size());
  BundleCompression compression;
  compression.version = reader.read<uint16_t>();
  if (compression.version < 1 || compression.version > 3)
    fail("it is compressed in format {}, which this rocroot does not know", compression.version);
  compression.method = reader.read<CompressionMethod>();
  if (compression.method != CompressionMethod::zlib && compression.method != CompressionMethod::zstd)
    fail("it is compressed by an unknown method");

  const auto read_size = [&]() -> uint64_t {
    return compression.version == 3 ? reader.read<uint64_t>() : reader.read<uint32_t>();
  };
  const bool states_whole_size = compression.version > 1;
  uint64_t whole_size = states_whole_size ? read_size() : 0;
  compression.plain_size = read_size();
  reader.read<uint64_t>();  // the hash
  const uint64_t header_size = bytes.size() - reader.rest().size();
  if (!states_whole_size) whole_size = header_size + stream_size(compression.method, reader.rest());
  if (whole_size < header_size) fail("its length is garbled");
  compression.stream = reader.take(whole_size - header_size);
  // This walks the frame's blocks, and throws if they are cut short.
  if (compression.method == CompressionMethod::zstd) zstd_frame_size(compression.stream);

  BundleTable table = read_table(unpack_start(compression, bundle_head_size), compression.plain_size);
  return {
      .bytes = bytes.substr(0, whole_size), .compression = compression, .entries = std::move(table.entries)};
}

Bundle read_bundle(std::string_view bytes) {
  if (bytes.starts_with(compressed_bundle_magic)) return read_compressed_bundle(bytes);
  BundleTable table = read_table(bytes, bytes.size());
  return {.bytes = bytes.substr(0, table.bundle_size), .entries = std::move(table.entries)};
}

uint64_t bytes_in_file(const Bundle& bundle, const BundleEntry& entry) {
  if (!bundle.compression) return entry.size;
  const double share = static_cast<double>(entry.size) / static_cast<double>(bundle.compression->plain_size);
  return static_cast<uint64_t>(share * static_cast<double>(bundle.bytes.size()));
}

}  // namespace

std::vector<Bundle> read_bundles(std::string_view section) {
  std::vector<Bundle> bundles;
  size_t offset = section.find_first_not_of('\0');
  while (offset != std::string_view::npos) {
    Bundle bundle = with_context(fmt::format("the offload bundle at byte {} of {}", offset, fatbin_section),
                                 [&] { return read_bundle(section.substr(offset)); });
    bundle.offset = offset;
    offset = section.find_first_not_of('\0', offset + bundle.bytes.size());
    bundles.push_back(std::move(bundle));
  }
  return bundles;
}

std::string unpack_bundle(const BundleCompression& compression) {
  // One byte more than stated shows a stream that is too long.
  return unpack_start(compression, compression.plain_size + 1);
}

std::string_view unpack_bundle(const BundleCompression& compression, UnpackRoom& room) {
  // No stream unpacks to more than this many times its size: a block of 128 KiB takes zstd four bytes.
  constexpr uint64_t best_ratio = 32 << 10;
  if (compression.plain_size / best_ratio > compression.stream.size()) fail("its stated size is garbled");
  if (room.size < compression.plain_size) {
    // With some to spare, so that slightly larger bundles fit too. Pages cost nothing until they are used.
    room.size = 2 * compression.plain_size;
    room.bytes.reset(static_cast<char*>(std::malloc(room.size)));
    if (!room.bytes) throw std::bad_alloc();
  }
  const std::span plain(room.bytes.get(), compression.plain_size);
  const size_t size = compression.method == CompressionMethod::zstd
                          ? zstd_decompress(compression.stream, plain)
                          : unpack_bundle(compression).copy(plain.data(), plain.size());
  if (size != plain.size()) fail("it does not unpack to its stated size");
  return {plain.data(), plain.size()};
}

std::vector<BundleGroup> group_bundles(const std::vector<Bundle>& bundles) {
  std::map<Targets, BundleGroup> by_targets;
  for (const Bundle& bundle : bundles) {
    std::map<Target, uint64_t> bytes_by_target;
    for (const BundleEntry& entry : bundle.entries) {
      if (!entry.target.empty() && entry.size > 0)
        bytes_by_target[entry.target] += bytes_in_file(bundle, entry);
    }
    Targets targets;
    for (const auto& [target, bytes] : bytes_by_target) targets.push_back(target);

    BundleGroup& group = by_targets[targets];
    group.targets = targets;
    group.bytes.resize(targets.size());
    ++group.count;
    for (size_t i = 0; i < targets.size(); ++i) group.bytes[i] += bytes_by_target.at(targets[i]);
  }
  std::vector<BundleGroup> groups;
  for (auto& [targets, group] : by_targets) groups.push_back(std::move(group));
  return groups;
}

}  // namespace rocroot
