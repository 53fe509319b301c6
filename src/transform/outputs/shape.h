// The changes that an output's own keys make to what was selected.
#pragma once

#include "formats/manifest/manifest.h"
#include "transform/workspace/workspace.h"

namespace rocroot {

// One file for each name that a library is loaded by, in one folder, with no links or hidden folders.
void flatten(Workspace& workspace, const Manifest& output);
// The same, but each file stays in its folder.
void replace_links(Workspace& workspace, const Manifest& output);
// A linker name that two versions contended for in the whole tree may have only one claimant here.
void add_settled_linker_names(Workspace& workspace, const Tree& whole);
void add_cmake_toolchain(Workspace& workspace, const Targets& targets, const Where& where);
// Git and Julia disagree on whether an empty folder counts towards a tree's hash.
void fill_empty_folders(Workspace& workspace);

}  // namespace rocroot
