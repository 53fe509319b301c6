#include "commands/run.h"

#include "base/containers.h"
#include "commands/stages/input.h"
#include "commands/stages/running.h"

namespace rocroot {
namespace {

// The folder in which the tree's files lie under their own paths, if there is one.
std::optional<fs::path> folder_that_holds(const Tree& tree) {
  std::optional<std::string> folder;
  for (const auto& [path, entry] : tree) {
    if (!entry.is_file() || entry.content->size == 0) continue;
    const auto* place = std::get_if<InFolder>(&entry.content->place);
    if (!place || !place->path.ends_with(path.str())) return std::nullopt;
    const std::string root = place->path.substr(0, place->path.size() - path.str().size());
    if (folder.value_or(root) != root) return std::nullopt;
    folder = root;
  }
  return folder ? std::optional(fs::canonical(*folder + ".")) : std::nullopt;
}

// A folder is run where it is, and anything else is unpacked.
Installed install_input(Input& input, const Targets& targets) {
  const Tree& tree = input.manifest().tree;
  if (any_of(tree,
             [](const auto& each) { return each.second.is_file() && !each.second.content->has_bytes(); }))
    fail("a manifest has no files to run; give the tarball, folder or recipe");
  if (const auto folder = folder_that_holds(tree)) return {tree, *folder};
  return install_for_runs(tree, targets, input.work_folder() / "installed");
}

}  // namespace

RunResult run_on_phantom_gpus(const RunRequest& request, const RunOptions& options) {
  Input input(request.input, options);
  const Manifest& manifest = input.manifest();
  const Targets& targets = request.targets.empty() ? manifest.targets : request.targets;
  if (targets.empty()) fail("say which GPUs to run on, as in --targets gfx1100");

  const Strings& host_libraries = manifest.require.host_libraries;
  Scene scene{.host = find_host_system(options.host, host_libraries),
              .host_libraries = host_libraries,
              .timeout = options.timeout};
  scene.input = install_input(input, targets);
  scene.scratch = fs::canonical(input.work_folder());
  std::optional<Input> release;
  if (!request.releases.empty())
    scene.rocm = install_input(release.emplace(request.releases, options), targets);

  const RunResults results =
      make_runs(scene, {{.command = request.command, .targets = targets}}, environment_without_rocm());
  if (results.table.cells.empty()) {
    fail_with_hint(
        fmt::format("{} {} no ROCm library whose first calls are known", printable(request.input.native()),
                    release ? "uses" : "holds"),
        release ? "give a command after --" : "give a command after --, and ROCm as --with RELEASE");
  }
  const Policy policy{.unjudged_waivers = manifest.waivers,
                      .why_unjudged = "a sysroot's waivers are judged by its build"};
  return {judge({{results.checks}}, policy),
          {(release ? release->manifest() : manifest).toolchain, targets},
          results.table};
}

}  // namespace rocroot
