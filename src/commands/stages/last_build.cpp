#include "commands/stages/last_build.h"

#include "base/containers.h"
#include "base/listing.h"
#include "base/log.h"
#include "formats/manifest/manifest.h"
#include "model/cache_sections.h"

namespace rocroot {
namespace {

struct BuildStamp {
  // The fingerprint of each input from before it was read, and of each output from when it was published.
  Inputs files;
  BuildResult result;

  static void fields(auto& self, auto& field) {
    field("files", self.files);
    field("result", self.result);
  }
};

}  // namespace

LastBuild::LastBuild(const Recipe& recipe, OutputFolder& folder, OutputSpecs specs, const RunOptions& options)
    : folder_(folder), specs_(std::move(specs)), options_(options) {
  // The paths count as typed too, since the report repeats them.
  const fs::path recipe_path = recipe.written.source->name;
  key_ = {recipe.digest(),
          recipe_path,
          fs::absolute(recipe_path / "."),
          folder.path(),
          fs::absolute(folder.path()),
          options.strict ? "strict" : ""};
  if (!options.host.empty()) append(key_, Strings{options.host, fs::absolute(options.host)});
  for (const OutputSpec* spec : specs_) {
    key_.push_back(spec->name);
    if (spec->archive || spec->is_wheel) key_.push_back(std::to_string(archive_time()));
    // The libraries that are copied from this machine are looked for there too.
    if (!spec->add.empty()) key_.push_back(environment("LD_LIBRARY_PATH").value_or(""));
  }
}

std::optional<BuildResult> LastBuild::result_if_unchanged() const {
  const bool needs_mending =
      any_of(specs_, [&](const OutputSpec* spec) { return folder_.is_half_published(spec->name); });
  const bool lacks_manifest = !options_.manifest.empty() && specs_[0]->is_wheel;
  if (needs_mending || lacks_manifest || options_.update_records) return std::nullopt;
  std::optional<BuildStamp> stamp = load_cached<BuildStamp>(build_cache, key_);
  if (!stamp ||
      !all_of(stamp->files, [](const auto& file) { return fingerprint(file.first) == file.second; }))
    return std::nullopt;

  log("up to date: nothing has changed since the last build");
  if (!options_.manifest.empty())
    write_manifest(options_.manifest,
                   read_file(folder_.path() / specs_[0]->name / manifest_path, UINT64_MAX));
  return std::move(stamp->result);
}

void LastBuild::remember(Inputs inputs, const RecipeTrial& trial, const BuildResult& result) {
  BuildStamp stamp{std::move(inputs), result};
  stamp.files.insert(trial.probes.inputs.begin(), trial.probes.inputs.end());
  stamp.files.insert(trial.runs.inputs.begin(), trial.runs.inputs.end());
  const auto add_published = [&](const std::string& name) {
    stamp.files.try_emplace(fs::absolute(folder_.path() / name), fingerprint(folder_.path() / name));
  };
  // A reused file still has its earlier name in there, and losing that changes its fingerprint.
  folder_.clear_staging();

  bool is_untouched = true;
  for (const Output& output : trial.outputs) {
    const OutputSpec& spec = *output.spec;
    add_published(spec.is_wheel ? output.wheel_file : spec.name);
    if (spec.is_wheel) continue;
    for (const std::string& file : files_beside(spec.name)) add_published(file);
    std::vector<fs::path> own_files;
    for (const std::string& file : files_of(spec)) own_files.push_back(folder_.path() / file);
    if (!folder_.known_hashes().store(folder_.path() / spec.name, own_files)) is_untouched = false;
  }
  if (is_untouched) store_cached(build_cache, key_, stamp);
}

}  // namespace rocroot
