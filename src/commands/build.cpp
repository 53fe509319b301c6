#include "commands/build.h"

#include "commands/stages/last_build.h"
#include "commands/stages/own_inputs.h"
#include "formats/manifest/manifest.h"
#include "probe/records.h"

namespace rocroot {
namespace {

BuildResult judged(const RecipeTrial& trial) {
  return {.verdict = judge(trial.examinations, trial.policy),
          .release = trial.release,
          .probes = trial.probes.tables,
          .runs = trial.runs.table,
          .edits = reported_edits(trial.whole, trial.outputs)};
}

// The files that the steps and `add` read, which the recipe's text alone does not tell.
Inputs files_read_for(const Prepared& prepared, const Outputs& outputs) {
  Inputs files = prepared.inputs;
  for (const Output& output : outputs) files.insert(output.inputs.begin(), output.inputs.end());
  return files;
}

}  // namespace

BuildResult build_recipe(const Recipe& recipe, const fs::path& folder_path, const Strings& output_names,
                         const RunOptions& options) {
  const OutputSpecs specs = chosen_outputs(recipe, output_names);
  Inputs inputs = inputs_of(recipe);
  refuse_to_spoil_inputs(recipe, inputs, folder_path, specs);
  OutputFolder folder(folder_path);
  LastBuild last_build(recipe, folder, specs, options);
  if (std::optional<BuildResult> unchanged = last_build.result_if_unchanged()) return *unchanged;
  check_way_is_clear(folder, specs);

  Staging staging(folder.work_folder() / "files");
  const Prepared prepared = prepare(recipe, staging, options.fetch, specs);
  const fs::path views = folder.work_folder() / "views";
  make_folders(views);
  const RecipeTrial trial = try_recipe(recipe, prepared, specs, staging, views, options);
  fs::remove_all(views);
  inputs.merge(files_read_for(prepared, trial.outputs));
  refuse_to_spoil_inputs(inputs, folder_path, trial.outputs);

  BuildResult result = judged(trial);
  if (!options.manifest.empty()) write_manifest(options.manifest, manifest_json(trial.outputs[0].manifest));
  if (result.verdict.result != Result::pass) {
    result.notes.emplace_back("nothing was published, and earlier outputs are as they were");
    return result;
  }

  const Published published = publish_outputs(trial, std::move(staging), folder);
  write_records(trial.probes.records);
  result.outputs = published.outputs;
  last_build.remember(inputs, trial, result);
  result.notes = published.notes;
  return result;
}

BuildResult run_build(const fs::path& recipe, const fs::path& folder, const Strings& output_names,
                      const RunOptions& options) {
  return build_recipe(open_recipe(recipe, options.set), folder, output_names, options);
}

}  // namespace rocroot
