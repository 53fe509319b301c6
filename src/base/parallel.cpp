#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"

namespace rocroot {
namespace {

unsigned available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

unsigned chosen_job_count = available_cores();

// Stops early at the system's limit on threads.
template <class Work>
std::vector<std::jthread> start_up_to(size_t count, const Work& work) {
  std::vector<std::jthread> threads;
  try {
    while (threads.size() < count) threads.emplace_back(work);
  } catch (const std::system_error&) {
    return threads;
  }
  return threads;
}

}  // namespace

unsigned job_count() { return chosen_job_count; }

void set_job_count(unsigned count) { chosen_job_count = count; }

std::thread start_thread(std::function<void()> work) {
  try {
    return std::thread(std::move(work));
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot start a thread: {}", error.code().message()), Error::Cause::machine, {},
                "lower -j, or raise the limit on processes (ulimit -u, or the container's)");
  }
}

void parallel_for(size_t count, const std::function<void(size_t)>& job) {
  parallel_for(count, job_count(), job);
}

void parallel_for(size_t count, unsigned threads, const std::function<void(size_t)>& job) {
  std::atomic<size_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) {
        check_interrupt();
        job(i);
      }
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  {
    const std::vector<std::jthread> helpers =
        start_up_to(std::clamp<size_t>(count, 1, std::max(1U, threads)) - 1, work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
  check_interrupt();
}

void parallel_for_runs(size_t count, const std::function<void(size_t)>& job) {
  const size_t run = std::clamp<size_t>(count / 64, 1, 1024);
  parallel_for((count + run - 1) / run, [&](size_t nth) {
    for (size_t i = nth * run; i < std::min(count, (nth + 1) * run); ++i) job(i);
  });
}

Lane::Lane(size_t depth, unsigned threads) : depth_(depth) {
  if (depth > 0) threads_ = start_up_to(threads, [this](const std::stop_token& stop) { work(stop); });
}

void Lane::push(std::function<void()> job) {
  if (threads_.empty()) {
    job();
    return;
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || jobs_.size() + running_ < depth_; });
  if (failure_) std::rethrow_exception(failure_);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

void Lane::finish() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || jobs_.size() + running_ == 0; });
  if (failure_) std::rethrow_exception(failure_);
}

void Lane::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, stop, [&] { return !jobs_.empty(); });
    if (stop.stop_requested() || failure_) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    ++running_;
    std::exception_ptr failure;
    lock.unlock();
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --running_;
    if (!failure_) failure_ = failure;
    changed_.notify_all();
  }
}

}  // namespace rocroot
