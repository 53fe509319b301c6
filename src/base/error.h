#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace rocroot {

// The job cannot be done: exit status 2.
class Error : public std::runtime_error {
 public:
  // Another try or another mirror may cure bad input, but not a full disk or an interrupt.
  enum class Cause { input, machine };

  explicit Error(const std::string& message, Cause cause = Cause::input)
      : std::runtime_error(message), cause_(cause) {}

  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

// Throws "cannot <action> <subject>: <errno as text>".
[[noreturn]] void fail_errno(std::string_view action, std::string_view subject);

template <class Job>
auto with_context(std::string_view context, Job&& job) {
  try {
    return job();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", context, error.what()), error.cause());
  }
}

}  // namespace rocroot
