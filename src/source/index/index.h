// The index of a source: all that planning needs to know of it, and where each file's bytes lie.
// It is made on the first read and kept in the cache, so that later runs read only the bytes that they use.
#pragma once

#include <deque>

#include "formats/archive/decompress.h"
#include "model/facts/file_facts.h"

namespace rocroot {

// A file's facts in the form of base/binary.h, or nothing if it has none.
std::string pack_facts(const FileFacts* facts);
std::shared_ptr<const FileFacts> unpack_facts(std::string_view packed);

// The bytes that one or more entries share.
struct IndexedFile {
  static constexpr uint64_t piece_size = 256 << 10;

  uint64_t size = 0;
  std::string sha256;
  std::string git_blob_id;  // raw; empty if it was not asked for
  std::string facts;        // packed
  // Small build files and scripts are held whole, since normalization reads them on every build.
  std::optional<std::string> bytes;
  // Where it starts in the unpacked stream. Absent if it can only be had by reading the archive in order.
  std::optional<uint64_t> offset;
  // FileHasher's state after each piece of the file but the last.
  Strings hash_states;

  static void fields(auto& self, auto& field) {
    field("size", self.size);
    field("sha256", self.sha256);
    field("git_blob_id", self.git_blob_id);
    field("facts", self.facts);
    field("bytes", self.bytes);
    field("offset", self.offset);
    field("hash_states", self.hash_states);
  }
};

struct IndexedEntry {
  TreePath path;  // as the source itself names it
  EntryType type = EntryType::file;
  uint32_t mode = 0;
  std::string target;
  size_t file = 0;  // a file's place in Index::files
  // For a hard link whose name gives it other facts than its file has, as x.cmake and x.in would. Packed.
  std::optional<std::string> own_facts;

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("type", self.type);
    field("mode", self.mode);
    field("target", self.target);
    field("file", self.file);
    field("own_facts", self.own_facts);
  }
};

struct Index {
  bool is_system_package = false;
  std::vector<IndexedEntry> entries;  // sorted by path
  std::deque<IndexedFile> files;      // in the order of the archive
  uint64_t packed_size = 0;           // of the archive
  StreamMap map;

  static void fields(auto& self, auto& field) {
    field("is_system_package", self.is_system_package);
    field("entries", self.entries);
    field("files", self.files);
    field("packed_size", self.packed_size);
    field("map", self.map);
  }
};

// `name` is an archive's sha256, or a folder's fingerprint. A damaged index reads as absent.
std::optional<Index> load_index(const std::string& name);
void store_index(const std::string& name, const Index& index);

// Gives the content of a file its place and its source. The rest is set already.
using PlaceContent = std::function<void(Content&, const IndexedEntry&)>;
// Under the source's own names. The entries and the facts are moved out of the index.
Tree take_tree(Index& index, const PlaceContent& place);

}  // namespace rocroot
