// Parses the command line, runs the command, and prints its report.
#include <fcntl.h>
#include <unistd.h>
#include <csignal>
#include <cstdio>

#include "base/containers.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/url.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "formats/device/disassembler.h"
#include "report/render.h"

namespace rocroot {
namespace {

Style style_of(const Arguments& arguments) {
  const std::string typed = arguments.one("--format", "text");
  const auto names = names_of(Format());
  const auto* const found = std::find(names.begin(), names.end(), typed);
  if (found == names.end())
    fail("--format takes {}, not '{}'", join({names.begin(), names.end()}), printable(typed));
  return {static_cast<Format>(found - names.begin()), stdout_wants_colour(), arguments.has("--verbose")};
}

// A file that is opened takes the lowest free descriptor. If stdout or stderr were closed, what we print
// would be written into that file.
void occupy_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Opened for reading, so that a report to a closed stdout still fails to be written.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

int run_command_line(int argc, const char* const* argv) {
  constexpr unsigned most_jobs = 1024;
  // A mistake on the command line is reported in the format that the same line asks for.
  Invocation invocation{.arguments = report_arguments(argc, argv)};
  Style style;
  CommandResult result;
  try {
    style = style_of(invocation.arguments);
    invocation = parse_command_line(argc, argv);
    if (!invocation.command) return 0;
    style = style_of(invocation.arguments);
    set_job_count(invocation.arguments.number("--jobs", std::min(job_count(), most_jobs), 1, most_jobs));
    result = invocation.command->run(invocation.arguments);
    // This throws if a file changed while it was being read. A signal that comes this late undoes nothing,
    // so the result stands.
    if (pending_interrupt() == 0) check_interrupt();
  } catch (const std::bad_alloc&) {
    result = Failure{.error = "out of memory"};
  } catch (const Error& error) {
    result = Failure{.error = redact_urls(error.what()), .where = error.where()};
  } catch (const std::exception& error) {
    result = Failure{.error = redact_urls(error.what())};
  }

  const std::string text = render(result, invocation.command ? invocation.command->name : "", style);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    // A reader such as `head` has seen enough.
    if (errno == EPIPE) return static_cast<int>(exit_status_of(result));
    result = Failure{.error = "cannot write the report: " + std::generic_category().message(errno)};
  }
  if (invocation.arguments.has("--annotations")) std::fputs(render_annotations(result).c_str(), stderr);
  if (const auto failure = failure_of(result)) print_to_stderr("rocroot: " + failure->error);
  return static_cast<int>(exit_status_of(result));
}

}  // namespace
}  // namespace rocroot

int main(int argc, char** argv) {
  if (argc == 4 && argv[1] == rocroot::disassembler_argument) {
    rocroot::serve_disassembler(argv[2], argv[3]);
    return 0;
  }
  rocroot::occupy_standard_streams();
  rocroot::catch_interrupts();
  rocroot::log_to_stderr();
  const int status = rocroot::run_command_line(argc, argv);
  // Dying of the signal, once all is cleaned up, lets a calling script see that it should stop too.
  if (const int signal = rocroot::pending_interrupt(); signal != 0) std::raise(signal);
  return status;
}
