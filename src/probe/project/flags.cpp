#include "probe/project/flags.h"

#include "base/containers.h"
#include "base/yaml.h"
#include "model/source_kind.h"

namespace rocroot {
namespace {

bool is_assignment(const std::string& word) {
  const size_t name_size = leading_identifier(word).size();
  return name_size > 0 && word[name_size] == '=';
}

// Skips what stands before the compiler: `ccache`, `env -u X A=1`, `cmake -E env A=1`.
size_t position_of_compiler(const Strings& arguments) {
  size_t at = 0;
  while (at + 1 < arguments.size()) {
    const std::string& word = arguments[at];
    const std::string name = fs::path(word).filename();
    const bool is_launcher = any_wildcard_match(compiling_list("launchers"), name) ||
                             (name == "cmake" && arguments[at + 1] == "-E");
    if (!is_launcher && !is_assignment(word) && !word.starts_with('-')) break;
    const bool takes_value = word == "-u" || word == "-n";
    at += takes_value ? 2 : 1;
  }
  return std::min(at, arguments.size() - 1);
}

// "-Iinc" becomes "-I" and "inc", and "-xhip" becomes "-x" and "hip".
Flag split_joined_value(const std::string& word) {
  if (word.starts_with("-x")) return {"-x", word.substr(2)};
  if (word.starts_with("--include-directory=")) return {"-I", std::string(after(word, "="))};
  for (const std::string& name : compiling_list("takes-path")) {
    const bool is_other_flag = word.starts_with(name + "-");
    if (word.starts_with(name) && !is_other_flag) return {name, word.substr(name.size())};
  }
  return {word};
}

Language language_of(const CommandLine& line, const std::string& named) {
  if (line.program_is_in("cuda-compilers")) return Language::other;
  const SourceKind kind = named.empty() ? source_kind(line.file.native()) : SourceKind::other;
  const bool is_hip_for_hipcc = line.is_hipcc() && (kind == SourceKind::cxx || kind == SourceKind::cuda);
  // Bazel's wrapper says rocm for hip.
  if (kind == SourceKind::hip || named == "hip" || named == "rocm" || is_hip_for_hipcc) return Language::hip;
  if (kind == SourceKind::cxx || named == "c++") return Language::cxx;
  if (kind != SourceKind::c && named != "c") return Language::other;
  // g++ and clang++ take a .c file for C++.
  return named.empty() && has(fs::path(line.program).filename().native(), "++") ? Language::cxx : Language::c;
}

// The second of two flags such as `-Xclang -include-pch -Xclang FILE` goes with the first.
std::vector<Flag> without_dropped(const std::vector<Flag>& flags) {
  std::vector<Flag> kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    const Flag& flag = flags[i];
    if (flag.name == "-Xclang" && contains(compiling_list("dropped-cc1"), flag.value)) {
      ++i;
    } else if (!flag.is_listed_in("dropped")) {
      kept.push_back(flag);
    }
  }
  return kept;
}

// A command may be a chain, as in `cd src && cc -c a.c && touch done`. This is the link that names the file.
CompileCommand step_for_file(CompileCommand command) {
  const Strings& given = command.arguments;
  const bool is_for_shell = given.size() == 3 && given[0].ends_with("sh") && given[1] == "-c";
  if (is_for_shell && !trim(given[2]).empty()) command.arguments = split_command(given[2]);
  const Strings chain = command.arguments;
  fs::path directory = command.directory;
  for (auto start = chain.begin(); start < chain.end();) {
    const Strings step(start, std::find(start, chain.end(), "&&"));
    if (step.size() == 2 && step[0] == "cd") directory /= step[1];
    const auto is_file = [&](const std::string& word) {
      return (directory / word).lexically_normal() == command.file.lexically_normal();
    };
    if (any_of(step, is_file)) return {directory.lexically_normal(), command.file, step};
    start += std::min(std::ssize(step) + 1, chain.end() - start);
  }
  return command;
}

std::optional<CommandLine> parse_command_line(const CompileCommand& command) {
  const Strings& arguments = command.arguments;
  const size_t start = position_of_compiler(arguments);
  CommandLine line{.directory = command.directory,
                   .file = command.file.lexically_normal(),
                   .source = command.file,
                   .program = arguments[start]};
  std::vector<Flag> flags;
  std::string language;
  bool has_seen_source = false;
  for (size_t at = start + 1; at < arguments.size() && arguments[at] != "&&"; ++at) {
    const std::string& word = arguments[at];
    if (!word.starts_with('-')) {
      if ((command.directory / word).lexically_normal() != line.file) continue;
      line.source = word;
      has_seen_source = true;
      continue;
    }
    Flag flag = split_joined_value(word);
    if (at + 1 < arguments.size() && any_wildcard_match(compiling_list("takes-value"), word)) {
      ++at;
      flag = {word, arguments[at]};
    }
    if (flag.name == "-x") {
      if (!has_seen_source) language = flag.value == "none" ? "" : flag.value;
    } else if (flag.name == "-o") {
      line.output = (command.directory / flag.value).lexically_normal();
    } else if (flag.name != "--") {
      flags.push_back(flag);
    }
  }
  const bool is_compile = line.program_is_in("compilers") || contains(arguments, "-c") || !language.empty();
  if (!is_compile || line.program_is_in("other-tools") ||
      any_wildcard_match(compiling_list("linked-files"), line.file.native()))
    return std::nullopt;
  line.flags = without_dropped(flags);

  // Bear also records the runs that clang starts itself, and Bazel's extractors list each header with the
  // command of a source that includes it.
  const bool is_inner_run = contains(arguments, "-cc1") || contains(arguments, "-emit-pch");
  const bool is_about_other_file = !has_seen_source && !is_compiled(source_kind(line.file.native()));
  if (!is_inner_run && !is_about_other_file) line.language = language_of(line, language);
  return line;
}

using HeadersByOutput = std::map<fs::path, fs::path>;

// Meson writes `-include pch.hpp` for GCC, though only pch.hpp.gch is in an include folder, and
// `-include-pch pch.hpp.pch` for clang. CMake also names the header itself.
void include_original_headers(CommandLine& line, const HeadersByOutput& precompiled) {
  std::vector<fs::path> folders{line.directory};
  for (const Flag& flag : line.flags) {
    if (flag.name == "-I") folders.push_back(line.directory / flag.value);
  }
  for (Flag& flag : line.flags) {
    if (flag.name != "-include" && flag.name != "-include-pch") continue;
    for (const fs::path& folder : folders) {
      for (const char* suffix : {"", ".gch", ".pch"}) {
        const fs::path* header = lookup(precompiled, (folder / (flag.value + suffix)).lexically_normal());
        if (header) flag = {"-include", *header};
      }
    }
  }
  std::erase_if(line.flags, [](const Flag& flag) { return flag.name == "-include-pch"; });
}

}  // namespace

// Lists inside a list only group its entries.
const Strings& compiling_list(std::string_view name) {
  static const auto lists = [] {
    std::map<std::string, Strings, std::less<>> all;
    for (const auto& [key, list] : embedded_yaml("compiling.yaml").members()) {
      if (list->is_map()) continue;
      for (const Yaml* item : list->list()) append(all[key->text()], item->texts());
    }
    return all;
  }();
  return lists.find(name)->second;
}

bool Flag::is_listed_in(std::string_view list) const {
  return any_wildcard_match(compiling_list(list), join(words(), " "));
}

bool Flag::takes_path() const { return contains(compiling_list("takes-path"), name); }

bool CommandLine::program_is_in(std::string_view list) const {
  return any_wildcard_match(compiling_list(list), fs::path(program).filename().native());
}

std::vector<CommandLine> parse_command_lines(const std::vector<CompileCommand>& commands) {
  std::vector<CommandLine> lines;
  HeadersByOutput precompiled;
  for (const CompileCommand& command : commands) {
    const std::optional<CommandLine> line = parse_command_line(step_for_file(command));
    if (!line) continue;
    lines.push_back(*line);
    if (source_kind(line->file.native()) == SourceKind::header) precompiled[line->output] = line->file;
  }
  for (CommandLine& line : lines) include_original_headers(line, precompiled);
  return lines;
}

}  // namespace rocroot
