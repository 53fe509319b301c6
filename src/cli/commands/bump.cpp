// The options of `rocroot bump`.
#include "commands/bump.h"
#include "cli/command.h"

namespace rocroot {

Command bump_command() {
  return {
      "bump", "Run a recipe on another release, and report all that it breaks",
      with_shared(
          {positional("RECIPE", "The recipe"),
           {"--to", "VERSION", "The new value of the recipe's version variable, or latest"},
           {"--url", "URL", "The new source's URL or path; once for each source",
            Option::Takes::one_each_time},
           {"--sha256", "HASH", "The new source's hash, if you know it from elsewhere; once for each source",
            Option::Takes::one_each_time},
           {"--against", "OLD", "The old release, if its source is gone: an output or its manifest"},
           flag("--kernels", "Also compile the project with both releases, and compare its kernels"),
           flag("--write", "If the bump passes, change the version or URL and the hash in the recipe")},
          {"--set", "fetching", "--manifest", "--strict", "--host", "--timeout", "--update-records"}),
      [](const Arguments& given) {
        RunOptions options = given.run_options();
        Strings urls;
        for (const std::string& url : given.all("--url")) urls.push_back(without_login(url, options.fetch));
        return run_bump({given.one("RECIPE"), given.one("--to"), urls, given.all("--sha256"),
                         given.one("--against"), given.has("--write"), given.has("--kernels")},
                        options);
      }};
}

}  // namespace rocroot
