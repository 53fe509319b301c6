// Tells whether a compile would read the same today as it did before.
//
// That takes more than the files that it read. With `#include "config.h"`, a new config.h beside the source
// hides the one that was found in an -I folder, and __has_include changes its answer when a file appears.
// So for every name that those files mention, the watch also looks in every folder that is searched, and
// notes where each link leads. A name that a macro spells cannot be seen here; the basis then says so.
#pragma once

#include <mutex>
#include <unordered_map>

#include "model/recipe/recipe.h"
#include "probe/compile/trace.h"
#include "probe/compiler.h"

namespace rocroot {

// All that a compile rested on.
struct CompileBasis {
  CompileTrace trace;
  // The names that a packed release's headers mention. They are kept so that it need not be unpacked again.
  Strings release_names;
  std::string digest;
  bool has_hidden_search = false;

  static void fields(auto& self, auto& field) {
    field("trace", self.trace);
    field("release_names", self.release_names);
    field("digest", self.digest);
    field("has_hidden_search", self.has_hidden_search);
  }
};

// It may be used from several threads. It looks at each path once.
class InputWatch {
 public:
  // `real_path` replaces the marks in a path.
  InputWatch(Compiler& compiler, std::function<std::string(const std::string&)> real_path);

  // For a compile that has ended. Nothing if one of its files has changed since the watch began, because
  // the compiler may then have seen other bytes than the watch did.
  std::optional<CompileBasis> record(const CompileTrace& trace);
  bool still_holds(const CompileBasis& basis);
  // Only for inputs().
  void note(const std::string& file);

  // The paths outside the release that were looked at. One that changed meanwhile has a fingerprint that
  // matches nothing.
  Inputs inputs();

 private:
  enum class Presence { absent, folder, file };
  struct FileText {
    std::string checksum;
    Strings included_names;
    bool has_hidden_search = false;
  };
  // The folders that a compile searched, and what has been worked out for them.
  struct Search {
    Strings folders;
    std::unordered_map<std::string, std::string> by_name;
    std::unordered_map<std::string, std::string> by_file;
  };

  bool is_packed(const std::string& path) const;
  bool is_newer_than_watch(const std::string& path, const struct stat& status);
  Presence presence(const std::string& path);
  const std::string& state_of_path(const std::string& path);
  const std::string& state_of_gcc_folder(const std::string& folder);
  const FileText& text_of(const std::string& file);
  Search& search_of(const CompileTrace& trace);
  const std::string& state_of_name(const std::string& name, Search& search);
  const std::string& state_of_file(const std::string& file, Search& search);
  std::string digest_of(const CompileBasis& basis);

  Compiler& compiler_;
  std::function<std::string(const std::string&)> real_path_;
  timespec began_{};
  std::mutex mutex_;
  std::unordered_map<std::string, Presence> presences_;
  std::unordered_map<std::string, std::string> path_states_;
  std::unordered_map<std::string, FileText> texts_;
  std::map<Strings, Search> searches_;
  Inputs inputs_;
};

}  // namespace rocroot
