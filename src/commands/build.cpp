#include "commands/build.h"

#include "base/listing.h"
#include "base/log.h"
#include "commands/stages/build_stamp.h"
#include "commands/stages/drafts.h"
#include "commands/stages/own_inputs.h"
#include "formats/manifest/manifest.h"
#include "probe/records.h"

namespace rocroot {
namespace {

using Specs = std::vector<const OutputSpec*>;

void add_fingerprint(Inputs& files, const fs::path& path) {
  files.try_emplace(fs::absolute(path), fingerprint(path));
}

Inputs inputs_of(const Recipe& recipe) {
  Inputs inputs = recipe.inputs;
  for (const Source& source : recipe.pins()) {
    if (!source.is_remote()) add_fingerprint(inputs, source.location);
  }
  return inputs;
}

void copy_manifest(const fs::path& output, const RunOptions& options) {
  if (!options.manifest.empty())
    write_manifest(options.manifest, read_file(output / manifest_path, UINT64_MAX));
}

std::optional<BuildResult> reuse_last_build(const Strings& key, const OutputFolder& folder,
                                            const Specs& specs, const RunOptions& options) {
  const bool needs_mending =
      any_of(specs, [&](const OutputSpec* spec) { return folder.is_half_published(spec->name); });
  if (needs_mending || options.update_records) return std::nullopt;
  std::optional<BuildResult> result = up_to_date_result(key);
  if (!result) return std::nullopt;
  log("up to date: nothing has changed since the last build");
  copy_manifest(folder.path() / specs[0]->name, options);
  return result;
}

// Adds the outputs' fingerprints to `files`. False if an output has been touched since it was published.
bool remember_outputs(OutputFolder& folder, const Specs& specs, Inputs& files) {
  bool is_untouched = true;
  for (const OutputSpec* spec : specs) {
    const fs::path output = folder.path() / spec->name;
    add_fingerprint(files, output);
    for (const std::string& file : files_beside(spec->name)) add_fingerprint(files, folder.path() / file);
    std::vector<fs::path> own_files;
    for (const std::string& file : files_of(*spec)) own_files.push_back(folder.path() / file);
    if (!folder.known_hashes().store(output, own_files)) is_untouched = false;
  }
  return is_untouched;
}

// Several recipes may share a folder, so these are not this build's to remove.
Strings notes_on_other_archives(const OutputFolder& folder, const Specs& specs) {
  Strings built;
  for (const OutputSpec* spec : specs) built.push_back(spec->name);
  const Strings others = folder.files_of_other_outputs(built);
  if (others.empty()) return {};
  return {
      fmt::format("{} also holds {}, which this build did not make", folder.path().native(), join(others))};
}

}  // namespace

BuildResult run_build(const fs::path& recipe_path, const fs::path& folder_path, const Strings& output_names,
                      const RunOptions& options) {
  const Recipe recipe = open_recipe(recipe_path, options.set);
  const Specs specs = chosen_outputs(recipe, output_names);
  const Strings stamp_key = build_stamp_key(recipe, folder_path, specs, options);
  Inputs files = inputs_of(recipe);
  refuse_to_spoil_inputs(recipe, files, folder_path, specs);

  OutputFolder folder(folder_path);
  if (auto result = reuse_last_build(stamp_key, folder, specs, options)) return *result;
  for (const OutputSpec* spec : specs) {
    folder.known_hashes().load(folder_path / spec->name);
    folder.check_way_is_clear(spec->name, files_of(*spec));
  }

  Staging staging(folder.work_folder() / "files");
  const Prepared prepared = prepare(recipe, staging, options.fetch, specs);
  const fs::path views = folder.work_folder() / "views";
  make_folders(views);
  const RecipeTrial trial = try_recipe(recipe, prepared, specs, staging, views, options);
  fs::remove_all(views);
  files.insert(prepared.inputs.begin(), prepared.inputs.end());
  for (const Output& output : trial.outputs) files.insert(output.inputs.begin(), output.inputs.end());
  refuse_to_spoil_inputs(recipe, files, folder_path, specs);

  BuildResult result{.verdict = judge(trial.examinations, trial.policy),
                     .release = trial.release,
                     .probes = trial.probes.tables,
                     .runs = trial.runs.table,
                     .edits = reported_edits(trial.whole, trial.outputs)};
  if (result.verdict.result != Result::pass) {
    if (!options.manifest.empty()) write_manifest(options.manifest, manifest_json(trial.outputs[0].manifest));
    result.notes.emplace_back("nothing was published, and earlier outputs are as they were");
    return result;
  }

  const WrittenDrafts written = write_drafts(trial, staging, folder);
  result.outputs = written.summaries;
  copy_manifest(folder.draft(specs[0]->name), options);
  const Strings notes = folder.publish(written.drafts);

  write_records(trial.probes.records);
  files.insert(trial.probes.inputs.begin(), trial.probes.inputs.end());
  files.insert(trial.runs.inputs.begin(), trial.runs.inputs.end());
  // This unlinks the earlier names of reused files, which changes their fingerprints, so it comes first.
  folder.clear_staging();
  if (remember_outputs(folder, specs, files)) store_build_stamp(stamp_key, {files, result});

  append(result.notes, notes);
  append(result.notes, notes_on_other_archives(folder, specs));
  return result;
}

}  // namespace rocroot
