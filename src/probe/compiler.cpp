#include "probe/compiler.h"

#include <csignal>

#include "base/cache.h"
#include "base/containers.h"
#include "base/hash.h"

#include "formats/compile_commands/database.h"
#include "model/cache_sections.h"
#include "model/facts/host.h"

namespace rocroot {
namespace {

// A variable such as LD_LIBRARY_PATH or HIP_CLANG_PATH would have us probe another installation.
Strings compiler_environment(const CompilerLocation& location) {
  Strings variables{"LC_ALL=C", "LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1"};
  if (!location.root.empty()) variables.push_back("ROCM_PATH=" + location.root.native());
  for (const std::string& variable : inherited_environment()) {
    const std::string_view name = before(variable, "=");
    const bool is_harmless = name == "PATH" || name == "HOME" || name == "TMPDIR";
    if (is_harmless || (location.root.empty() && name != "LC_ALL")) variables.push_back(variable);
  }
  return variables;
}

std::string_view cc1_line(std::string_view setup) {
  const auto lines = split(setup, '\n');
  const std::string_view* line =
      first_where(lines, [](std::string_view each) { return has(each, "\" \"-cc1\""); });
  return line ? trim(*line) : "";
}

// PATH counts too, since it may have chosen them.
std::string digest_of_host_files(const Strings& files) {
  Strings sums{files.empty() ? "" : environment("PATH").value_or("")};
  for (const std::string& file : files)
    sums.push_back(fs::is_regular_file(file) ? checksum_of_file(file) : "");
  return sha256_of_fields(sums);
}

}  // namespace

Compiler::Compiler(std::function<CompilerLocation()> locate, std::chrono::seconds timeout, std::string origin)
    : locate_(std::move(locate)), timeout_(timeout), origin_(std::move(origin)) {}

const CompilerLocation& Compiler::location() {
  const std::lock_guard lock(mutex_);
  if (!location_) location_ = locate_();
  return *location_;
}

const CompilerIdentity& Compiler::identity() {
  const std::lock_guard lock(mutex_);
  if (identity_) return *identity_;
  const Strings key{"compiler from", origin_};
  if (!origin_.empty()) identity_ = load_cached<CompilerIdentity>(probe_cache, key);
  if (!identity_ || identity_->host_digest != digest_of_host_files(identity_->host_files)) {
    identity_ = identify();
    if (!origin_.empty()) store_cached(probe_cache, key, *identity_);
  }
  return *identity_;
}

// What the driver would do, which shows the real compiler behind any wrapper.
std::string Compiler::describe_setup() {
  const ProcessResult result = run(
      {"-###", "-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-S", "-o", "-", standard_input});
  if (!result.ok() || cc1_line(result.err).empty()) {
    fail("the compiler {} does not work as a clang for HIP: it {}\n{}",
         printable(location().program.filename().native()), result.ending(), complaint(result));
  }
  return result.err;
}

Strings Compiler::binaries_of(std::string_view setup) {
  Strings files{split_command(before(cc1_line(setup), " \"-cc1\""))[0]};
  // With this variable, the loader lists a program's libraries instead of running it.
  ProcessRequest trace = request({files[0], "--version"});
  trace.environment.emplace_back("LD_TRACE_LOADED_OBJECTS=1");
  const ProcessResult loaded = run_process(trace);
  for (const std::string_view line : split(loaded.out, '\n')) {
    const std::string_view path = after(line, " => ");
    if (path.starts_with('/') && !is_host_library(trim(before(line, " => "))))
      files.emplace_back(path.substr(0, path.rfind(" (")));
  }
  return files;
}

Strings Compiler::binaries() { return binaries_of(describe_setup()); }

Targets Compiler::supported_processors() {
  const ProcessResult result = run({"--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"});
  Targets processors;
  for (const std::string& word : words(after(result.err + result.out, "Available CPUs"))) {
    if (word.starts_with("gfx")) processors.emplace_back(word);
  }
  if (processors.empty())
    fail("the compiler lists no AMD GPU that it can compile for: it {}\n{}", result.ending(),
         complaint(result));
  std::sort(processors.begin(), processors.end(), [](const std::string& a, const std::string& b) {
    return std::pair(a.size(), a) < std::pair(b.size(), b);
  });
  return processors;
}

CompilerIdentity Compiler::identify() {
  const std::string setup = describe_setup();
  CompilerIdentity identity{.shown_program = command({location().program})};
  Strings sums;
  for (const std::string& binary : binaries_of(setup)) {
    sums.push_back(checksum_of_file(binary));
    if (!origin_.empty() && !binary.starts_with(location().root.native()))
      identity.host_files.push_back(binary);
  }
  identity.digest = sha256_of_fields(sums);
  identity.host_digest = digest_of_host_files(identity.host_files);
  const std::string_view version = after(setup, "clang version ");
  identity.version = version.substr(0, version.find_first_of(" \n"));

  // The same compiler in another folder, or run from another, has the same setup.
  std::string line(cc1_line(setup));
  if (!location().root.empty()) line = replace_all(line, location().root.native(), "");
  Strings flags = words(line);
  std::erase_if(flags,
                [](const std::string& flag) { return has(flag, "-cuid") || has(flag, "-compilation-dir"); });
  append(flags, Strings{identity.digest, checksum_of_file(location().program)});
  identity.setup = sha256_of_fields(flags);

  const Strings key{"processors", identity.setup};
  identity.processors = load_cached<Targets>(probe_cache, key).value_or(Targets());
  if (identity.processors.empty()) {
    identity.processors = supported_processors();
    store_cached(probe_cache, key, identity.processors);
  }
  return identity;
}

ProcessRequest Compiler::request(Strings argv) {
  return {.argv = std::move(argv), .environment = compiler_environment(location()), .timeout = timeout_};
}

ProcessResult Compiler::run(const Strings& arguments, const std::string& input) {
  ProcessRequest process = request({location().program});
  append(process.argv, arguments);
  process.input = input;
  return run_process(process);
}

std::string Compiler::shown(const std::string& text) {
  if (!location().is_temporary) return text;
  return replace_all(text, location().root.native(), "$ROCM_PATH");
}

std::string Compiler::command(const Strings& argv) {
  const std::string& root = location().root.native();
  const auto quoted = [](std::string_view part) { return part.empty() ? "" : shell_quote(part); };
  Strings parts;
  for (const std::string& word : argv) {
    if (location().is_temporary && has(word, root)) {
      parts.push_back(quoted(before(word, root)) + "\"$ROCM_PATH\"" + quoted(after(word, root)));
    } else {
      parts.push_back(shell_quote(word));
    }
  }
  return join(parts, " ");
}

std::string Compiler::complaint(const ProcessResult& result) {
  constexpr size_t most_lines = 6;
  constexpr size_t longest_line = 400;
  const Strings all = words(shown(result.err), "\n");
  Strings lines;
  for (const std::string& line : all) {
    const bool tells_why = has(lower(line), "error") || has(line, "Running pass") ||
                           has(line, "undefined reference") || has(line, "cannot find");
    if (tells_why && !has(line, "Program arguments")) lines.push_back(line);
  }
  if (lines.empty()) lines = all;
  if (lines.empty()) return "the compiler " + result.ending();
  lines.resize(std::min(lines.size(), most_lines));
  for (std::string& line : lines) line = printable(line.substr(0, longest_line));
  return join(lines, "\n");
}

bool was_stopped(const ProcessResult& result) {
  if (result.ok()) return false;
  // A shell reports the signal that killed its child as 128 plus the signal's number.
  constexpr int shell_offset = 128;
  for (const int signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGXFSZ}) {
    if (result.signal == signal || result.status == shell_offset + signal) return true;
  }
  // A driver or hipcc that outlives the compiler proper exits with a status of its own, and says why.
  constexpr std::array signs{"unable to execute command: Killed",
                             "unable to execute command: Terminated",
                             "signal terminated program cc1",
                             "LLVM ERROR: out of memory",
                             "cc1plus: out of memory",
                             "std::bad_alloc'\n  what()",
                             "Cannot allocate memory",
                             "No space left on device",
                             "Disk quota exceeded"};
  const auto is_kill_notice = [](std::string_view line) { return line == "Killed" || line == "Terminated"; };
  return any_of(signs, [&](std::string_view sign) { return has(result.err, sign); }) ||
         any_of(split(result.err, '\n'), is_kill_notice);
}

bool has_crashed(const ProcessResult& result) {
  return result.signal != 0 || result.status > 1 || has(result.err, "Stack dump");
}

std::string printing_command(const std::string& text) {
  Strings lines;
  for (const std::string_view line : split(trim(text), '\n')) lines.push_back(shell_quote(line));
  return "printf '%s\\n' " + join(lines, " ");
}

Strings device_flags(const Target& target, bool bare) {
  Strings flags{"-x", "hip", "--cuda-device-only", "-O2", "-fno-crash-diagnostics"};
  if (!target.empty()) flags.push_back("--offload-arch=" + target.str());
  if (bare) append(flags, Strings{"-nogpulib", "-nogpuinc"});
  return flags;
}

}  // namespace rocroot
