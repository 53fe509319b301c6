// Each program runs in a process group of its own, so that one signal reaches all that it started.
//
// No handler runs when this process gets SIGKILL, so the group is led by a guard: a shell that waits on a
// pipe whose other end only we hold. If we die, the pipe closes and the guard kills its group.
#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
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

constexpr size_t most_standard_output = size_t{64} << 20;
constexpr size_t most_error_output = size_t{8} << 20;
// How long to go on reading after the exit, for a wrapper that passes its output through a filter.
constexpr std::chrono::milliseconds wait_for_last_output{200};

struct Descriptor {
  int value = -1;

  explicit Descriptor(int opened = -1) : value(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  bool is_open() const { return value >= 0; }
  void close() {
    if (is_open()) ::close(value);
    value = -1;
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

// `streams` become its standard input, output and error. A `group` of 0 starts a new one.
pid_t spawn(const ProcessRequest& request, const std::array<int, 3>& streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);

  // posix_spawn can change the directory only from glibc 2.29 on.
  Strings argv;
  if (!request.directory.empty()) argv = {"/bin/sh", "-c", R"(cd -P "$0" && exec "$@")", request.directory};
  argv.insert(argv.end(), request.argv.begin(), request.argv.end());

  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0].c_str(), &actions, &attributes, c_strings(argv).data(),
                                c_strings(request.environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) fail_errno("start", request.argv[0]);
  return child;
}

class GuardedGroup {
 public:
  GuardedGroup() {
    const int end = lifeline_.read.value;
    guard_ = spawn({.argv = {"/bin/sh", "-c", "read line; kill -s KILL 0"}}, {end, end, end}, 0);
  }
  ~GuardedGroup() {
    kill(guard_, SIGKILL);
    waitpid(guard_, nullptr, 0);
  }

  pid_t id() const { return guard_; }
  void kill_all() const { kill(-guard_, SIGKILL); }

 private:
  Pipe lifeline_;
  pid_t guard_ = 0;
};

// The child's standard output and error.
struct OutputPipes {
  Pipe out;
  Pipe err;

  bool any_is_open() const { return out.read.is_open() || err.read.is_open(); }

  // Waits briefly for output, and adds it to the result.
  void read_some(ProcessResult& result) {
    std::array<pollfd, 2> polled{{{out.read.value, POLLIN, 0}, {err.read.value, POLLIN, 0}}};
    poll(polled.data(), polled.size(), 50);
    if (polled[0].revents != 0) read_block(out.read, result.out, most_standard_output);
    if (polled[1].revents != 0) read_block(err.read, result.err, most_error_output);
  }

  static void read_block(Descriptor& pipe, std::string& text, size_t limit) {
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(pipe.value, buffer.data(), buffer.size());
    if (count == 0) pipe.close();
    if (count > 0) text.append(buffer.data(), std::min<size_t>(count, limit - text.size()));
  }
};

// A message is its length and then its bytes. This returns false if the other side is gone.
bool send_message(int socket, std::string_view message) {
  const uint64_t size = message.size();
  for (std::string_view rest :
       {std::string_view(reinterpret_cast<const char*>(&size), sizeof size), message}) {
    while (!rest.empty()) {
      check_interrupt();
      const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      if (sent > 0) rest.remove_prefix(sent);
    }
  }
  return true;
}

bool receive_bytes(int socket, std::span<char> room) {
  while (!room.empty()) {
    check_interrupt();
    const ssize_t received = recv(socket, room.data(), room.size(), MSG_WAITALL);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) room = room.subspan(received);
  }
  return true;
}

std::optional<std::string> receive_message(int socket) {
  uint64_t size = 0;
  if (!receive_bytes(socket, {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_bytes(socket, message)) return std::nullopt;
  return message;
}

}  // namespace

std::string ProcessResult::ending() const {
  if (timed_out) return "did not finish in time";
  if (flooded) return "wrote more than " + format_size(most_standard_output);
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

ProcessResult run_process(const ProcessRequest& request) {
  using Clock = std::chrono::steady_clock;
  // A file in memory rather than a pipe, so that a child that never reads cannot block us.
  const Descriptor input(memfd_create("input", MFD_CLOEXEC));
  const auto size = static_cast<ssize_t>(request.input.size());
  if (pwrite(input.value, request.input.data(), size, 0) != size)
    fail_errno("pass input to", request.argv[0]);

  const GuardedGroup group;
  OutputPipes pipes;
  const pid_t child = spawn(request, {input.value, pipes.out.write.value, pipes.err.write.value}, group.id());
  pipes.out.write.close();
  pipes.err.write.close();

  ProcessResult result;
  int status = 0;
  const auto deadline = Clock::now() + request.timeout;
  while (waitpid(child, &status, WNOHANG) == 0) {
    result.timed_out = Clock::now() > deadline;
    result.flooded = result.out.size() == most_standard_output;
    if (result.timed_out && request.last_signal != 0) {
      kill(-group.id(), request.last_signal);
      std::this_thread::sleep_for(wait_for_last_output);
    }
    if (result.timed_out || result.flooded || pending_interrupt() != 0) {
      group.kill_all();
      kill(child, SIGKILL);  // in case it has left the group
      waitpid(child, &status, 0);
      break;
    }
    if (pipes.any_is_open()) {
      pipes.read_some(result);
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  check_interrupt();

  const auto last_moment = Clock::now() + wait_for_last_output;
  while (pipes.any_is_open()) {
    pipes.read_some(result);
    if (Clock::now() > last_moment) break;
  }
  if (WIFEXITED(status)) result.status = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  result.flooded = result.out.size() == most_standard_output;
  if (result.timed_out || result.flooded) {
    result.signal = SIGKILL;
    result.out.clear();
  }
  return result;
}

Helper::Helper(const Strings& argv) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_errno("create", "a socket");
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const File nowhere("/dev/null", O_WRONLY);
  child_ = spawn({.argv = argv, .environment = inherited_environment()},
                 {theirs.value, nowhere.descriptor(), nowhere.descriptor()}, 0);
  socket_ = std::exchange(ours.value, -1);
}

Helper::~Helper() {
  close(socket_);
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

std::optional<std::string> Helper::ask(std::string_view message) const {
  return send_message(socket_, message) ? receive_message(socket_) : std::nullopt;
}

void answer_messages(const std::function<std::string(std::string_view)>& answer) {
  while (const auto message = receive_message(STDIN_FILENO)) send_message(STDIN_FILENO, answer(*message));
}

Strings inherited_environment() {
  Strings variables;
  for (char** variable = environ; *variable; ++variable) {
    if (before(*variable, "=") != "ROCROOT_CREDENTIALS") variables.emplace_back(*variable);
  }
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
