// Finds the bytes of an indexed archive again, on this machine or on a server, and extracts files from them.
#pragma once

#include "source/index/extract.h"
#include "source/index/unpacker.h"

namespace rocroot {

// It is for one thread at a time.
class ArchiveCopies {
 public:
  // `index` must outlive this.
  ArchiveCopies(const Index& index, ArchiveAccess access);

  void extract(const Extraction& wanted);

 private:
  std::shared_ptr<const File> open_copy_at_hand() const;
  bool extract_from_servers(const Extraction& wanted);
  void fetch_and_extract(const Extraction& wanted, bool trusts_map);
  void extract_from(const File& archive, const Extraction& wanted, bool trusts_map) const;
  std::string label() const;

  const Index& index_;
  ArchiveAccess access_;
  Strings urls_;                      // that have not failed to send right ranges
  uint64_t packed_bytes_wanted_ = 0;  // by this run so far
};

}  // namespace rocroot
