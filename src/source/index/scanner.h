// The hot path of a first read: it hashes, inspects and stages the files of an archive as they go by.
//
// The reading thread only inflates into a ring of blocks, and notes which slice of a block belongs to which
// file. Two lanes (threads) follow it over the same blocks, so no byte is copied between them:
//
//   reader ──▶ block ──┬▶ hash lane:  sha256, and its state after each piece
//                      └▶ store lane: staging, and facts
#pragma once

#include <map>

#include "base/file_hasher.h"
#include "base/parallel.h"
#include "base/staging.h"
#include "source/index/index.h"

namespace rocroot {

class Scanner {
 public:
  struct Job {
    TreePath path;
    size_t number = 0;
    // Its size and offset are set. The rest is filled in by the time that finish() returns.
    IndexedFile* file = nullptr;
    bool is_staged = false;
    bool is_barred_from_disk = false;
  };

  // `staging` may be null if no job is staged.
  Scanner(Staging* staging, bool takes_git_blob_ids);

  // Sends off the slices noted so far, and lends an empty block.
  std::span<char> next_block();
  void begin(Job job);
  // The file's next bytes. They are copied unless they lie in the block that was last lent.
  void add(std::string_view bytes);
  void add_zeros(uint64_t size);
  // Returns where the staged files are, by their numbers.
  std::map<size_t, Staged> finish();

 private:
  struct Incoming {
    Job job;
    bool is_inspected = false;
  };
  struct Slice {
    std::shared_ptr<const Incoming> incoming;
    uint64_t offset = 0;
    std::string_view bytes;

    bool is_last() const { return offset + bytes.size() == incoming->job.file->size; }
  };
  struct Block {
    std::vector<char> buffer;
    std::vector<Slice> slices;
    std::deque<std::string> copies;  // of bytes that were not in `buffer`
    size_t copied = 0;
  };

  Block& current_block() { return ring_[sent_ % ring_.size()]; }
  void note(std::string_view bytes);
  void send();
  void hash(const Slice& slice);
  void store(const Slice& slice);
  void store_in_memory(const Slice& slice);
  void store_on_disk(const Slice& slice);

  Staging* staging_;
  bool takes_git_blob_ids_;

  // The reading thread's.
  std::shared_ptr<Incoming> current_;
  uint64_t offset_ = 0;
  std::string head_;  // the file's first bytes, until there are enough to tell whether it has facts
  std::vector<Block> ring_;
  size_t sent_ = 0;

  // The hash lane's.
  FileHasher hasher_;

  // The store lane's.
  std::map<size_t, Staged> staged_;
  std::string gathered_;  // a file that is inspected in memory, and came in several slices
  uint64_t held_in_index_ = 0;
  File own_file_;
  File pack_;
  uint64_t packed_ = 0;
  File scratch_;

  // Last, so that they stop before what they use is destroyed.
  Lane hash_lane_;
  Lane store_lane_;
};

}  // namespace rocroot
