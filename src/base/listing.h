// Lists a folder on the disk, and tells whether anything in it has changed.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "base/files.h"

namespace rocroot {

struct Listed {
  std::string path;  // from the listed folder
  struct stat status {};
};

// Everything below a folder, sorted by path. Links are not followed, nor are folders that `enter` refuses.
std::vector<Listed> list_folder(const fs::path& folder,
                                const std::function<bool(const std::string&)>& enter = {});

// File times come from a clock that ticks every few milliseconds, and some file systems round them to one or
// two seconds. This is how long from now an edit could still leave the file's times as they are.
std::chrono::nanoseconds time_until_edits_show(const struct stat& status);

// Changes whenever the file, or anything below the folder, is edited, replaced, added or removed.
// It reads no content: the kernel's change time cannot be set back, so that stands in for it.
// It waits until a further edit would show, so take it before the files are read.
std::string fingerprint(const fs::path& path);

}  // namespace rocroot
