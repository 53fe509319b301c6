// Parses the command line with CLI11, from the table of commands.
#include <CLI/CLI.hpp>

#include "base/containers.h"
#include "cli/command.h"

namespace rocroot {
namespace {

CLI::Option* declare(CLI::App& parser, const Option& option) {
  const std::string names = option.short_name.empty() ? option.name : option.short_name + "," + option.name;
  if (option.takes == Option::Takes::nothing) return parser.add_flag(names, option.help);
  CLI::Option* declared =
      parser.add_option(names, option.help)->type_name(option.value)->required(option.required);
  if (option.takes == Option::Takes::one_each_time) declared->take_all();
  if (option.takes == Option::Takes::several) declared->expected(1, -1)->allow_extra_args()->take_all();
  return declared;
}

// An unset shell variable gives "--to=". CLI11 would take the next word on the line for the value.
void refuse_empty_values(int argc, const char* const* argv) {
  for (const std::string_view word : std::span(argv + 1, argv + argc)) {
    if (word == "--") return;
    if (word.starts_with("--") && word.find('=') == word.size() - 1)
      fail("{} is empty", printable(before(word, "=")));
  }
}

// Unquoted, the unset variable vanishes, and CLI11 takes the option that follows: "--to --write".
void refuse_options_as_values(const Invocation& invocation) {
  for (const Option& option : invocation.command->options) {
    // A flag for the compiler may be spelled like one of ours.
    if (option.takes == Option::Takes::nothing || option.value == "FLAG") continue;
    for (const std::string& value : invocation.arguments.all(option.name)) {
      const bool is_option = any_of(invocation.command->options, [&](const Option& other) {
        return !other.is_positional() && other.name == value;
      });
      if (is_option) fail("{} has no value: the next word is the option {}", option.name, value);
    }
  }
}

}  // namespace

Invocation parse_command_line(int argc, const char* const* argv) {
  CLI::App parser("Turns a ROCm release into a reproducible, relocatable, audited sysroot.", "rocroot");
  parser.set_version_flag("--version", "rocroot " ROCROOT_VERSION);
  parser.require_subcommand(0, 1);
  parser.footer("Exit status: 0 nothing is wrong; 1 errors were found; 2 the job could not be done.");
  Strings names;
  std::map<const Command*, std::map<std::string, const CLI::Option*>> declared;
  for (const Command& command : commands()) {
    names.push_back(command.name);
    CLI::App& subcommand = *parser.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options)
      declared[&command][option.name] = declare(subcommand, option);
  }
  if (argc > 1 && argv[1][0] != '-' && !contains(names, argv[1]))
    fail("'{}' is not a command{}", printable(argv[1]), suggestion(argv[1], names));
  refuse_empty_values(argc, argv);
  // CLI11 would look for options and lists in the words of the user's own command.
  const Strings typed(argv, argv + argc);
  const auto dashes =
      argc > 1 && typed[1] == "run" ? std::find(typed.begin(), typed.end(), "--") : typed.end();
  try {
    parser.parse(static_cast<int>(dashes - typed.begin()), argv);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return {};
  } catch (const CLI::Error& error) {
    const std::string command = contains(names, argv[1]) ? std::string(argv[1]) + " " : "";
    fail_with_hint(printable(error.what()), fmt::format("rocroot {}--help lists the options", command));
  }
  Invocation invocation{
      first_where(commands(), [&](const Command& command) { return parser.got_subcommand(command.name); })};
  if (!invocation.command)
    fail_with_hint("give a command: " + join(names), "rocroot --help says what each does");
  for (const auto& [name, option] : declared[invocation.command]) {
    if (option->count() > 0) invocation.arguments.values[name] = option->results();
  }
  refuse_options_as_values(invocation);
  if (dashes != typed.end()) {
    if (dashes + 1 == typed.end() || dashes[1].empty()) fail("no command follows --");
    invocation.arguments.values["COMMAND"] = {dashes + 1, typed.end()};
  }
  return invocation;
}

Arguments report_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word == "--") break;
    if (word == "--annotations") arguments.values["--annotations"] = {};
    if (word == "--format" && i + 1 < argc) arguments.values["--format"] = {argv[i + 1]};
    if (word.starts_with("--format=")) arguments.values["--format"] = {std::string(after(word, "="))};
  }
  return arguments;
}

}  // namespace rocroot
