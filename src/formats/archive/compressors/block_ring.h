// Compresses blocks on every core, and keeps them in order.
#pragma once

#include <future>
#include <vector>

#include "base/parallel.h"

namespace rocroot {

// Calls `compress` on blocks, on every core, and hands them to `write` in order on the owner's thread.
// Blocks are used again, so that their buffers are.
template <class Block>
class BlockRing {
 public:
  using Action = std::function<void(Block&)>;

  BlockRing(Action compress, Action write) : compress_(std::move(compress)), write_(std::move(write)) {}

  // The one being filled.
  Block& current() { return slots_[sent_ % slots_.size()].block; }

  void send() {
    Slot& slot = slots_[sent_ % slots_.size()];
    ++sent_;
    const auto task = std::make_shared<std::packaged_task<void()>>([this, &slot] { compress_(slot.block); });
    slot.compressed = task->get_future();
    workers_.push([task] { (*task)(); });
    if (sent_ - written_ == slots_.size()) write_oldest();
  }

  void finish() {
    while (written_ < sent_) write_oldest();
  }

 private:
  struct Slot {
    Block block;
    std::future<void> compressed;
  };

  void write_oldest() {
    Slot& slot = slots_[written_ % slots_.size()];
    ++written_;
    slot.compressed.get();
    write_(slot.block);
  }

  Action compress_;
  Action write_;
  // More than the cores, so that one slow block does not leave the others idle.
  std::vector<Slot> slots_ = std::vector<Slot>(job_count() + job_count() / 2 + 2);
  size_t sent_ = 0;
  size_t written_ = 0;
  // Last, so that it stops before the slots are destroyed.
  Lane workers_{slots_.size(), job_count()};
};

// Sends the ring's block each time that its plain bytes reach `size`.
template <class Block>
void fill_blocks(BlockRing<Block>& ring, size_t size, std::string_view bytes) {
  while (!bytes.empty()) {
    std::string& plain = ring.current().plain;
    const std::string_view part = bytes.substr(0, size - plain.size());
    plain.reserve(size);
    plain += part;
    bytes.remove_prefix(part.size());
    if (plain.size() == size) ring.send();
  }
}

}  // namespace rocroot
