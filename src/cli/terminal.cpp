#include "cli/terminal.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

namespace rocroot {
namespace {

bool bar_is_showing = false;

void draw_bar(uint64_t done, uint64_t total) {
  constexpr uint64_t width = 30;
  static std::chrono::steady_clock::time_point last;
  const auto now = std::chrono::steady_clock::now();
  if (now - last < std::chrono::milliseconds(100) && done != total) return;
  last = now;
  const std::string bar =
      total == 0 ? format_size(done)
                 : fmt::format("[{:{}}] {:3}% of {}", std::string(std::min(width, done * width / total), '#'),
                               width, done * 100 / total, format_size(total));
  bar_is_showing = done != total;
  std::fputs(("\r\x1b[K" + bar + (bar_is_showing ? "" : "\n")).c_str(), stderr);
}

}  // namespace

void log_to_stderr() { set_log_sink({print_to_stderr, isatty(STDERR_FILENO) != 0 ? draw_bar : nullptr}); }

void print_to_stderr(std::string_view text) {
  std::string safe = std::exchange(bar_is_showing, false) ? "\r\x1b[K" : "";
  const std::string redacted = redact_urls(text);
  for (const std::string_view line : split(redacted, '\n')) safe += printable(line) + '\n';
  std::fputs(safe.c_str(), stderr);
}

bool stdout_wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && !environment("NO_COLOR") && environment("TERM") != "dumb";
}

}  // namespace rocroot
