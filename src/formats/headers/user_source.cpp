#include "formats/headers/user_source.h"

#include "base/containers.h"
#include "formats/build_files/cmake_lexer.h"
#include "formats/elf/reader.h"
#include "formats/headers/own_declarations.h"
#include "model/api/public_interface.h"
#include "model/source_kind.h"

namespace rocroot {
namespace {

bool is_cmake_name(std::string_view name) {
  return name.ends_with("CMakeLists.txt") || name.ends_with(".cmake");
}

bool is_name_in(std::string_view list, std::string_view path) {
  return any_wildcard_match(interface_data().texts(list), lower(fs::path(path).filename().native()));
}

bool is_in_other_language(std::string_view path) {
  return is_name_in("bindings", path) || is_name_in("build-files", path);
}

bool is_path_char(char c) { return is_identifier_char(c) || has("./+-", {&c, 1}); }

// Notes each run of characters that `belongs` accepts.
void note_runs(std::string_view text, bool (*belongs)(char), int line, UserSource::Words& words) {
  while (!text.empty()) {
    const size_t length = std::ranges::find_if_not(text, belongs) - text.begin();
    if (length > 0) words.try_emplace(std::string(text.substr(0, length)), line);
    text.remove_prefix(std::min(length + 1, text.size()));
  }
}

// A flag such as -DHIPBLAS_V2 names its macro.
void note_words(std::string_view text, int line, UserSource& source) {
  note_runs(replace_all(text, "-D", " "), is_identifier_char, line, source.names);
  note_runs(text, is_path_char, line, source.strings);
}

void read_cmake_source(std::string_view text, UserSource& source) {
  CmakeLexer lexer(text);
  int line = 1;
  size_t counted_to = 0;
  std::set<std::string> tested_targets;
  while (const std::optional<CmakeCommand> command = lexer.next()) {
    line += static_cast<int>(std::ranges::count(text.substr(counted_to, command->offset - counted_to), '\n'));
    counted_to = command->offset;
    for (size_t i = 0; i < command->arguments.size(); ++i) {
      note_words(command->argument(i), line, source);
      for (const std::string& word : words(lower(command->argument(i)), " ;/"))
        source.cmake_words.try_emplace(word, line);
      if (command->name.ends_with("if") && command->argument(i) == "TARGET")
        tested_targets.insert(lower(command->argument(i + 1)));
    }
    const std::string first(command->argument(0));
    const std::string second(command->argument(1));
    if (command->name == "set") source.cmake_variables.try_emplace(first, second);
    if (command->name != "find_package" && command->name != "find_dependency") continue;
    const bool has_version = !second.empty() && (is_digit(second[0]) || second[0] == '$');
    source.package_requests.push_back(
        {first, has_version ? second : "", command->has_argument("EXACT"), line});
  }
  // A file that asks whether a target exists can do without it.
  for (const std::string& target : tested_targets) source.cmake_words.erase(target);
}

void read_c_source(std::string_view text, UserSource& source) {
  const Directives directives = read_directives(text);
  source.includes = directives.includes;
  source.quoted_includes = directives.quoted_includes;
  Tokens tokens;
  for_each_token_line(text, [&](const TokenLine& line) {
    if (line.directive() == "include") return;
    append(tokens, line.tokens);
    for (const std::string_view token : line.tokens) {
      if (token.starts_with('"') && !has(token, " "))
        note_runs(token, is_path_char, line.number, source.strings);
      if (is_identifier_token(token) && !source.names.contains(token))
        source.names.emplace(token, line.number_of(token));
    }
  });
  source.own = read_own_declarations(std::move(tokens));
}

}  // namespace

bool is_source_name(std::string_view name) {
  return source_kind(name) != SourceKind::other || is_cmake_name(name) || is_in_other_language(name);
}

UserSource read_user_source(const std::string& path, std::string_view text) {
  UserSource source{.path = path, .is_header = !is_compiled(source_kind(path))};
  if (is_cmake_name(path)) {
    source = {.path = path, .kind = UserSource::Kind::build_file};
    read_cmake_source(text, source);
  } else if (is_in_other_language(path)) {
    source = {
        .path = path,
        .kind = is_name_in("bindings", path) ? UserSource::Kind::bindings : UserSource::Kind::build_file};
    int number = 0;
    for (const std::string_view line : split(text, '\n')) note_words(line, ++number, source);
  } else {
    if (source_kind(path) == SourceKind::c) source.kind = UserSource::Kind::c;
    read_c_source(text, source);
  }
  return source;
}

UserSource read_strings_of_binary(const std::string& name, std::string_view bytes) {
  UserSource source{.path = name, .kind = UserSource::Kind::binary};
  const ElfImage image = parse_elf(bytes);
  const ElfSection* constants = lookup(image.sections, ".rodata");
  constexpr size_t shortest = 6;
  for (std::string_view rest = constants ? constants->bytes : ""; !rest.empty();) {
    const size_t length = std::ranges::find_if_not(rest, is_path_char) - rest.begin();
    const bool is_whole_string = length < rest.size() && rest[length] == '\0';
    if (length >= shortest && is_whole_string) source.strings.emplace(rest.substr(0, length), 0);
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return source;
}

}  // namespace rocroot
