#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace rocroot {

// Only the command line prints. It installs these, and the other layers call them from any thread.
struct LogSink {
  std::function<void(std::string_view)> line;
  std::function<void(uint64_t done, uint64_t total)> download;
};

void set_log_sink(LogSink sink);
void log(std::string_view line);
// `total` is 0 while unknown.
void log_download(uint64_t done, uint64_t total);

}  // namespace rocroot
