#include "base/interrupt.h"

#include <atomic>
#include <csignal>

#include "base/error.h"
#include "base/mapping_guard.h"

namespace rocroot {
namespace {

std::atomic<int> received_signal;
std::atomic<bool> must_finish;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received_signal = signal; };
  // The second signal kills at once.
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
  guard_mappings();
  // A file size limit then shows as a failed write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // So does a write to a pipe or a connection that was closed. Programs that we start do not inherit a
  // handler.
  std::signal(SIGPIPE, [](int /*signal*/) {});
}

void finish_despite_interrupts() { must_finish = true; }

int pending_interrupt() { return received_signal; }

void check_interrupt() {
  if (received_signal != 0 && !must_finish) throw Error("interrupted", Error::Cause::machine);
  check_mappings();
}

}  // namespace rocroot
