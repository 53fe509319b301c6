// Turns the errors of LLVM's readers into ours.
#pragma once

#include <llvm/Support/Error.h>

#include "base/error.h"
#include "base/text.h"

namespace rocroot {

template <class T>
T value_of(llvm::Expected<T> result) {
  if (!result) fail("{}", printable(llvm::toString(result.takeError())));
  return std::move(*result);
}

}  // namespace rocroot
