// Opening files one at a time could unpack the same stretch again and again. So the bytes that were unpacked
// only to reach a file are counted, and once they come to the size of the whole archive, all of it is
// unpacked. No order of requests then costs more than about three passes.
#include "source/index/unpacker.h"

#include <fcntl.h>
#include <unistd.h>

#include <mutex>

#include "base/containers.h"
#include "base/error.h"
#include "base/work_folder.h"
#include "source/index/archive_copies.h"

namespace rocroot {
namespace {

// Files that are opened stay in memory if they are up to this size, until they come to the second.
constexpr uint64_t largest_in_memory = 8 << 20;
constexpr uint64_t most_in_memory = 64 << 20;
// After that, files up to this size share one file on the disk.
constexpr uint64_t largest_sharing_a_file = 256 << 10;
// A large file is unpacked again, rather than kept, if no more than this comes before it.
constexpr uint64_t short_way_to_a_file = 64 << 20;

class IndexedArchive : public Unpacker {
 public:
  IndexedArchive(std::shared_ptr<const Index> index, ArchiveAccess access)
      : index_(std::move(index)), staging_(access.staging), copies_(*index_, std::move(access)) {
    for (const IndexedFile& file : index_->files) total_bytes_ += file.size;
  }

  OpenContent open(size_t file) override {
    const std::lock_guard lock(mutex_);
    count_lone_request(file);
    if (!kept_.contains(file)) {
      const bool is_for_now =
          size_of(file) > largest_in_memory && bytes_before(*index_, file) <= short_way_to_a_file;
      if (is_for_now) drop_last_opened();
      keep({file});
      if (is_for_now) last_opened_ = file;
    }
    return open_content(kept_.at(file));
  }

  OpenContent open_without(size_t file, const std::vector<ByteRange>& unneeded) override {
    std::unique_lock lock(mutex_);
    if (kept_.contains(file) || !can_be_entered_for(*index_, file)) {
      lock.unlock();
      return open(file);
    }
    // What is not written takes no room, and the rest goes with the mapping.
    const File sparse = staging().create();
    sparse.truncate(size_of(file));
    copies_.extract({{file, {{{sparse.name()}}, unneeded}}});
    unlink(sparse.name().c_str());
    return {sparse, 0, size_of(file)};
  }

  void prefetch(const std::vector<size_t>& files) override {
    const std::lock_guard lock(mutex_);
    if (last_opened_ && contains(files, *last_opened_)) last_opened_.reset();
    keep(files);
  }

  void unpack(const std::vector<Order>& orders) override {
    const std::lock_guard lock(mutex_);
    if (orders.size() == 1) count_lone_request(orders[0].file);
    Extraction wanted;
    for (const auto& [file, path] : orders) {
      if (const Content* kept = lookup(kept_, file)) {
        File copy(path, O_WRONLY | O_CREAT);
        copy_content(*kept, copy);
        copy.close();
      } else {
        wanted[file].destinations.push_back({path});
      }
    }
    if (!wanted.empty()) drop_last_opened();
    copies_.extract(wanted);
  }

 private:
  uint64_t size_of(size_t file) const { return index_->files[file].size; }

  Staging& staging() {
    if (staging_) return *staging_;
    if (!own_staging_) own_staging_.emplace(own_folder_.emplace().path());
    return *own_staging_;
  }

  void count_lone_request(size_t file) {
    if (kept_.contains(file)) return;
    // Without this floor, a small archive would be unpacked whole for the sake of two or three files.
    constexpr uint64_t least_waste_that_matters = 256 << 20;
    wasted_bytes_ += bytes_before(*index_, file);
    if (wasted_bytes_ <= std::max(total_bytes_, least_waste_that_matters)) return;
    std::vector<size_t> all;
    for (size_t each = 0; each < index_->files.size(); ++each) all.push_back(each);
    last_opened_.reset();
    keep(all);
  }

  void drop_last_opened() {
    if (!last_opened_) return;
    unlink(std::get<Staged>(kept_.at(*last_opened_).place).path.c_str());
    kept_.erase(*last_opened_);
    last_opened_.reset();
  }

  void keep(const std::vector<size_t>& files) {
    Extraction wanted;
    std::map<size_t, Content> contents;
    for (const size_t file : files) {
      if (size_of(file) == 0 || kept_.contains(file) || contents.contains(file)) continue;
      contents[file].size = size_of(file);
      wanted[file].destinations = {make_room_for(contents[file])};
    }
    copies_.extract(wanted);
    kept_.merge(contents);
  }

  // Sets the content's place, and returns where its bytes have to be put.
  Destination make_room_for(Content& content) {
    if (content.size <= largest_in_memory && bytes_in_memory_ < most_in_memory) {
      const auto bytes = std::make_shared<std::string>(content.size, '\0');
      bytes_in_memory_ += content.size;
      content.place = InMemory{bytes};
      return {.memory = bytes->data()};
    }
    if (content.size > largest_sharing_a_file) {
      const std::string path = staging().create().name();
      content.place = Staged{path};
      return {path};
    }
    if (pack_.empty()) pack_ = staging().create().name();
    const uint64_t offset = pack_size_;
    pack_size_ += content.size;
    content.place = Staged{pack_, offset};
    return {pack_, offset};
  }

  std::shared_ptr<const Index> index_;
  Staging* staging_;
  uint64_t total_bytes_ = 0;

  std::mutex mutex_;  // for the rest
  ArchiveCopies copies_;
  std::optional<WorkFolder> own_folder_;
  std::optional<Staging> own_staging_;
  std::map<size_t, Content> kept_;
  uint64_t bytes_in_memory_ = 0;
  std::string pack_;
  uint64_t pack_size_ = 0;
  // An edit opens a file and then copies it, so the latest large one stays until another takes its place.
  std::optional<size_t> last_opened_;
  uint64_t wasted_bytes_ = 0;
};

}  // namespace

std::shared_ptr<Unpacker> make_unpacker(std::shared_ptr<const Index> index, ArchiveAccess access) {
  return std::make_shared<IndexedArchive>(std::move(index), std::move(access));
}

}  // namespace rocroot
