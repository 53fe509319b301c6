// Finds the newest release in the listing of the folder that a source comes from.
#pragma once

#include "model/source.h"

namespace rocroot {

// Stands for the version in a source's location. It needs no quoting in YAML or in a URL.
constexpr const char* version_placeholder = "ROCROOT_ANY_VERSION";

struct Latest {
  std::string version;
  // Why there may be a newer release than that, each as a sentence for the user.
  Strings doubts;
};

// The newest version for which the folder lists a file, or `current` if none is newer. `pattern` is the
// source with version_placeholder for its version. Nightlies and release candidates count only if `current`
// is one. Throws if the folder cannot be listed, or lists no file of this pattern.
Latest latest_version(const Source& pattern, const std::string& current, const FetchOptions& options);

}  // namespace rocroot
