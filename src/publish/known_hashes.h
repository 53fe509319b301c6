// The hashes of published files, for as long as the files are untouched. With them a rebuild can take
// gigabytes from the earlier output without reading them.
//
// A file is known by its inode, and counts as untouched while its size, mode and both times are what they
// were. Any edit moves the change time (ctime), and no program can set that back. A file that is not known is
// hashed, so losing all of this only costs time.
#pragma once

#include <map>
#include <mutex>

#include "base/files.h"
#include "base/text.h"

namespace rocroot {

class KnownHashes {
 public:
  // Adds what the last build of this output left in the cache.
  void load(const fs::path& output);
  // Keeps what is known of the output's files, and of these beside it, for the next build. Publishing links,
  // renames and unlinks files, so here a new change time alone is put down to that.
  // Returns false if a file has been edited or added since this build noted it.
  bool store(const fs::path& output, const std::vector<fs::path>& files_beside);

  // Empty if the file is not known, or has been touched.
  std::string find(const struct stat& status) const;
  // Reads the file only if it has to.
  std::string sha256_of(const fs::path& path);
  // For a file that this build has just written.
  void note(const fs::path& path, const std::string& sha256);
  // For a known file that this build has just given another name.
  void note_new_name(const fs::path& path);
  // Gives a file the present time, and goes on knowing it.
  void touch(const fs::path& path);
  // Gives a known file a second name, and goes on knowing it. False if it has been touched, or cannot be
  // linked.
  bool link(const fs::path& from, const fs::path& to);

 private:
  struct Known {
    uint64_t device = 0;
    uint64_t inode = 0;
    uint64_t size = 0;
    uint32_t mode = 0;
    uint64_t modified = 0;  // both in nanoseconds
    uint64_t changed = 0;
    std::string sha256;

    Known() = default;
    Known(const struct stat& status, std::string hash);
    bool has_same_content_as(const Known& other) const;

    static void fields(auto& self, auto& field) {
      field("device", self.device);
      field("inode", self.inode);
      field("size", self.size);
      field("mode", self.mode);
      field("modified", self.modified);
      field("changed", self.changed);
      field("sha256", self.sha256);
    }
  };

  void add(Known known);

  mutable std::mutex mutex_;
  std::map<std::pair<uint64_t, uint64_t>, Known> by_device_and_inode_;
};

}  // namespace rocroot
