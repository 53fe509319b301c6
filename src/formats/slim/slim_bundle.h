// Writes an offload bundle again with fewer or smaller code objects.
#pragma once

#include "formats/device/bundle.h"
#include "formats/slim/slim.h"

namespace rocroot {

// Clang starts each bundle, and each code object in it, at a multiple of this.
constexpr uint64_t bundle_alignment = 4096;

// In the bundle's own format. Empty if it would not get smaller. The result borrows the bundle's bytes.
std::optional<Pieces> slim_bundle(const Bundle& bundle, const SlimChoice& choice);

}  // namespace rocroot
