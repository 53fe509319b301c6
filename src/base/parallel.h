// Runs work on several threads. Where the system allows fewer threads than asked for, fewer are used.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace rocroot {

// How many threads and compilers to use: -j, else the cores that this process may run on.
unsigned job_count();
void set_job_count(unsigned count);

// For work that needs a thread of its own. Throws an Error that says so if there is none to be had.
std::thread start_thread(std::function<void()> work);

// Calls `job` for 0 to count-1. The first exception stops the rest and is thrown here.
void parallel_for(size_t count, const std::function<void(size_t)>& job);
// The same on so many threads, for jobs that spend their time waiting.
void parallel_for(size_t count, unsigned threads, const std::function<void(size_t)>& job);

// The same for many small jobs. Each thread takes a run of neighbours, which tend to share a folder.
void parallel_for_runs(size_t count, const std::function<void(size_t)>& job);

// Runs jobs in order behind its owner, which waits when `depth` are queued. With a depth of 0 they
// run at once, on the owner's thread. A job's exception is thrown by the next push() or finish().
// With several threads, jobs start in order but may end in any.
class Lane {
 public:
  explicit Lane(size_t depth, unsigned threads = 1);
  void push(std::function<void()> job);
  void finish();

 private:
  void work(const std::stop_token& stop);

  size_t depth_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> jobs_;
  size_t running_ = 0;
  std::exception_ptr failure_;
  // Last, so that they stop before the rest is destroyed.
  std::vector<std::jthread> threads_;
};

}  // namespace rocroot
