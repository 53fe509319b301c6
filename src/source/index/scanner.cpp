#include "source/index/scanner.h"

#include <unistd.h>

#include "base/interrupt.h"
#include "base/work_folder.h"
#include "formats/archive/git_ids.h"
#include "formats/elf/reader.h"
#include "formats/inspect/inspector.h"
#include "model/packaging.h"

namespace rocroot {
namespace {

constexpr size_t block_size = 1 << 20;
constexpr size_t blocks_in_flight = 14;
// A file up to this size is inspected in memory, and a larger one through the disk if it may go there.
constexpr size_t largest_gathered = 1 << 20;
// Up to this size, copying a file once more is cheaper than creating it in one folder and renaming it to
// another.
constexpr size_t largest_packed = 32 << 10;
// Reserving blocks may wait for a busy disk, and repays that only in a file this large.
constexpr uint64_t smallest_reserved = 64 << 20;
// The limits on the bytes that an index holds: of one file, and of all.
constexpr size_t largest_held = 256 << 10;
constexpr uint64_t most_held = 32 << 20;

size_t lane_depth() { return job_count() > 1 ? blocks_in_flight : 0; }

uint64_t memory_to_spare() {
  static const uint64_t third_of_all = sysconf(_SC_PHYS_PAGES) / 3 * sysconf(_SC_PAGESIZE);
  return third_of_all;
}

bool lies_within(std::string_view bytes, const std::vector<char>& buffer) {
  const std::less<> is_before;
  return !is_before(bytes.data(), buffer.data()) && is_before(bytes.data(), buffer.data() + buffer.size());
}

}  // namespace

// A lane holds at most its depth in blocks, so with one more in the ring the next is always free.
Scanner::Scanner(Staging* staging, bool takes_git_blob_ids)
    : staging_(staging),
      takes_git_blob_ids_(takes_git_blob_ids),
      ring_(lane_depth() + 1),
      hash_lane_(lane_depth()),
      store_lane_(lane_depth()) {}

std::span<char> Scanner::next_block() {
  send();
  current_block().buffer.resize(block_size);
  return current_block().buffer;
}

void Scanner::send() {
  const Block& block = current_block();
  if (block.slices.empty()) return;
  hash_lane_.push([this, &block] {
    for (const Slice& slice : block.slices) hash(slice);
  });
  store_lane_.push([this, &block] {
    for (const Slice& slice : block.slices) store(slice);
  });
  ++sent_;
  Block& next = current_block();
  next.slices.clear();
  next.copies.clear();
  next.copied = 0;
}

void Scanner::begin(Job job) {
  current_ = std::make_shared<Incoming>(Incoming{std::move(job)});
  offset_ = 0;
  if (current_->job.file->size == 0) note({});
}

void Scanner::add(std::string_view bytes) {
  const uint64_t head_size = std::min<uint64_t>(Inspector::head_size, current_->job.file->size);
  std::string joined;
  if (offset_ == 0 && (!head_.empty() || bytes.size() < head_size)) {
    head_ += bytes;
    if (head_.size() < head_size) return;
    joined = std::exchange(head_, "");
    bytes = joined;
  }
  Block& block = current_block();
  if (!lies_within(bytes, block.buffer)) {
    block.copied += bytes.size();
    bytes = block.copies.emplace_back(bytes);
  }
  note(bytes);
  if (block.copied >= block_size) send();
}

void Scanner::add_zeros(uint64_t size) {
  static const std::string zeros(block_size, '\0');
  // A sparse file does not lie in one stretch of the stream.
  current_->job.file->offset.reset();
  while (size > 0) {
    check_interrupt();
    const size_t count = std::min(size, block_size);
    add({zeros.data(), count});
    size -= count;
  }
}

void Scanner::note(std::string_view bytes) {
  if (offset_ == 0)
    current_->is_inspected = inspector().wants(current_->job.path, bytes.substr(0, Inspector::head_size));
  current_block().slices.push_back({current_, offset_, bytes});
  offset_ += bytes.size();
}

std::map<size_t, Staged> Scanner::finish() {
  send();
  hash_lane_.finish();
  store_lane_.finish();
  if (pack_.is_open()) pack_.close();
  return std::move(staged_);
}

void Scanner::hash(const Slice& slice) {
  IndexedFile& file = *slice.incoming->job.file;
  if (slice.offset == 0) {
    hasher_ = FileHasher();
    if (takes_git_blob_ids_) hasher_.start_sha1(git_blob_header(file.size));
  }
  for (uint64_t done = 0; done < slice.bytes.size();) {
    const uint64_t within_piece = (slice.offset + done) % IndexedFile::piece_size;
    if (within_piece == 0 && slice.offset + done > 0) file.hash_states.push_back(hasher_.saved_state());
    const std::string_view bytes = slice.bytes.substr(done, IndexedFile::piece_size - within_piece);
    hasher_.add(bytes);
    done += bytes.size();
  }
  if (!slice.is_last()) return;
  file.sha256 = hasher_.sha256();
  file.git_blob_id = hasher_.sha1();
}

void Scanner::store(const Slice& slice) {
  check_interrupt();
  const auto& [job, is_inspected] = *slice.incoming;
  if (job.file->size <= (job.is_barred_from_disk && is_inspected ? memory_to_spare() : largest_gathered)) {
    store_in_memory(slice);
  } else {
    store_on_disk(slice);
  }
}

void Scanner::store_in_memory(const Slice& slice) {
  const auto& [job, is_inspected] = *slice.incoming;
  IndexedFile& file = *job.file;
  std::string_view bytes = slice.bytes;
  if (bytes.size() < file.size) {
    if (slice.offset == 0) {
      gathered_.clear();
      gathered_.reserve(file.size);
    }
    gathered_ += bytes;
    if (!slice.is_last()) return;
    bytes = gathered_;
  }
  if (is_inspected) file.facts = pack_facts(inspector().read(job.path, bytes).get());

  static const std::string artifact_manifest = packaging_data().at("artifact-manifest").text();
  const bool is_read_when_planning = (is_inspected && !is_elf(bytes)) || job.path.str() == artifact_manifest;
  if (is_read_when_planning && bytes.size() <= largest_held && held_in_index_ < most_held) {
    held_in_index_ += bytes.size();
    file.bytes = bytes;
    return;
  }
  if (!job.is_staged || bytes.empty()) return;
  if (bytes.size() <= largest_packed) {
    if (!pack_.is_open()) pack_ = staging_->create();
    staged_[job.number] = {pack_.name(), packed_};
    pack_.write_at(packed_, bytes);
    packed_ += bytes.size();
    return;
  }
  File own_file = staging_->create();
  staged_[job.number] = {own_file.name()};
  own_file.write_at(0, bytes);
  own_file.close();
}

void Scanner::store_on_disk(const Slice& slice) {
  const auto& [job, is_inspected] = *slice.incoming;
  IndexedFile& file = *job.file;
  if (!job.is_staged && !is_inspected) return;
  if (job.is_staged && slice.offset == 0) {
    own_file_ = staging_->create();
    staged_[job.number] = {own_file_.name()};
    if (file.size >= smallest_reserved) own_file_.reserve(file.size);
  }
  // For files that are only inspected, one scratch file is overwritten again and again: its pages are already
  // there, and it never grows past the largest of them.
  if (!job.is_staged && !scratch_.is_open())
    scratch_ = File::temporary(staging_ ? staging_->folder() : scratch_parent());
  const File& on_disk = job.is_staged ? own_file_ : scratch_;
  on_disk.write_at(slice.offset, slice.bytes);
  if (!slice.is_last()) return;
  if (is_inspected)
    file.facts = pack_facts(inspector().read(job.path, Mapping(on_disk, file.size).bytes()).get());
  if (job.is_staged) own_file_.close();
}

}  // namespace rocroot
