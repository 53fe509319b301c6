// The bytes of a file, wherever they lie, and the ways to get at them.
//
// A tree is planned on sizes, hashes and facts alone, so most files are never unpacked. Code that needs bytes
// calls one of the functions at the end of this file, and does not care where they come from.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/files.h"

namespace rocroot {

struct FileFacts;  // model/facts/file_facts.h

// A file's bytes, which stay readable for as long as this or a copy of it lives.
class OpenContent {
 public:
  OpenContent() = default;
  explicit OpenContent(std::shared_ptr<const std::string> text) : bytes_(*text), owner_(std::move(text)) {}
  // Reads a small stretch of the file, and maps a large one. Throws if the file ends first.
  OpenContent(const File& file, uint64_t offset, uint64_t size);

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
};

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }

  static void fields(auto& self, auto& field) {
    field("offset", self.offset);
    field("size", self.size);
  }
};

// Unpacks the files of one archive, which are known by their numbers. source/ implements it.
// Each function checks the bytes against their hash, and may be called from any thread.
class Unpacker {
 public:
  struct Order {
    size_t file = 0;
    std::string path;  // of a file to fill, which is created if it is not there
  };

  virtual ~Unpacker() = default;
  virtual OpenContent open(size_t file) = 0;
  virtual OpenContent open_without(size_t file, const std::vector<ByteRange>& unneeded) = 0;
  virtual void prefetch(const std::vector<size_t>& files) = 0;
  virtual void unpack(const std::vector<Order>& orders) = 0;
};

// The places where a file's bytes can be.

// A stored manifest describes files without holding them.
struct Absent {};
struct InMemory {
  std::shared_ptr<const std::string> bytes;
};
// In a staging folder, which only this run writes to.
struct Staged {
  std::string path;
  // Set if the file at `path` holds many small files end to end. Otherwise it may be renamed into an output.
  std::optional<uint64_t> packed_at;
};
// In a folder of the user's, which may change at any time. What is read from it is checked against the hash.
struct InFolder {
  std::string path;
};
struct InArchive {
  std::shared_ptr<Unpacker> archive;
  size_t file = 0;
};

// Whose a file is: a release's, the user's own, or a library that was copied from the machine for the user's.
enum class Origin { release, user, host };
constexpr auto names_of(Origin /*tag*/) {
  return std::to_array<std::string_view>({"release", "user", "host"});
}

// It never changes: an edit makes new Content. Entries that share one Content are hard links of each other.
struct Content {
  uint64_t size = 0;
  std::string sha256;  // empty for a folder that is only audited; sha256_of() always has an answer
  std::shared_ptr<const FileFacts> facts;
  std::variant<Absent, InMemory, Staged, InFolder, InArchive> place;
  // Which of a recipe's several sources it came from, counted from 1, or else 0. An edited file keeps it.
  uint32_t source = 0;
  std::string git_blob_id;          // raw; empty if not computed
  Origin origin = Origin::release;  // an edited file keeps it

  bool has_bytes() const { return size == 0 || !std::holds_alternative<Absent>(place); }
};

// Closes a finished file from Staging::create(), and hashes it. The caller adds the facts and the source.
Content staged_content(File file);
Content content_in_memory(std::string bytes);

// These throw if the content has no bytes, or if they are no longer what its hash says.
OpenContent open_content(const Content& content);
// The same, for a caller that will not look at some ranges. Of a file in an archive, those are neither
// unpacked nor downloaded, and may read as zeros. All other bytes are at their offsets, and are checked
// against the index.
OpenContent open_content_without(const Content& content, const std::vector<ByteRange>& unneeded);
std::string read_content(const Content& content);
// `to` is an empty file that has a name, such as one from Staging::create().
void copy_content(const Content& content, const File& to);
// Reads the bytes only if the hash is not known.
std::string sha256_of(const Content& content);

// Call it before opening many files. Those in archives are unpacked in one pass, on every core.
void prefetch_contents(const std::vector<const Content*>& contents);

struct ContentCopy {
  const Content* content = nullptr;
  std::string path;  // of a file to create
};
// Makes all the copies, on every core.
void copy_contents(const std::vector<ContentCopy>& copies);

}  // namespace rocroot
