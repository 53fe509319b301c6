// The options of `rocroot audit`.
#include "commands/audit.h"
#include "cli/command.h"

namespace rocroot {

Command audit_command() {
  return {
      "audit",
      "Say whether a release or a product will load, link and serve the listed GPUs, running nothing from it",
      with_shared(
          {positional("INPUT", "A tarball, wheel, package, folder, binary, manifest or recipe"),
           {"--profile", "PROFILE", "Require what a consumer needs: a built-in profile's name, or a file",
            Option::Takes::one_each_time},
           {"--baseline", "REPORT", "Show only what is new since this JSON report"},
           {"--waivers", "FILE", "A YAML file with a list of waivers"}},
          {"--targets", "--with", "--host", "--set", "fetching", "--manifest", "--strict"}),
      [](const Arguments& given) {
        return run_audit_command({given.one("INPUT"), given.all("--profile"), given.targets(),
                                  given.one("--baseline"), given.one("--waivers"), given.paths("--with")},
                                 given.run_options());
      }};
}

}  // namespace rocroot
