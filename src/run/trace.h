// What one run on the phantom did, with all its children.
#pragma once

#include <map>
#include <set>

#include "base/files.h"
#include "base/process.h"

namespace rocroot {

// Something that was looked for and not found.
struct Miss {
  enum class Kind { needed_library, opened_library, file, program };

  Kind kind = Kind::file;
  std::string name;   // a library's name as it was asked for, or a path
  std::string asker;  // the file that asked for a library

  bool is_library() const { return kind == Kind::needed_library || kind == Kind::opened_library; }
  bool operator==(const Miss& other) const = default;
};

// A launch or a code object that HIP turned down.
struct Refusal {
  bool is_launch = false;
  std::string error;  // such as "hipErrorNoBinaryForGpu"
  std::string file;   // the library that has the kernel, or the code object; it may be empty

  bool operator==(const Refusal& other) const = default;
};

// The first calls of one library. A command is one part with no title.
struct TracePart {
  std::string title;
  std::string last_call;
  std::set<std::string> launching_calls;
  uint64_t kernels = 0;
  uint64_t own_kernels = 0;  // those that the runtime copies and fills memory with
};

struct LoadedFile {
  std::string name;       // that it was asked for by
  std::string needed_by;  // empty if it was opened with dlopen
};

struct Trace {
  ProcessResult process;  // all that was printed is in `err`
  std::vector<TracePart> parts{1};
  // Absolute paths, with no link in them.
  std::map<std::string, LoadedFile> loaded;
  std::set<std::string> opened;
  std::set<std::string> started;
  std::set<std::string> absent;  // every path that was tried in vain
  // In order. One whose name was found in another place is left out.
  std::vector<Miss> misses;
  std::vector<Refusal> refusals;
  Strings lacking_versions;  // ld.so's words, such as "/lib/libc.so.6: version `GLIBC_2.38' not found (…)"
  std::string last_file;     // that was opened or started
  std::string stack;         // of a run that crashed or was out of time
};

// Reads the phantom's events and ld.so's logs from a run's folder.
Trace read_trace(const fs::path& folder, const fs::path& working_folder, ProcessResult process);

}  // namespace rocroot
