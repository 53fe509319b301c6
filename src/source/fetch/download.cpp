#include "source/fetch/download.h"

#include <isa-l/crc.h>

#include <cstring>

#include "base/containers.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t largest_download = uint64_t{256} << 30;
constexpr std::chrono::milliseconds first_pause = 250ms;
constexpr std::chrono::milliseconds longest_pause = 60s;
constexpr long partial_content = 206;
constexpr long range_not_satisfiable = 416;
constexpr std::array<long, 4> refusals_of_a_range{400, 405, range_not_satisfiable, 501};
// The first lets a download go on while its reader is busy with one large file.
constexpr uint64_t ring_for_a_file = 128 << 20;
constexpr uint64_t ring_for_a_range = 4 << 20;

uint32_t add_to_crc(uint32_t crc, std::string_view bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace

// One request for the bytes that have not come yet.
class Download::Transfer {
 public:
  explicit Transfer(Download& owner)
      : owner_(owner),
        settings_(owner.settings_),
        held_(owner.come_to_),
        request_({.url = settings_.url,
                  .range = range_to_ask_for(),
                  // Without a pin, anyone on the way of a plain connection could choose the bytes.
                  .may_leave_https = settings_.is_pinned,
                  .options = settings_.options,
                  .connections = settings_.connections,
                  .is_cancelled = [&owner] { return owner.cancelled_.load(); },
                  .take = [this](std::string_view bytes) { take(bytes); }}) {
    if (held_ > 0) owner.resumed_ = true;
  }

  struct Outcome {
    std::optional<Setback> setback;
    bool is_complete = false;
  };

  Outcome perform() {
    std::optional<Setback> setback = request_.perform();
    if (settings_.range && owner_.come_to_ == settings_.range->end()) return {.is_complete = true};
    if (setback) {
      const bool had_it_all = held_ > 0 && !settings_.range && request_.status() == range_not_satisfiable;
      if (had_it_all) return {.is_complete = true};
      const bool refuses_ranges =
          range_to_ask_for() == "0-" && contains(refusals_of_a_range, request_.status());
      if (refuses_ranges && std::exchange(owner_.asks_about_ranges_, false)) return {};
      return {.setback = std::move(setback)};
    }
    const uint64_t end = position_.value_or(0);
    if (request_.status() != partial_content) {
      if (end < held_) report_change();
      return {.is_complete = true};
    }
    // A 206 may hold less than was asked for. If it does not say how much is left, the next request tells.
    if (end == stated_total()) return {.is_complete = true};
    if (end <= held_) return {.setback = Setback{"the server sends no more of the file"}};
    return {};
  }

 private:
  std::string range_to_ask_for() const {
    if (settings_.range) return fmt::format("{}-{}", held_, settings_.range->end() - 1);
    if (held_ > 0) return settings_.is_pinned || !owner_.etag_.empty() ? fmt::format("{}-", held_) : "";
    return owner_.asks_about_ranges_ ? "0-" : "";
  }

  [[noreturn]] void report_change() {
    owner_.changed_ = true;
    fail("the file on the server changed during the download");
  }

  // A 206 has "Content-Range: bytes FIRST-LAST/TOTAL".
  std::optional<uint64_t> stated_total() const {
    if (request_.status() != partial_content) return parse_number(request_.header("Content-Length"));
    return parse_number(trim(after(request_.header("Content-Range"), "/")));
  }

  // Where in the file the body belongs.
  uint64_t start_of_body() {
    const std::string etag = request_.header("ETag");
    const bool is_weak = etag.starts_with("W/");
    if (held_ == 0 && !is_weak) owner_.etag_ = etag;
    if (request_.status() != partial_content) return 0;
    const std::string range = request_.header("Content-Range");
    const auto start = parse_number(trim(before(after(range, "bytes"), "-")));
    const bool is_another_file = !settings_.is_pinned && held_ > 0 && etag != owner_.etag_;
    if (!start || *start > held_ || is_another_file) report_change();
    return *start;
  }

  void start_body() {
    position_ = start_of_body();
    is_from_the_start_ = position_ == 0;
    const bool is_partial = request_.status() == partial_content;
    if (settings_.range && (!is_partial || position_ != held_)) fail("the server does not send ranges");
    if (is_partial || request_.header("Accept-Ranges") == "bytes") owner_.has_ranges_ = true;
    if (owner_.total_ > 0 || settings_.range) return;
    owner_.total_ = stated_total().value_or(0);
    owner_.progress_->add_to_total(owner_.total_);
  }

  void compare_with_earlier(uint64_t start, std::string_view again) {
    if (settings_.file) {
      std::string known(again.size(), '\0');
      settings_.file->read_at(start, known);
      if (again != known) report_change();
    } else if (!settings_.is_pinned && is_from_the_start_) {
      crc_ = add_to_crc(crc_, again);
      if (start + again.size() == held_ && crc_ != owner_.crc_) report_change();
    }
  }

  void take(std::string_view bytes) {
    if (!position_) start_body();
    const uint64_t start = *position_;
    *position_ += bytes.size();
    if (std::max(*position_, owner_.total_.load()) > largest_download)
      fail("the file is past the limit of {} GiB", largest_download >> 30);
    if (settings_.range && *position_ > settings_.range->end())
      fail("the server sends more than the range that was asked for");

    const std::string_view again = bytes.substr(0, held_ - std::min(start, held_));
    if (!again.empty()) compare_with_earlier(start, again);
    owner_.append(bytes.substr(again.size()));
  }

  Download& owner_;
  const Settings& settings_;
  uint64_t held_;                     // how far the bytes had come before this request
  std::optional<uint64_t> position_;  // of the body's next byte; empty until the first has come
  bool is_from_the_start_ = false;
  uint32_t crc_ = 0;  // of the bytes that came again
  Request request_;
};

Download::Download(Settings settings)
    : settings_(std::move(settings)),
      asks_about_ranges_(settings_.options.streaming != Streaming::never),
      ring_size_(settings_.range ? std::min(settings_.range->size, ring_for_a_range) : ring_for_a_file),
      ring_(settings_.file ? nullptr : new char[ring_size_]),
      come_to_(settings_.file ? settings_.file->size() : settings_.range.value_or(ByteRange()).offset),
      read_to_(come_to_) {
  if (!settings_.range) {
    progress_.emplace("downloading " + url_file_name(settings_.url), ProgressUnit::bytes);
    progress_->advance(come_to_);
  }
  thread_ = start_thread([this] { run(); });
}

Download::~Download() {
  {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
  }
  moved_.notify_all();
  thread_.join();
}

void Download::run() {
  std::exception_ptr failure;
  try {
    retry_until_complete();
  } catch (...) {
    failure = std::current_exception();
  }
  progress_.reset();
  const std::lock_guard lock(mutex_);
  failure_ = failure;
  ended_ = true;
  moved_.notify_all();
}

void Download::retry_until_complete() {
  constexpr unsigned most_doublings = 10;
  unsigned fruitless_tries = 0;
  while (!cancelled_) {
    const uint64_t size_before = come_to_;
    const Transfer::Outcome outcome = Transfer(*this).perform();
    if (outcome.is_complete || cancelled_) return;
    if (come_to_ > size_before) fruitless_tries = 0;
    if (!outcome.setback) continue;

    const Setback& setback = *outcome.setback;
    if (!setback.worth_retrying) fail("{}", setback.cause);
    if (fruitless_tries == settings_.options.retries)
      fail("{} (tried {})", setback.cause, counted(fruitless_tries + 1, "time"));
    const std::chrono::milliseconds backoff = first_pause * (1 << std::min(fruitless_tries, most_doublings));
    const auto pause = std::min(longest_pause, std::max(setback.asked_pause, backoff));
    ++fruitless_tries;
    log(fmt::format("{}; trying again in {} ms", setback.cause, pause.count()));
    wait_unless_cancelled(pause);
  }
}

void Download::wait_unless_cancelled(std::chrono::milliseconds pause) const {
  for (auto waited = 0ms; waited < pause && !cancelled_; waited += 25ms) {
    check_interrupt();
    std::this_thread::sleep_for(25ms);
  }
}

void Download::append(std::string_view bytes) {
  if (progress_) progress_->advance(bytes.size());
  if (settings_.file) {
    try {
      if (total_ > settings_.room_for_file) fail("there is no room for {}", format_size(total_));
      settings_.file->write_at(come_to_, bytes);
    } catch (const Error&) {
      could_not_write_ = true;
      throw;
    }
    announce_more(bytes.size());
    return;
  }
  if (!settings_.is_pinned) crc_ = add_to_crc(crc_, bytes);
  while (!bytes.empty()) {
    const size_t place = come_to_ % ring_size_;
    const size_t count = std::min(bytes.size(), ring_size_ - place);
    {
      std::unique_lock lock(mutex_);
      moved_.wait(lock, [&] { return cancelled_ || come_to_ + count - read_to_ <= ring_size_; });
      if (cancelled_) fail("the download was cancelled");
    }
    bytes.copy(&ring_[place], count);
    bytes.remove_prefix(count);
    announce_more(count);
  }
}

void Download::announce_more(uint64_t count) {
  const std::lock_guard lock(mutex_);
  come_to_ += count;
  if (come_to_ >= awaited_) moved_.notify_all();
}

size_t Download::read_at(uint64_t offset, std::span<char> buffer) {
  std::unique_lock lock(mutex_);
  awaited_ = offset + buffer.size();
  moved_.wait(lock, [&] { return ended_ || come_to_ >= awaited_; });
  if (failure_) std::rethrow_exception(failure_);
  const size_t count = std::min(come_to_, awaited_) - offset;
  lock.unlock();
  if (settings_.file) return settings_.file->read_at(offset, buffer);

  const size_t place = offset % ring_size_;
  const size_t before_the_end = std::min(count, ring_size_ - place);
  std::memcpy(buffer.data(), &ring_[place], before_the_end);
  std::memcpy(buffer.data() + before_the_end, ring_.get(), count - before_the_end);
  lock.lock();
  read_to_ = offset + count;
  moved_.notify_all();
  return count;
}

}  // namespace rocroot
