#include "formats/compile_commands/database.h"

#include "base/containers.h"
#include "base/json.h"
#include "base/listing.h"
#include "model/source_kind.h"

namespace rocroot {
namespace {

constexpr uint64_t largest_database = uint64_t{1} << 30;
constexpr size_t deepest_response_file = 8;
constexpr size_t most_arguments = 100'000;

// XLA's extractor writes null for the file, unless its name ends in .cc.
std::string source_among(const Strings& arguments) {
  const std::string* source = first_where(arguments, [](const std::string& word) {
    return !word.starts_with('-') && is_compiled(source_kind(word));
  });
  return source ? *source : "";
}

class DatabaseReader {
 public:
  explicit DatabaseReader(const fs::path& file) : file_(fs::absolute(file)) {}

  CompileDatabase read() {
    const JsonDocument document(read_text(file_));
    size_t count = 0;
    document.root().for_each_item([&](JsonValue entry) {
      ++count;
      CompileCommand command =
          with_context(fmt::format("entry {}", count), [&] { return read_entry(entry); });
      // Ninja lists its phony steps too, with an empty command.
      if (!command.arguments.empty()) database_.commands.push_back(std::move(command));
    });
    return std::move(database_);
  }

 private:
  std::string read_text(const fs::path& path) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    database_.inputs.try_emplace(path, fingerprint(path));
    std::string text = read_file(path, largest_database);
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    return text;
  }

  CompileCommand read_entry(JsonValue entry) {
    CompileCommand command;
    command.directory = (file_.parent_path() / entry.at("directory").string()).lexically_normal();
    Strings written;
    if (const auto arguments = entry.find("arguments")) {
      read_json(*arguments, written);
    } else if (const auto text = entry.find("command")) {
      written = split_command(text->string());
    } else {
      fail("it has neither a 'command' nor 'arguments'");
    }
    const JsonValue file = entry.at("file");
    command.file = command.directory / (file.is_null() ? source_among(written) : std::string(file.string()));
    add_arguments(written, command, 0);
    return command;
  }

  // The compiler looks for a response file in its working directory, also when another one names it.
  void add_arguments(const Strings& written, CompileCommand& command, size_t depth) {
    if (depth > deepest_response_file)
      fail("response files name one another more than {} deep", deepest_response_file);
    for (const std::string& argument : written) {
      if (command.arguments.size() > most_arguments) fail("it has more than {} arguments", most_arguments);
      if (!argument.starts_with('@')) {
        command.arguments.push_back(argument);
        continue;
      }
      const fs::path response_file = command.directory / argument.substr(1);
      if (!fs::is_regular_file(response_file)) {
        // CMake writes a file's map of C++ modules during the build. Ninja lists links too, which do not
        // matter.
        database_.inputs.try_emplace(response_file, fingerprint(response_file));
        if (argument.ends_with(".modmap") || source_kind(command.file.native()) == SourceKind::other)
          continue;
        fail_with_hint(fmt::format("the response file {} does not exist", printable(response_file.native())),
                       "run the build step that writes it; Ninja keeps its own with -d keeprsp");
      }
      add_arguments(split_command(read_text(response_file)), command, depth + 1);
    }
  }

  fs::path file_;
  CompileDatabase database_;
};

// In double quotes, a backslash escapes only a few characters, and stays before any other.
bool is_escape(char quote, char next) {
  if (quote == '\'') return false;
  return quote == 0 || contains(std::string_view("\"\\$`\n"), next);
}

}  // namespace

fs::path database_file(const fs::path& path) {
  return fs::is_directory(path) ? path / "compile_commands.json" : path;
}

CompileDatabase read_compile_database(const fs::path& path) {
  const fs::path file = database_file(path);
  const std::string name = printable(file.native());
  if (!fs::exists(file)) {
    fail_with_hint(name + " does not exist",
                   "CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and Bear with `bear -- make`");
  }
  CompileDatabase database = with_context("cannot read the compilation database " + name,
                                          [&] { return DatabaseReader(file).read(); });
  if (database.commands.empty()) fail("{} lists no file", name);
  return database;
}

Strings split_command(std::string_view text) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && text.substr(at).starts_with("\\\n")) {
      ++at;
      continue;
    }
    if (quote == 0 && contains(std::string_view(" \t\r\n"), c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && at + 1 < text.size() && is_escape(quote, text[at + 1])) {
      ++at;
      words.back() += text[at];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) fail("a quote is not closed in {}", printable(words.back().substr(0, 60)));
  return words;
}

}  // namespace rocroot
