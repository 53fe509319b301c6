// The compiler that is probed: where it is, how it is told from any other, and how it is run.
#pragma once

#include <functional>
#include <mutex>

#include "base/files.h"
#include "base/process.h"
#include "model/gpu/target.h"

namespace rocroot {

struct CompilerLocation {
  fs::path program;
  // The ROCm tree that it belongs to. Such a compiler runs in a clean environment.
  fs::path root;
  // The tree will be gone when the report is read, so commands name it as $ROCM_PATH.
  bool is_temporary = false;
};

// What kernel records say of the compiler that made them.
struct CompilerStamp {
  std::string version;
  std::string digest;

  static void fields(auto& self, auto& field) {
    field("version", self.version);
    field("digest", self.digest);
  }
};

struct CompilerIdentity {
  std::string version;
  std::string digest;  // of the real compiler and its libraries
  std::string setup;   // also of any wrapper, and of the flags that it and .cfg files add
  Targets processors;
  std::string shown_program;
  // Those of its programs and libraries that lie outside its tree, as when it is a script that runs the
  // host's clang, and a digest of them.
  Strings host_files;
  std::string host_digest;

  CompilerStamp stamp() const { return {version, digest}; }

  static void fields(auto& self, auto& field) {
    field("version", self.version);
    field("digest", self.digest);
    field("setup", self.setup);
    field("processors", self.processors);
    field("shown_program", self.shown_program);
    field("host_files", self.host_files);
    field("host_digest", self.host_digest);
  }
};

// The name under which a compiler reads its standard input. hipcc takes the usual "-" for an option, finds
// no source, and then leaves out --offload-arch.
constexpr const char* standard_input = "/dev/stdin";

// A clang, or a wrapper such as hipcc. It may be used from several threads.
class Compiler {
 public:
  // `locate` may have to unpack a tarball, so it is called only when something must be compiled. With
  // an `origin` that changes whenever the tree might, a repeat is answered without it.
  Compiler(std::function<CompilerLocation()> locate, std::chrono::seconds timeout, std::string origin = "");

  const CompilerLocation& location();
  const CompilerIdentity& identity();
  const std::string& origin() const { return origin_; }
  bool has_tree() { return !origin_.empty() || !location().root.empty(); }
  // The real compiler and its libraries.
  Strings binaries();

  ProcessResult run(const Strings& arguments, const std::string& input = "");
  // For any program that is to run with this compiler's environment and time limit.
  ProcessRequest request(Strings argv);

  // Text for a report, in which a temporary tree is called $ROCM_PATH.
  std::string shown(const std::string& text);
  // Shell text that runs these words.
  std::string command(const Strings& argv);
  // The lines of a failed run that say why, without the stack dump.
  std::string complaint(const ProcessResult& result);

  // Set by the builtin probes, so that their controls run once for each compiler.
  bool passed_controls = false;

 private:
  std::string describe_setup();
  Strings binaries_of(std::string_view setup);
  Targets supported_processors();
  CompilerIdentity identify();

  std::function<CompilerLocation()> locate_;
  std::chrono::seconds timeout_;
  std::string origin_;
  std::recursive_mutex mutex_;
  std::optional<CompilerLocation> location_;
  std::optional<CompilerIdentity> identity_;
};

// The run ended by the time limit, a kill or a lack of memory or disk space. That says nothing about the
// compiler or the source, and must not be cached.
bool was_stopped(const ProcessResult& result);
// The compiler failed without diagnosing an error.
bool has_crashed(const ProcessResult& result);

// Shell text that prints `text`, to be followed by a pipe or a redirection.
std::string printing_command(const std::string& text);

// Compiles HIP for one GPU. `bare` leaves out the HIP headers and device libraries.
Strings device_flags(const Target& target, bool bare);

}  // namespace rocroot
