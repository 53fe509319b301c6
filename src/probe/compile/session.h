// Compiles files of the user's against a release, learns what each compile read, and caches results by that.
//
// A key or a result holds no path of the release or of the user's checkout, but a mark in its place. So the
// cache keeps its value when CI restores it beside a fresh checkout in another folder.
#pragma once

#include <atomic>

#include "base/cache.h"
#include "base/work_folder.h"
#include "model/cache_sections.h"
#include "probe/compile/input_watch.h"

namespace rocroot {

// Any text in it may hold the release mark.
struct CompileJob {
  fs::path directory;
  Strings flags;
  std::string source;
  std::string program;        // empty for the release's clang
  bool is_from_host = false;  // the program is the project's own compiler, which may be GCC
  std::string checkout;       // from checkout_of()
};

struct TracedRun {
  ProcessResult process;
  CompileTrace trace;
};

// The deepest folder that holds all of these, which are absolute.
fs::path common_folder(const std::vector<fs::path>& folders);
// The folder that moves with them: the git checkout that holds them all, or else their common folder.
std::string checkout_of(const std::vector<fs::path>& folders);

// What a flag list needs so that clang takes the device libraries from the release.
Strings device_library_flags();
// The same with HIP's headers. Left to itself, clang would prefer those in /usr/include.
Strings release_flags();

// It may be used from several threads.
class CompileSession {
 public:
  explicit CompileSession(Compiler& compiler)
      : compiler_(compiler), watch_(compiler, [this](const std::string& path) { return real_path(path); }) {}

  Compiler& compiler() { return compiler_; }
  // A new name in a folder that is removed with the session.
  fs::path scratch_path();
  // The path on this run of one that may have a mark.
  std::string real_path(const std::string& path);

  // `action` says what to make; it follows the job's flags. Both throw if the compiler was stopped from
  // outside, since that says nothing about the file. A host compiler is traced only with the action -M.
  ProcessResult run(const CompileJob& job, const Strings& action);
  TracedRun run_traced(const CompileJob& job, const Strings& action);
  // Shell text that repeats a run.
  std::string command(const CompileJob& job, const Strings& action);

  // The result that was remembered for this job and purpose, if all that it rested on is unchanged.
  template <class Value>
  std::optional<Value> recall(const std::string& purpose, const CompileJob& job) {
    const auto json = recall_json(purpose, job);
    if (!json) return std::nullopt;
    return from_json<Value>(*json);
  }

  // Every traced run that a verdict rests on must be given here, also so that inputs() is complete.
  void remember(const std::string& purpose, const CompileJob& job, const TracedRun& run, const auto& value) {
    remember_json(purpose, job, run, to_json(value));
  }

  // For a verdict that rests on this file, or on its not being there, though no compile read it.
  void note_input(const fs::path& file) { watch_.note(file); }
  Inputs inputs() { return watch_.inputs(); }

 private:
  // Pairs of a folder and its mark.
  using Marks = std::vector<std::pair<std::string, std::string>>;

  std::optional<std::string> recall_json(const std::string& purpose, const CompileJob& job);
  void remember_json(const std::string& purpose, const CompileJob& job, const TracedRun& run,
                     const std::string& json);
  Strings cache_key(const std::string& purpose, const CompileJob& job);
  Marks marks_of(const CompileJob& job);
  std::string host_compiler_digest(const CompileJob& job);
  std::string digest_of_preprocessed(const CompileJob& job);

  const fs::path& scratch_folder();
  Strings real_command(const CompileJob& job, const Strings& action);
  std::string without_aliases(std::string messages, const CompileJob& job);
  void mark_release(Strings& paths, const fs::path& directory);

  Compiler& compiler_;
  InputWatch watch_;
  std::once_flag has_scratch_;
  std::optional<WorkFolder> scratch_;
  std::atomic<size_t> scratch_names_ = 0;
  std::mutex aliases_mutex_;
  std::mutex digests_mutex_;
  std::map<std::string, std::string> host_compiler_digests_;
};

// The file's bytes, or none if the compiler did not write it. The file is removed.
std::string take_output(const fs::path& path);

}  // namespace rocroot
