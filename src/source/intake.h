// Reads a folder into a tree.
#pragma once

#include "base/files.h"
#include "formats/inspect/inspector.h"
#include "model/tree/tree.h"

namespace rocroot {

struct IntakeOptions {
  Inspector inspector;
  bool hash = false;
  uint32_t source_number = 0;  // for Content::source
};

// Only reads: the folder is never written to, and nothing in it is run.
Tree read_directory(const fs::path& folder, const IntakeOptions& options);
// A tree of just this file. A link is followed, and gives the file its name.
Tree read_single_file(const fs::path& file, const IntakeOptions& options);

}  // namespace rocroot
