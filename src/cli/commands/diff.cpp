// The options of `rocroot diff`.
#include "commands/diff.h"
#include "cli/command.h"

namespace rocroot {

Command diff_command() {
  return {"diff", "Say what changed between two releases, and what of that breaks",
          with_shared(
              {positional("OLD", "A tarball, wheel, package, folder, manifest or recipe"),
               positional("NEW", "Likewise"),
               {"--used-by", "PATH",
                "Your own binaries and sources, or folders of them: only what they use counts as breaking",
                Option::Takes::several},
               flag("--builtins", "Also compare the compilers' builtins, which runs both compilers"),
               flag("--kernels",
                    "Also compare the kernels of the two builds: spills, occupancy and matrix instructions"),
               {"--baseline", "REPORT", "Fail only on what is new since this JSON report"},
               {"--waivers", "FILE", "A YAML file with a list of waivers"}},
              {"--targets", "--set", "fetching", "--manifest", "--strict", "--timeout"}),
          [](const Arguments& given) {
            return run_diff({given.one("OLD"), given.one("NEW"), given.paths("--used-by"), given.targets(),
                             given.has("--builtins"), given.one("--baseline"), given.one("--waivers"),
                             given.has("--kernels")},
                            given.run_options());
          }};
}

}  // namespace rocroot
