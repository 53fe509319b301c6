#include "commands/stages/build_stamp.h"

#include "base/listing.h"
#include "commands/stages/drafts.h"
#include "model/cache_sections.h"

namespace rocroot {

Strings build_stamp_key(const Recipe& recipe, const fs::path& folder,
                        const std::vector<const OutputSpec*>& specs, const RunOptions& options) {
  // The paths count as typed too, since the report repeats them.
  const std::string& recipe_path = recipe.written.source->name;
  Strings key{recipe.digest(), recipe_path,          fs::absolute(recipe_path),
              folder,          fs::absolute(folder), options.strict ? "strict" : ""};
  if (!options.host.empty()) key.push_back(fs::absolute(options.host));
  for (const OutputSpec* spec : specs) {
    key.push_back(spec->name);
    if (spec->archive) key.push_back(std::to_string(archive_time()));
  }
  return key;
}

std::optional<BuildResult> up_to_date_result(const Strings& key) {
  std::optional<BuildStamp> stamp = load_cached<BuildStamp>(build_cache, key);
  if (!stamp) return std::nullopt;
  for (const auto& [path, then] : stamp->files) {
    if (fingerprint(path) != then) return std::nullopt;
  }
  return std::move(stamp->result);
}

void store_build_stamp(const Strings& key, const BuildStamp& stamp) { store_cached(build_cache, key, stamp); }

}  // namespace rocroot
