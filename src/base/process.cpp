#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"

namespace rocroot {
namespace {

constexpr size_t most_process_output = size_t{256} << 20;

struct Descriptor {
  int value = -1;

  explicit Descriptor(int opened = -1) : value(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }
  void close() {
    if (value >= 0) ::close(std::exchange(value, -1));
  }
};

struct Pipe {
  Descriptor read;
  Descriptor write;

  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("create", "a pipe");
    read.value = ends[0];
    write.value = ends[1];
  }
};

std::vector<char*> c_strings(const Strings& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const ProcessRequest& request, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawn(&child, request.argv[0].c_str(), &actions, &attributes,
                                c_strings(request.argv).data(), c_strings(request.environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) fail_errno("start", request.argv[0]);
  return child;
}

// Reads what is ready, and closes the pipe at its end.
void drain(const pollfd& polled, Pipe& pipe, std::string& text) {
  if (polled.revents == 0) return;
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(polled.fd, buffer.data(), buffer.size());
  if (count <= 0) return pipe.read.close();
  if (text.size() < most_process_output) text.append(buffer.data(), count);
}

}  // namespace

std::string ProcessResult::ending() const {
  if (timed_out) return "did not finish in time";
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

ProcessResult run_process(const ProcessRequest& request) {
  // A file in memory rather than a pipe, so that a child that never reads cannot block us.
  const Descriptor input(memfd_create("input", MFD_CLOEXEC));
  const auto size = static_cast<ssize_t>(request.input.size());
  if (pwrite(input.value, request.input.data(), size, 0) != size)
    fail_errno("pass input to", request.argv[0]);
  Pipe out;
  Pipe err;
  const pid_t child = spawn(request, {input.value, out.write.value, err.write.value});
  out.write.close();
  err.write.close();

  ProcessResult result;
  int status = 0;
  const auto deadline = std::chrono::steady_clock::now() + request.timeout;
  while (true) {
    if (out.read.value >= 0 || err.read.value >= 0) {
      std::array<pollfd, 2> polled{{{out.read.value, POLLIN, 0}, {err.read.value, POLLIN, 0}}};
      poll(polled.data(), polled.size(), 50);
      drain(polled[0], out, result.out);
      drain(polled[1], err, result.err);
    } else if (waitpid(child, &status, WNOHANG) == child) {
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    result.timed_out = std::chrono::steady_clock::now() > deadline;
    if (result.timed_out || pending_interrupt() != 0) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      break;
    }
  }
  check_interrupt();
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  result.signal = result.timed_out ? SIGKILL : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return result;
}

Strings inherited_environment() {
  Strings variables;
  for (char** variable = environ; *variable; ++variable) variables.emplace_back(*variable);
  return variables;
}

std::optional<std::string> find_program(const std::string& name) {
  if (has(name, "/")) return name;
  for (const std::string& folder : words(environment("PATH").value_or(""), ":")) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace rocroot
