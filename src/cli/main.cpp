#include <csignal>
#include <cstdio>

#include "base/containers.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "cli/command.h"
#include "cli/terminal.h"

namespace rocroot {
namespace {

Style style_of(const Arguments& arguments) {
  const Strings formats{"text", "json", "markdown"};
  const std::string format = arguments.one("--format", "text");
  if (!contains(formats, format)) fail("--format takes {}, not '{}'", join(formats), printable(format));
  return {static_cast<Format>(std::find(formats.begin(), formats.end(), format) - formats.begin()),
          stdout_wants_colour(), arguments.has("--verbose")};
}

int run_command_line(int argc, const char* const* argv) {
  constexpr unsigned most_jobs = 1024;
  Invocation invocation;
  Style style;
  Report report;
  try {
    invocation = parse_command_line(argc, argv);
    if (!invocation.command) return 0;
    style = style_of(invocation.arguments);
    set_job_count(invocation.arguments.number("--jobs", std::min(job_count(), most_jobs), 1, most_jobs));
    report = invocation.command->run(invocation.arguments);
  } catch (const std::bad_alloc&) {
    report = {.result = Result::error, .error = "out of memory"};
  } catch (const std::exception& error) {
    report = {.result = Result::error, .error = error.what()};
  }
  if (invocation.command) report.command = invocation.command->name;
  report.error = redact_urls(report.error);

  const std::string text = render(report, style);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    report = {.result = Result::error,
              .error = "cannot write the report: " + std::generic_category().message(errno)};
  }
  if (invocation.arguments.has("--annotations")) std::fputs(render_annotations(report).c_str(), stderr);
  if (!report.error.empty()) print_to_stderr("rocroot: " + report.error);
  return static_cast<int>(report.result);
}

}  // namespace
}  // namespace rocroot

int main(int argc, char** argv) {
  rocroot::catch_interrupts();
  rocroot::log_to_stderr();
  const int status = rocroot::run_command_line(argc, argv);
  // Dying of the signal, once all is cleaned up, lets a calling script see that it should stop too.
  if (const int signal = rocroot::pending_interrupt(); signal != 0) std::raise(signal);
  return status;
}
