// The commands as a table, from which the parser, --help, the man page and completion are all made.
#pragma once

#include "commands/options.h"
#include "model/results/command_result.h"

namespace rocroot {

struct Option {
  enum class Takes { nothing, one, one_each_time, several };

  std::string name;  // "--targets", or "INPUT" for one given by position
  std::string value;
  std::string help;
  Takes takes = Takes::one;
  std::string short_name;
  bool required = false;

  bool is_positional() const { return !name.starts_with('-'); }
};

using Options = std::vector<Option>;

// What was typed, by option name.
class Arguments {
 public:
  std::map<std::string, Strings> values;

  bool has(const std::string& name) const { return values.contains(name); }
  Strings all(const std::string& name) const { return has(name) ? values.at(name) : Strings(); }
  std::string one(const std::string& name, const std::string& otherwise = "") const;
  uint64_t number(const std::string& name, uint64_t otherwise, uint64_t least, uint64_t most) const;
  std::vector<fs::path> paths(const std::string& name) const;
  Targets targets() const;
  RunOptions run_options() const;
};

struct Command {
  std::string name;
  std::string summary;
  Options options;
  std::function<CommandResult(const Arguments&)> run;
};

const std::vector<Command>& commands();

Option positional(std::string name, std::string help, bool required = true);
Option flag(std::string name, std::string help);
// The command's own options, then the shared ones that it names, then those that every command has.
// The name "fetching" stands for all the options about downloads.
Options with_shared(Options own, const Strings& shared);

Command init_command();
Command fetch_command();
Command build_command();
Command bundle_command();
Command verify_command();
Command audit_command();
Command probe_command();
Command run_command();
Command kernels_command();
Command diff_command();
Command bump_command();
Command why_command();
Command explain_command();
Command cache_command();
Command completion_command();
Command manual_command();

struct Invocation {
  const Command* command = nullptr;  // null if there is nothing left to do, as after --help
  Arguments arguments;
};
// Throws on bad usage.
Invocation parse_command_line(int argc, const char* const* argv);

// Only --format and --annotations, from a command line that may be wrong in other ways.
Arguments report_arguments(int argc, const char* const* argv);

}  // namespace rocroot
