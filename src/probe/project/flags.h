// Takes a compiler's command line apart into its program, language, flags and source.
#pragma once

#include "formats/compile_commands/database.h"

namespace rocroot {

// A list of data/compiling.yaml.
const Strings& compiling_list(std::string_view name);

// One flag, with its value if that is in an argument of its own or is a path.
struct Flag {
  std::string name;
  std::string value;

  Strings words() const { return value.empty() ? Strings{name} : Strings{name, value}; }
  // Whether it matches one of the wildcards in this list of data/compiling.yaml.
  bool is_listed_in(std::string_view list) const;
  bool takes_path() const;
};

enum class Language { other, c, cxx, hip };

struct CommandLine {
  fs::path directory;
  fs::path file;
  std::string source;  // the file as the command spells it
  fs::path output;
  std::string program;  // past any launcher, such as ccache
  Language language = Language::other;
  // In their order. Those that write files, or that could not change whether it compiles, are left out.
  std::vector<Flag> flags;

  bool is_hipcc() const { return fs::path(program).filename().native().starts_with("hipcc"); }
  // Whether the program's name matches this list of data/compiling.yaml.
  bool program_is_in(std::string_view list) const;
};

// Leaves out the commands that compile nothing, such as those that link or copy. Where a command names a
// precompiled header, it gets the header that this was made from.
std::vector<CommandLine> parse_command_lines(const std::vector<CompileCommand>& commands);

}  // namespace rocroot
