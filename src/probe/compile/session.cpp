#include "probe/compile/session.h"

#include "base/containers.h"
#include "base/hash.h"
#include "formats/compile_commands/database.h"
#include "model/layout.h"

namespace rocroot {
namespace {

// Which folder holds the device libraries is known only once the release is unpacked.
constexpr std::string_view device_libraries_flag = "--rocm-device-lib-path=<device libraries>";

std::optional<fs::path> device_library_folder(const fs::path& root) {
  for (const std::string& folder : layout_data().texts("device-libraries")) {
    if (fs::is_directory(root / folder)) return root / folder;
  }
  return std::nullopt;
}

// No variable such as CPATH gets through, since it could bring in another ROCm. The compiler wrappers of
// Nix and Spack do not work without theirs.
Strings host_compiler_environment() {
  const Strings needed{"PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "NIX_*", "SPACK_*"};
  Strings variables{"LC_ALL=C", "CCACHE_DISABLE=1"};
  for (const std::string& variable : inherited_environment()) {
    if (any_wildcard_match(needed, before(variable, "="))) variables.push_back(variable);
  }
  return variables;
}

bool is_plain_path_char(char c) { return is_identifier_char(c) || contains(std::string_view("./+-"), c); }

// Such a path is spelled alike in JSON, in shell text and in a compiler's messages.
bool is_plain_path(const std::string& path) { return path.size() > 1 && all_of(path, is_plain_path_char); }

// Only whole paths are replaced: /a is in /a/b and -I/a, but not in /ab or /b/a.
std::string with_folder_replaced(std::string_view text, const std::string& folder, const std::string& mark) {
  std::string replaced;
  for (size_t at = text.find(folder); at != std::string_view::npos; at = text.find(folder)) {
    replaced += text.substr(0, at);
    text.remove_prefix(at + folder.size());
    const bool starts_path = replaced.empty() || !is_plain_path_char(replaced.back()) ||
                             replaced.ends_with("-I") || replaced.ends_with("\\n");
    const bool ends_name = text.empty() || text[0] == '/' || !is_plain_path_char(text[0]);
    replaced += starts_path && ends_name ? mark : folder;
  }
  return replaced += text;
}

std::string with_marks(std::string text, const auto& marks) {
  for (const auto& [folder, mark] : marks) text = with_folder_replaced(text, folder, mark);
  return text;
}

// Flags can name files that no list of headers has, such as -fsanitize-ignorelist=FILE or -ivfsoverlay FILE.
// And of two names for one include folder, clang tells only the first.
void add_files_of_flags(const CompileJob& job, CompileTrace& trace) {
  for (size_t i = 0; i < job.flags.size(); ++i) {
    const std::string& flag = job.flags[i];
    const bool is_forced = flag == "-include" || flag == "-imacros";
    if (is_forced && i + 1 < job.flags.size())
      trace.forced_includes.push_back(job.flags.at(job.flags[i + 1] == "-Xclang" ? i + 2 : i + 1));
    const std::string value(flag.starts_with('-') ? after(flag, flag.starts_with("-I") ? "-I" : "=") : flag);
    if (value.empty() || flag.starts_with("-D")) continue;
    std::error_code unreadable;
    const fs::file_status status = fs::status(job.directory / value, unreadable);
    if (fs::is_regular_file(status)) trace.files.push_back(value);
    if (fs::is_directory(status) && !contains(trace.folders, value)) trace.ignored_folders.push_back(value);
  }
}

struct CachedCompile {
  CompileBasis basis;
  std::string preprocessed;  // a digest, if the basis has a hidden search
  std::string result;        // as JSON

  static void fields(auto& self, auto& field) {
    field("basis", self.basis);
    field("preprocessed", self.preprocessed);
    field("result", self.result);
  }
};

}  // namespace

fs::path common_folder(const std::vector<fs::path>& folders) {
  if (folders.empty()) return "/";
  fs::path common = (folders[0] / "").lexically_normal().parent_path();
  for (const fs::path& folder : folders) {
    const std::string normal = (folder / "").lexically_normal();
    while (!normal.starts_with((common / "").native())) common = common.parent_path();
  }
  return common;
}

std::string checkout_of(const std::vector<fs::path>& folders) {
  const fs::path common = common_folder(folders);
  for (fs::path folder = common; folder.has_relative_path(); folder = folder.parent_path()) {
    if (status_of(folder / ".git")) return folder;
  }
  return common;
}

Strings device_library_flags() {
  return {fmt::format("--rocm-path={}", release_mark), std::string(device_libraries_flag)};
}

Strings release_flags() {
  Strings flags = device_library_flags();
  append(flags, Strings{"-isystem", in_release("include")});
  return flags;
}

std::string take_output(const fs::path& path) {
  if (!fs::exists(path)) return "";
  std::string bytes = read_file(path, uint64_t{4} << 30);
  fs::remove(path);
  return bytes;
}

const fs::path& CompileSession::scratch_folder() {
  std::call_once(has_scratch_, [&] { scratch_.emplace(); });
  return scratch_->path();
}

fs::path CompileSession::scratch_path() {
  return scratch_folder() / std::to_string(scratch_names_.fetch_add(1));
}

std::string CompileSession::real_path(const std::string& path) {
  const std::optional<ReleaseAlias> alias = ReleaseAlias::of(path);
  if (!alias)
    return has(path, release_mark) ? replace_all(path, release_mark, compiler_.location().root.native())
                                   : path;

  const std::string aliases = scratch_folder() / "aliases";
  const fs::path link =
      fs::path(replace_all(alias->marked_path(), ReleaseAlias::mark, aliases)) / alias->name;
  const std::lock_guard lock(aliases_mutex_);
  make_folders(link.parent_path());
  if (!status_of(link)) fs::create_directory_symlink(compiler_.location().root / alias->folder, link);
  return replace_all(path, ReleaseAlias::mark, aliases);
}

Strings CompileSession::real_command(const CompileJob& job, const Strings& action) {
  const CompilerLocation& location = compiler_.location();
  Strings words{job.program.empty() ? location.program.native() : job.program};
  for (const std::string& flag : job.flags) {
    if (flag != device_libraries_flag) {
      words.push_back(flag);
    } else if (const auto folder = device_library_folder(location.root)) {
      words.push_back("--rocm-device-lib-path=" + folder->native());
    }
  }
  append(words, action);
  words.push_back(job.source);
  for (std::string& word : words) word = real_path(word);
  return words;
}

// Messages then name the release's own files.
std::string CompileSession::without_aliases(std::string messages, const CompileJob& job) {
  for (const std::string& flag : job.flags) {
    const std::optional<ReleaseAlias> alias = ReleaseAlias::of(flag);
    if (!alias) continue;
    messages = replace_all(messages, real_path(flag) + "/" + alias->name + "/",
                           (compiler_.location().root / alias->folder / "").native());
  }
  return messages;
}

ProcessResult CompileSession::run(const CompileJob& job, const Strings& action) {
  ProcessRequest request = compiler_.request(real_command(job, action));
  request.directory = job.directory;
  if (job.is_from_host) request.environment = host_compiler_environment();
  ProcessResult result = run_process(request);
  result.err = without_aliases(std::move(result.err), job);
  const std::string file = printable(fs::path(job.source).filename().native());
  if (result.timed_out) fail("the compiler did not finish {} in time; --timeout allows it more", file);
  if (was_stopped(result))
    fail("the compiler was stopped before it had finished {}; if memory is short, a lower -j helps\n{}", file,
         compiler_.complaint(result));
  return result;
}

TracedRun CompileSession::run_traced(const CompileJob& job, const Strings& action) {
  const fs::path list = scratch_path();
  Strings flags = action;
  if (job.is_from_host) {
    append(flags, Strings{"-v", "-MF", list});
  } else {
    // Unlike a dependency file, this list is also written when a header is missing.
    append(flags,
           Strings{"-v", "-Xclang", "-header-include-file", "-Xclang", list, "-Xclang", "-sys-header-deps"});
  }
  TracedRun traced{run(job, flags)};
  VerboseOutput verbose = read_verbose_output(traced.process.err);
  traced.process.err = std::move(verbose.messages);
  CompileTrace& trace = traced.trace;
  trace = std::move(verbose.trace);

  const std::string listed = take_output(list);
  if (job.is_from_host) {
    append(trace.files, read_dependency_rule(listed));
  } else {
    for (const std::string& line : words(listed, "\n")) trace.files.push_back(unescaped_name(line));
  }
  trace.files.push_back(job.source);
  std::erase(trace.files, "/dev/null");
  trace.directory = job.directory;
  add_files_of_flags(job, trace);
  for (Strings* paths : {&trace.files, &trace.quote_folders, &trace.folders, &trace.ignored_folders})
    mark_release(*paths, job.directory);
  return traced;
}

void CompileSession::mark_release(Strings& paths, const fs::path& directory) {
  const std::string& root = compiler_.location().root.native();
  const std::string aliases = scratch_folder() / "aliases";
  for (std::string& path : paths) {
    if (!path.starts_with('/')) path = directory / path;
    if (path.starts_with(aliases)) path.replace(0, aliases.size(), ReleaseAlias::mark);
    if (!root.empty() && path.starts_with(root + "/")) path.replace(0, root.size(), release_mark);
  }
}

// The session's aliases will be gone by then, so the text makes its own.
std::string CompileSession::command(const CompileJob& job, const Strings& action) {
  Strings steps;
  if (!job.directory.empty()) steps.push_back("cd " + shell_quote(job.directory.native()));
  std::string compile = compiler_.command(real_command(job, action));
  for (const std::string& flag : job.flags) {
    const std::optional<ReleaseAlias> alias = ReleaseAlias::of(flag);
    if (!alias || !has(compile, shell_quote(real_path(flag)))) continue;
    const std::string variable = fmt::format("alias{}", steps.size());
    const std::string link = fmt::format("\"${}\"/{}", variable, shell_quote(alias->name));
    steps.push_back(fmt::format("{0}=$(mktemp -d) && mkdir -p {1} && rmdir {1} && ln -s {2} {1}", variable,
                                link, compiler_.command({real_path(in_release(alias->folder))})));
    compile =
        replace_all(compile, " " + shell_quote(real_path(flag)) + " ", fmt::format(" \"${}\" ", variable));
  }
  steps.push_back(compile);
  return join(steps, " && ");
}

std::optional<std::string> CompileSession::recall_json(const std::string& purpose, const CompileJob& job) {
  std::optional<std::string> text = load_cached_bytes(probe_cache, cache_key(purpose, job));
  if (!text) return std::nullopt;
  for (const auto& [folder, mark] : marks_of(job)) *text = replace_all(*text, mark, folder);
  const auto cached = from_json<CachedCompile>(*text);
  if (!watch_.still_holds(cached.basis)) return std::nullopt;
  if (cached.basis.has_hidden_search && digest_of_preprocessed(job) != cached.preprocessed)
    return std::nullopt;
  return cached.result;
}

void CompileSession::remember_json(const std::string& purpose, const CompileJob& job, const TracedRun& run,
                                   const std::string& json) {
  const std::optional<CompileBasis> basis = watch_.record(run.trace);
  // A crash may be a matter of luck, and an error of the driver rests on files that no trace lists.
  if (!basis || !run.trace.reached_front_end() || has_crashed(run.process)) return;
  const std::string preprocessed = basis->has_hidden_search ? digest_of_preprocessed(job) : "";
  if (basis->has_hidden_search && preprocessed.empty()) return;
  const std::string text = to_json(CachedCompile{*basis, preprocessed, json});
  store_cached_bytes(probe_cache, cache_key(purpose, job), with_marks(text, marks_of(job)));
}

Strings CompileSession::cache_key(const std::string& purpose, const CompileJob& job) {
  // A temporary tree is called $ROCM_PATH in a result, and any other by its path.
  const std::string tree =
      compiler_.origin().empty() ? compiler_.identity().shown_program : compiler_.origin();
  Strings key{purpose, compiler_.identity().setup, tree, job.directory, job.source, job.program};
  if (job.is_from_host) key.push_back(host_compiler_digest(job));
  append(key, job.flags);
  const Marks marks = marks_of(job);
  for (std::string& part : key) part = with_marks(part, marks);
  return key;
}

// The release comes first, since it may lie in the checkout.
CompileSession::Marks CompileSession::marks_of(const CompileJob& job) {
  Marks marks;
  if (compiler_.origin().empty() && !compiler_.location().is_temporary)
    marks.emplace_back(compiler_.location().root, "<folder of the release>");
  marks.emplace_back(job.checkout, "<folder of the checkout>");
  std::erase_if(marks, [](const auto& each) { return !is_plain_path(each.first); });
  return marks;
}

// The program may be a wrapper. With -###, it shows the compiler proper and the flags that it adds.
std::string CompileSession::host_compiler_digest(const CompileJob& job) {
  const std::string& language = job.flags.back();
  const std::lock_guard lock(digests_mutex_);
  std::string& digest = host_compiler_digests_[job.program + " " + language];
  if (!digest.empty()) return digest;

  const ProcessResult result =
      run({job.directory, {"-###", "-E", "-x", language}, "/dev/null", job.program, true}, {});
  Strings parts = words(with_marks(result.err, marks_of(job)), " \n\"");
  std::erase_if(parts, [](const std::string& word) { return has(word, "-compilation-dir"); });
  Strings programs{job.program};
  for (const std::string_view line : split(result.err, '\n')) {
    if (line.starts_with(" /") || line.starts_with(" \"/")) programs.push_back(split_command(line).at(0));
  }
  for (const std::string& program : programs) {
    note_input(program);
    if (fs::is_regular_file(program)) parts.push_back(checksum_of_file(program));
  }
  return digest = sha256_of_fields(parts);
}

// Only the preprocessor can tell which files a macro names. Empty if it fails.
std::string CompileSession::digest_of_preprocessed(const CompileJob& job) {
  const fs::path output = scratch_path();
  const bool succeeded = run(job, {"-E", "-o", output}).ok();
  const std::string text = replace_all(compiler_.shown(take_output(output)), scratch_folder().native(), "");
  return succeeded ? sha256(with_marks(text, marks_of(job))) : "";
}

}  // namespace rocroot
