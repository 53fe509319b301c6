// Proves an edited ELF file against the one that it was made from. Each throws an Error that says what
// differs.
#pragma once

#include "formats/slim/slim.h"

namespace rocroot {

// For an edit of the search path: once ld.so has loaded both, all else in memory is the same. Only what ld.so
// finds through a tag or a segment may lie elsewhere, and more libraries may be needed after the original's.
void prove_loads_alike(std::string_view original, std::string_view edited);

// The same, but the bundles are those that the choice leaves, and all sections but debug ones are there.
void prove_slim_file(std::string_view original, std::string_view slim, const SlimChoice& choice);

}  // namespace rocroot
