// The user's own files as a layer over a release. They keep their paths and bytes, and the loader model, the
// checks and closures treat them as any other file.
#pragma once

#include "model/manifest.h"

namespace rocroot {

// The same tree, with each file marked as the user's.
Tree as_user_files(const Tree& tree);

// `layer` as it is if it can be laid over all the `others` with nothing replaced. Otherwise it is moved into
// a folder that none of them has.
Tree moved_clear_of(const Tree& layer, const std::vector<const Tree*>& others);

// Whether the user's binaries find each other wherever they lie, as they do before they are packaged, or only
// by their own search paths, as in a finished product.
enum class OwnLibraries { found_anywhere, found_by_search_path };

// The release as if it were installed, with the user's files over it. Only those are then required.
Manifest with_user_files(const Manifest& release, const Tree& user_files, OwnLibraries own_libraries);

}  // namespace rocroot
