// The first read of an archive. One pass makes its index, and stages the files that the caller will want.
#pragma once

#include <functional>
#include <map>

#include "base/staging.h"
#include "formats/archive/archive_reader.h"
#include "source/index/index.h"

namespace rocroot {

// What a first read keeps on the disk. It is only a saving: a file that was not kept is unpacked when opened.
struct Keep {
  enum class Files { none, if_slow_to_read_again, all };

  Files files = Files::none;
  Staging* staging = nullptr;  // needed unless `files` is none
  // Says which files must not reach the disk, not even to have their facts read. It may be null.
  std::function<bool(const TreePath&)> bars_from_disk;
  // For a tree that will be packed again. They cost less here than in a pass of their own.
  bool git_blob_ids = false;
};

struct FirstRead {
  Index index;                      // in which IndexedEntry::own_facts are yet to be read
  std::map<size_t, Staged> staged;  // by their places in Index::files
};

// `read` hands the archive to the visitor that it is given. `keep` is asked about the archive's own names.
FirstRead make_index(const std::function<void(const ArchiveVisitor&)>& read, const Keep& keep);

}  // namespace rocroot
