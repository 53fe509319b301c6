// The options of `rocroot run`.
#include "commands/run.h"
#include "cli/command.h"

namespace rocroot {

Command run_command() {
  return {
      "run", "Start a product or its ROCm libraries on phantom GPUs, and say why one fails",
      with_shared(
          {positional("INPUT", "A tarball, wheel, package, folder or recipe"),
           {.name = "COMMAND",
            .help = "After --: the program to run, and its arguments (default: each library's first calls)",
            .takes = Option::Takes::several}},
          {"--targets", "--with", "--host", "--set", "fetching", "--timeout"}),
      [](const Arguments& given) {
        return run_on_phantom_gpus(
            {given.one("INPUT"), given.paths("--with"), given.targets(), given.all("COMMAND")},
            given.run_options());
      }};
}

}  // namespace rocroot
