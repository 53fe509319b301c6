#include "commands/fetch.h"

#include "commands/stages/prepare.h"
#include "source/release.h"

namespace rocroot {

PinResult run_fetch(const fs::path& path, const RunOptions& options) {
  const Recipe recipe = open_recipe(path, options.set);
  const std::vector<Source> sources = recipe.pins();
  if (sources.empty()) fail("this recipe pins no source, so there is nothing to fetch");

  PinResult result{.notes = Strings(sources.size())};
  std::vector<ManifestSource> pins(sources.size());
  for_each_source(sources, [&](size_t i) {
    const Source& source = sources[i];
    const uint64_t size = check_source(source, options.fetch);
    result.notes[i] =
        fmt::format("{} ({}) matches its pin, {}", source.file_name(), format_size(size), source.sha256);
    pins[i] = {source.file_name(), source.sha256};
  });
  result.toolchain.source_sha256 = combined_source(pins).sha256;
  return result;
}

}  // namespace rocroot
