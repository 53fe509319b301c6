// What a compile read and where it searched, as the compiler itself tells it.
#pragma once

#include "base/files.h"
#include "base/text.h"

namespace rocroot {

// Stands for the release's root in flags and paths, because the tree may lie elsewhere on the next run.
constexpr std::string_view release_mark = "<release>";
inline std::string in_release(std::string_view path) { return std::string(release_mark) + "/" += path; }

// An include folder that shows a folder of the release under another name. Bazel makes such folders, so that
// sources can write "rocm/include/hip/hip_runtime.h".
struct ReleaseAlias {
  static constexpr std::string_view mark = "<release alias>";

  std::string name;
  std::string folder;  // from the release's root

  // The include folder, as the mark and one name below it that spells the two fields.
  std::string marked_path() const;
  // Of a path that starts with such a folder.
  static std::optional<ReleaseAlias> of(std::string_view path);
};

inline bool is_in_release(std::string_view path) {
  return path.starts_with(release_mark) || path.starts_with(ReleaseAlias::mark);
}

// All paths are absolute, or start with the release mark.
struct CompileTrace {
  Strings files;            // the source, its headers and the bitcode that was linked in
  Strings quote_folders;    // searched for "name" only
  Strings folders;          // searched for "name" and <name>, in order
  Strings ignored_folders;  // would be searched if they existed, or differed from the others
  Strings forced_includes;  // the names that -include and -imacros give
  std::string directory;    // where those are looked for first
  Strings gcc_folders;      // clang takes the C++ library from the newest version in these

  // The compiler prints its search path when its front end starts.
  bool reached_front_end() const { return !folders.empty(); }

  static void fields(auto& self, auto& field) {
    field("files", self.files);
    field("quote_folders", self.quote_folders);
    field("folders", self.folders);
    field("ignored_folders", self.ignored_folders);
    field("forced_includes", self.forced_includes);
    field("directory", self.directory);
    field("gcc_folders", self.gcc_folders);
  }
};

struct VerboseOutput {
  CompileTrace trace;    // its files are only the bitcode, and its paths are as printed
  std::string messages;  // the lines that it would also print without -v
};

// Of what clang or GCC prints with -v.
VerboseOutput read_verbose_output(std::string_view printed);
// The files in a rule for make, as -M writes it.
Strings read_dependency_rule(std::string_view rule);
// A file's name as clang writes it between double quotes, with C escapes.
std::string unescaped_name(std::string_view escaped);

}  // namespace rocroot
