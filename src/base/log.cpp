#include "base/log.h"

#include <mutex>

namespace rocroot {
namespace {

std::mutex log_mutex;
LogSink log_sink;

}  // namespace

void set_log_sink(LogSink sink) { log_sink = std::move(sink); }

void log(std::string_view line) {
  const std::lock_guard lock(log_mutex);
  if (log_sink.line) log_sink.line(line);
}

void log_download(uint64_t done, uint64_t total) {
  const std::lock_guard lock(log_mutex);
  if (log_sink.download) log_sink.download(done, total);
}

}  // namespace rocroot
