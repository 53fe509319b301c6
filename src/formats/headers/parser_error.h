// The headers cannot be parsed on this machine. The rest of a comparison is still reported.
#pragma once

#include "base/error.h"

namespace rocroot {

class ParserError : public Error {
 public:
  explicit ParserError(const std::string& message) : Error(message) {}
};

}  // namespace rocroot
