// Gives an ELF file a search path of any length.
#pragma once

#include "base/files.h"
#include "base/text.h"

namespace rocroot {

// ld.so reads DT_RPATH before LD_LIBRARY_PATH and hands it on to what the file loads. It does neither with
// DT_RUNPATH.
enum class SearchTag { rpath, runpath };

struct SearchPathEdit {
  std::string search_path;  // an empty one leaves the file with none
  SearchTag tag = SearchTag::rpath;
  Strings more_needed;  // libraries to load after those that it names already
};

// Writes `elf` with that edit to the empty file `out`. Throws unless it is 64-bit and little-endian.
void write_with_search_path(std::string_view elf, const SearchPathEdit& edit, const File& out);

}  // namespace rocroot
