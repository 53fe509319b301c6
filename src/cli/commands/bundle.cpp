// The options of `rocroot bundle`.
#include "commands/bundle.h"
#include "cli/command.h"

namespace rocroot {
namespace {

Strings gemm_words(const Arguments& given, const std::string& option,
                   std::string (*parse)(std::string_view)) {
  Strings parsed;
  for (const std::string& word : words(join(given.all(option), ","), ", "))
    parsed.push_back(with_context(option, [&] { return parse(word); }));
  if (given.has(option) && parsed.empty()) fail("{} lists nothing", option);
  return parsed;
}

}  // namespace

Command bundle_command() {
  using enum Option::Takes;
  return {"bundle", "Make a folder or wheel of your build that holds the ROCm it needs, and no more",
          with_shared(
              {positional("APP", "A program, library, folder or wheel"),
               {"--out", "DIR", "The folder to make, or to put the wheel in", one, "-o", true},
               {"--closure", "LIBRARY", "Ship this library too, with all that it needs", one_each_time},
               {"--exclude", "GLOB", "A library to leave to the user's environment", one_each_time},
               flag("--strip-debug", "Remove debug information, from GPU code too"),
               {"--gemm-types", "T,...", "Keep Tensile data only for these types, such as f16,f32",
                one_each_time},
               {"--gemm-layouts", "L,...", "Keep it only for these layouts, such as TN", one_each_time},
               {"--waivers", "FILE", "A YAML file with a list of waivers"}},
              {"--targets", "--with", "--host", "--set", "fetching", "--manifest", "--strict", "--timeout"}),
          [](const Arguments& given) {
            if (!given.has("--targets")) fail("bundle needs --targets: the GPUs that the product is for");
            return run_bundle({.app = given.one("APP"),
                               .with = given.paths("--with"),
                               .targets = given.targets(),
                               .folder = given.one("--out"),
                               .closure = given.all("--closure"),
                               .exclude = given.all("--exclude"),
                               .strip_debug = given.has("--strip-debug"),
                               .gemm = {gemm_words(given, "--gemm-types", parse_gemm_type),
                                        gemm_words(given, "--gemm-layouts", parse_gemm_layout)},
                               .waivers = given.one("--waivers")},
                              given.run_options());
          }};
}

}  // namespace rocroot
