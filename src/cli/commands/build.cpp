// The options of `rocroot build`.
#include "commands/build.h"
#include "cli/command.h"

namespace rocroot {

Command build_command() {
  return {"build", "Make a recipe's outputs, check them, and publish them if they pass",
          with_shared(
              {positional("RECIPE", "The recipe"),
               {"--out", "DIR", "The folder that the outputs go in (default out)", Option::Takes::one, "-o"},
               {"--output", "NAME", "Build only this output", Option::Takes::one_each_time}},
              {"--set", "fetching", "--manifest", "--strict", "--host", "--timeout", "--update-records"}),
          [](const Arguments& given) {
            return run_build(given.one("RECIPE"), given.one("--out", "out"), given.all("--output"),
                             given.run_options());
          }};
}

}  // namespace rocroot
