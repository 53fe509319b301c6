// Tries a recipe on another release, compares that with the release it pins, and may save the new pin.
#include "commands/bump.h"

#include "analysis/diff/judge_changes.h"
#include "base/containers.h"
#include "base/log.h"
#include "commands/stages/compare.h"
#include "commands/stages/input.h"
#include "commands/stages/interface.h"
#include "commands/stages/kernel_changes.h"
#include "commands/stages/project_code.h"
#include "commands/stages/project_links.h"
#include "commands/stages/project_upgrade.h"
#include "commands/stages/trial.h"
#include "formats/recipe/repin.h"
#include "probe/records.h"
#include "source/fetch/latest.h"
#include "source/release.h"

namespace rocroot {
namespace {

// The release that the recipe pins, unless --against names one that needs nothing from it.
Manifest old_release(const BumpRequest& request, const Recipe& recipe, const Tree& fresh, Staging& staging,
                     const RunOptions& options) {
  if (request.against.empty()) return prepare(recipe, staging, options.fetch).whole;
  Manifest given = with_files_beside(Input(request.against, options, SdkWheels::are_the_release).manifest(),
                                     request.against);
  if (has_interface_for(given.tree, fresh)) return given;
  const Manifest pinned = prepare(recipe, staging, options.fetch).whole;
  return pinned.source.sha256 == given.source.sha256 ? pinned : given;
}

// Runs a job that needs the old release, which may be gone by now.
auto needing_old_release(const auto& job) {
  try {
    return job();
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::machine) throw;
    throw Error("the old release: " + error.message(), error.cause(), error.where(),
                fmt::format("--against takes the old release from elsewhere: {}", how_to_keep_headers));
  }
}

std::string recipe_note(const BumpRequest& request, const BumpResult& result) {
  const std::string name = request.recipe.native();
  if (result.bump.written) return name + " now pins the new release";
  if (result.verdict.result == Result::pass) return name + " is unchanged; --write saves the bump";
  return name + " is unchanged";
}

// The first source whose URL holds the version, with a placeholder for it, and the version that is pinned.
struct VersionedSource {
  Source pattern;
  std::string version;
};

VersionedSource versioned_source(const Recipe& recipe, const RunOptions& options) {
  const std::vector<Source> patterns = Repin(recipe, options.set, version_placeholder, {}).sources();
  const std::vector<Source> pinned = recipe.pins();
  for (size_t i = 0; i < patterns.size(); ++i) {
    if (!has(patterns[i].location, version_placeholder)) continue;
    for (const auto& [name, value] : recipe.variables) {
      if (replace_all(patterns[i].location, version_placeholder, value) == pinned[i].location)
        return {patterns[i], value};
    }
  }
  fail("--to latest needs a URL that holds the recipe's version as it is written");
}

std::vector<Source> with_given_hashes(std::vector<Source> sources, const Strings& hashes) {
  if (!hashes.empty() && hashes.size() != sources.size())
    fail("the recipe has {}, so give --sha256 once for each, in their order",
         counted(sources.size(), "source"));
  for (size_t i = 0; i < hashes.size(); ++i) sources[i].sha256 = canonical_sha256(hashes[i]);
  return sources;
}

bool are_same_pins(const std::vector<Source>& ones, const std::vector<Source>& others) {
  const auto is_same = [](const Source& a, const Source& b) {
    return a.location == b.location && a.sha256 == b.sha256;
  };
  return std::equal(ones.begin(), ones.end(), others.begin(), others.end(), is_same);
}

BumpResult try_bump(const BumpRequest& request, const Recipe& old, const RunOptions& options) {
  const Repin repin(old, options.set, request.version, request.urls);
  std::vector<Source> sources = with_given_hashes(repin.sources(), request.hashes);
  const bool is_vouched_for = all_of(sources, [](const Source& source) { return !source.sha256.empty(); });
  const WorkFolder work;
  for_each_source(sources, [&](size_t i) {
    if (sources[i].sha256.empty()) sources[i].sha256 = read_source(sources[i], {options.fetch}).sha256;
  });

  // What is run is the very text that --write would save.
  const std::string text = repin.text_with(sources);
  Recipe bumped = parse_recipe(request.recipe, text, repin.overrides());
  check_recipe_steps(bumped);
  if (!are_same_pins(bumped.pins(), sources)) {
    fail("{} cannot be edited in place: its URL and hash would not come out as the new release's",
         printable(request.recipe.native()));
  }
  Staging staging(work.path() / "files");
  const Prepared prepared = prepare(bumped, staging, options.fetch);
  Staging old_staging(work.path() / "old-files");
  const Manifest before = needing_old_release(
      [&] { return old_release(request, old, prepared.whole.tree, old_staging, options); });
  RecipeTrial trial = try_recipe(bumped, prepared, chosen_outputs(bumped), staging, work.path(), options);
  DiffScope scope = scope_of(&old, before, trial.whole);
  scope.compiles_sources = true;
  Diff diff = compare_releases(before, trial.whole, scope);
  keep_new_project_errors(trial, old, diff.changes, options);
  for (const ProjectRule& rule : projects_of(bumped))
    append(diff.results.findings,
           find_link_errors(rule, scope.users.sources, before.tree, trial.whole.tree, options));
  trial.examinations.push_back({diff.results});
  std::optional<KernelChanges> kernels;
  if (request.kernels) kernels = compare_compiled_kernels(old, before.tree, trial, options);
  BumpResult report{
      .verdict = judge_changes(diff.changes, scope, Failing::recipe_breaks, trial.examinations, trial.policy),
      .release = trial.release,
      .probes = trial.probes.tables,
      .runs = trial.runs.table,
      .changes = std::move(diff.changes),
      .kernels = std::move(kernels),
      .not_compared = std::move(diff.not_compared),
      .edits = reported_edits(trial.whole, trial.outputs)};

  if (!options.manifest.empty()) write_manifest(options.manifest, manifest_json(trial.whole));
  const bool writes = request.write && report.verdict.result == Result::pass;
  if (writes) {
    if (read_file(request.recipe, largest_yaml) != old.written.source->text)
      fail("{} was edited while the bump ran, so it is left as it is", printable(request.recipe.native()));
    replace_file(request.recipe, text);
    write_records(trial.probes.records);
  }
  // Findings point at lines of the file as it is on the disk, which may lack a line for the new pin.
  if (!writes) repin.restore_lines(report.verdict.findings);
  report.bump = {before.source, trial.whole.source, is_vouched_for ? PinTrust::checked : PinTrust::first_use,
                 writes};
  if (!is_vouched_for)
    report.notes.emplace_back(
        "only this download vouches for the new pin; --sha256 checks one from elsewhere");
  report.notes.push_back(recipe_note(request, report));
  return report;
}

}  // namespace

CommandResult run_bump(const BumpRequest& request, const RunOptions& options) {
  if (request.version.empty() == request.urls.empty()) fail("give either --to VERSION or --url URL");
  const Recipe old = open_recipe(request.recipe, options.set);
  if (old.sources.empty()) fail("this recipe has no source, so there is nothing to bump");
  if (request.kernels) check_has_kernels_to_compile(old);
  if (request.version != "latest") return try_bump(request, old, options);

  const auto [pattern, pinned] = versioned_source(old, options);
  BumpRequest to_latest = request;
  const Latest latest = latest_version(pattern, pinned, options.fetch);
  to_latest.version = latest.version;
  if (latest.version == pinned) {
    const std::string_view what = latest.doubts.empty()
                                      ? "already pins the latest release"
                                      : "pins the last release that is listed under its name";
    PinResult result{.notes = {fmt::format("{} {}, {}", request.recipe.native(), what, pinned)}};
    append(result.notes, latest.doubts);
    return result;
  }
  BumpResult report = try_bump(to_latest, old, options);
  report.notes.insert(report.notes.begin(), latest.doubts.begin(), latest.doubts.end());
  report.notes.insert(report.notes.begin(), "the latest release is " + to_latest.version);
  return report;
}

}  // namespace rocroot
