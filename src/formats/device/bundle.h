// Clang's offload bundles, which fill the .hip_fatbin section of a fat library: one for each source file,
// each with a code object for each GPU.
#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>

#include "base/text.h"
#include "model/facts/file_facts.h"

namespace rocroot {

constexpr std::string_view fatbin_section = ".hip_fatbin";
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";

struct BundleEntry {
  std::string id;
  Target target;        // empty for the host's entry
  uint64_t offset = 0;  // in the bundle, before compression
  uint64_t size = 0;
};

// The values are those that a compressed bundle stores.
enum class CompressionMethod : uint16_t { zlib = 0, zstd = 1 };

struct BundleCompression {
  uint16_t version = 0;  // of the header
  CompressionMethod method = CompressionMethod::zstd;
  uint64_t plain_size = 0;
  std::string_view stream;
};

// Its views point into the section that was read.
struct Bundle {
  uint64_t offset = 0;  // in the section
  std::string_view bytes;
  std::optional<BundleCompression> compression;
  std::vector<BundleEntry> entries;
};

// Memory that serves one bundle after another, since getting fresh pages takes longer than unpacking does.
struct UnpackRoom {
  std::unique_ptr<char, void (*)(void*)> bytes{nullptr, std::free};
  uint64_t size = 0;
};

// Reads only the bundles' tables of contents. Throws if one is damaged.
std::vector<Bundle> read_bundles(std::string_view section);
// The plain bundle that a compressed one holds.
std::string unpack_bundle(const BundleCompression& compression);
// The same, valid until the room is used again.
std::string_view unpack_bundle(const BundleCompression& compression, UnpackRoom& room);
std::vector<BundleGroup> group_bundles(const std::vector<Bundle>& bundles);

}  // namespace rocroot
