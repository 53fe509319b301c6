// The first stage of a recipe: from its sources to one tree, and the list of what it excludes.
#pragma once

#include "base/staging.h"
#include "source/release.h"

namespace rocroot {

// `shipped` are the outputs that will be written. They only decide which files a first read keeps on the
// disk.
Release read_sources(const Recipe& recipe, Staging& staging, const FetchOptions& options,
                     const std::vector<const OutputSpec*>& shipped);

}  // namespace rocroot
