// Gets a file, or one range of it, from a URL on a thread of its own, while the owner reads behind it.
//
// The bytes go to a file, which may hold the start of the download already, or else wait in memory until they
// are read. After a setback, the next request asks for the rest with a Range header. A server may ignore that
// and send everything, so bytes that have come before are compared, not passed on again.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/files.h"
#include "base/log.h"
#include "model/source.h"
#include "model/tree/content.h"
#include "source/fetch/request.h"

namespace rocroot {

class Download {
 public:
  struct Settings {
    std::string url;
    FetchOptions options;
    // With a pin to check the result, a download resumes from any server. Without one, it resumes only from
    // a server whose ETag shows that the file is still the same.
    bool is_pinned = false;
    const File* file = nullptr;
    uint64_t room_for_file = UINT64_MAX;
    // If this is set, the download fails unless the server sends just that.
    std::optional<ByteRange> range;
    Connections* connections = nullptr;
  };

  explicit Download(Settings settings);
  ~Download();

  // Waits for the bytes, and throws if they will never come. With no file, each read starts where the last
  // ended, and takes a megabyte at most.
  size_t read_at(uint64_t offset, std::span<char> buffer);

  // These two are known after the first read. The size is 0 if the server did not tell it.
  uint64_t whole_size() const { return total_; }
  bool server_has_ranges() const { return has_ranges_; }
  // Whether the bytes came in more than one response.
  bool resumed() const { return resumed_; }
  // Whether it failed because the server sent other bytes than before.
  bool changed() const { return changed_; }
  // Whether it failed because the file could not be written, or would not fit.
  bool could_not_write() const { return could_not_write_; }

 private:
  class Transfer;

  void run();
  void retry_until_complete();
  void wait_unless_cancelled(std::chrono::milliseconds pause) const;
  void append(std::string_view bytes);
  void announce_more(uint64_t count);

  Settings settings_;
  // Whether the first request is for a range of the whole file, whose answer shows if the server has ranges.
  bool asks_about_ranges_;
  std::string etag_;
  uint32_t crc_ = 0;  // of what has come, if there is neither a file nor a pin to compare it with
  std::optional<Progress> progress_;
  std::atomic<uint64_t> total_ = 0;
  std::atomic<bool> has_ranges_ = false;
  std::atomic<bool> resumed_ = false;
  std::atomic<bool> changed_ = false;
  std::atomic<bool> could_not_write_ = false;
  std::atomic<bool> cancelled_ = false;

  // With no file, the byte at each offset waits at that offset modulo the ring's size.
  size_t ring_size_;
  std::unique_ptr<char[]> ring_;  // NOLINT(*-avoid-c-arrays): a vector would touch every page

  // The mutex guards the members after the condition. The three numbers are offsets in the server's file.
  std::mutex mutex_;
  std::condition_variable moved_;
  uint64_t come_to_;
  uint64_t read_to_;
  uint64_t awaited_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace rocroot
