// What the readers of tarballs and of directories have in common.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "base/files.h"
#include "tree/tree.h"

namespace rocroot {

// A flat folder of numbered files. No name from an archive reaches the disk while it is being read.
class Staging {
 public:
  explicit Staging(const fs::path& folder);

  // The new file's name() is its location.
  File create();
  // Removes every file, for a reader that starts again.
  void clear();

 private:
  File folder_;
  std::atomic<uint64_t> count_ = 0;
};

// The bytes of content that has them.
std::string read_content(const Content& content);
// The same, with its location already open.
std::string read_content(const Content& content, const File& location);
void copy_content(const Content& content, const File& to);

// How facts are read from files, supplied by the layer that knows the formats.
struct Inspector {
  static constexpr size_t head_size = 8;

  // Names of one kind give the same facts for the same bytes.
  std::function<int(const TreePath&)> kind_of;
  // False if the name alone rules it out, so that the file need not be opened.
  std::function<bool(const TreePath&)> may_want;
  std::function<bool(const TreePath&, std::string_view head)> wants;
  std::function<std::shared_ptr<const FileFacts>(const TreePath&, std::string_view bytes)> read;
};

struct IntakeOptions {
  Inspector inspector;
  bool hash = false;
  // With `hash`, for a tarball that will be packed again. They cost less here than in a pass of their own.
  bool git_blob_ids = false;
  // Where a tarball's files go. Without it, only their facts are kept.
  Staging* staging = nullptr;
  // Files that stay in the tree without their bytes or hash, unless they have facts.
  std::function<bool(const TreePath&)> passes_over;
  std::function<bool(const TreePath&, EntryType)> excludes = [](const TreePath&, EntryType) { return false; };
};

// Only reads: the folder is never written to, and nothing in it is run.
Tree read_directory(const fs::path& folder, const IntakeOptions& options);

}  // namespace rocroot
