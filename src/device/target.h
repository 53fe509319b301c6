// A target is a processor with optional features, as clang's --offload-arch takes it: gfx90a:xnack+.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace rocroot {

std::string_view processor_of(std::string_view target);

// Targets as people type them: in any case, joined by commas or semicolons, with families such as
// gfx110X-all expanded. A processor needs only the right shape, not to be known.
Strings parse_targets(const Strings& typed);
// The targets that any of the wildcard patterns match, with or without their features.
Strings select_targets(const Strings& targets, const Strings& patterns);

// Whether the HIP runtime would load code built for `code` on the GPU `target`.
bool code_runs_on(std::string_view code, std::string_view target);
// Whether any of the codes runs there. A generic target is also served if each of its members is.
bool is_served(const Strings& codes, std::string_view target);
// Whether a GPU of this target could use the code in some mode. Errs towards yes: it decides what is kept.
bool code_is_relevant(std::string_view code, std::string_view target);

// The targets named in a path such as "gfx942/Kernels.so-000-gfx942-xnack-.hsaco" or "gfx90878.db".
// One that stands for several ends in X, as in "gfx11X".
Strings targets_in_name(std::string_view path);

}  // namespace rocroot
