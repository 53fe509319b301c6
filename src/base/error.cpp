#include "base/error.h"

#include <cerrno>
#include <system_error>

#include "base/text.h"

namespace rocroot {

void fail_errno(std::string_view action, std::string_view subject) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} {}: {}", action, printable(subject), cause), Error::Cause::machine);
}

}  // namespace rocroot
