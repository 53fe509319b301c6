// Packs an output as a tarball whose bytes depend on nothing but the tree.
#pragma once

#include "base/files.h"
#include "formats/archive/compress.h"
#include "model/archive_format.h"
#include "model/tree/tree.h"

namespace rocroot {

struct ArchiveDigests {
  std::string sha256;
  uint64_t size = 0;
  std::string git_tree_sha1;  // of what it unpacks to

  static void fields(auto& self, auto& field) {
    field("sha256", self.sha256);
    field("size", self.size);
    field("git_tree_sha1", self.git_tree_sha1);
  }
};

struct Packing {
  ArchiveFormat format{};
  Effort effort = Effort::quick;
  uint64_t time = 0;  // of every member
};

// A hash of all that write_archive() makes its bytes from.
std::string archive_identity(const Tree& tree, const Packing& packing);

// Packs a tree that lies in `folder`: sorted, with no top folder, no owner and one time for all.
ArchiveDigests write_archive(const Tree& tree, const fs::path& folder, const Packing& packing,
                             const File& out);

}  // namespace rocroot
