#include "commands/bundle.h"

#include "base/containers.h"
#include "base/listing.h"
#include "commands/build.h"
#include "commands/stages/input.h"
#include "formats/recipe/waivers.h"
#include "formats/wheel/metadata.h"

namespace rocroot {
namespace {

// A recipe gives its release as it prepares it. What it requires of that, and its outputs, are not the
// bundle's.
Recipe recipe_for_release(const BundleRequest& request, const RunOptions& options) {
  for (const fs::path& path : request.with) {
    Input input(path, options);
    if (!input.recipe()) continue;
    if (request.with.size() > 1)
      fail("--with: {} is a recipe, which must name the whole release", printable(path.native()));
    Recipe recipe = *input.recipe();
    recipe.require = {.host_libraries = recipe.require.host_libraries};
    // Those that this output does not meet would be called stale.
    recipe.waivers.clear();
    return recipe;
  }
  Recipe recipe{.written = {.source = std::make_shared<YamlSource>()}};
  for (const fs::path& path : request.with)
    recipe.sources.push_back({.pinned = {path}, .needs_no_pin = true});
  return recipe;
}

OutputSpec output_of(const BundleRequest& request, const std::string& name) {
  OutputSpec output{
      .name = name, .add = {{request.app}}, .targets = request.targets, .has_own_targets = true};
  output.is_wheel = is_wheel_file(request.app) && !fs::is_directory(request.app);
  for (const std::string& library : request.closure) output.closure.push_back({{Glob(library).str()}});
  output.require.host_libraries = request.exclude;
  if (!request.with.empty()) output.require.runs.push_back({.targets = request.targets, .is_optional = true});
  output.gemm = request.gemm;
  output.strip_debug = request.strip_debug;
  output.sbom = true;
  return output;
}

// The request stands in for the text of a recipe, by which a build knows whether it has been done before.
Variables variables_of(const BundleRequest& request) {
  Strings with;
  for (const fs::path& path : request.with) with.push_back(fs::absolute(path));
  const Strings choices{join(request.closure), join(request.exclude, "/"),
                        request.strip_debug ? "strip-debug" : "", join(request.gemm.types),
                        join(request.gemm.layouts)};
  return {{"bundle", fs::absolute(request.app)},
          {"bundle --with", join(with, "\n")},
          {"bundle --targets", join_targets(request.targets)},
          {"bundle --waivers", request.waivers.empty() ? "" : fs::absolute(request.waivers)},
          {"bundle choices", join(choices, "\n")}};
}

}  // namespace

BuildResult run_bundle(const BundleRequest& request, const RunOptions& options) {
  if (!fs::exists(request.app)) fail("{} does not exist", printable(request.app.native()));
  if (!request.closure.empty() && request.with.empty())
    fail("--closure needs --with, the release to take it from");
  Recipe recipe = recipe_for_release(request, options);
  recipe.targets = request.targets;
  recipe.variables.merge(variables_of(request));
  recipe.inputs[fs::absolute(request.app)] = fingerprint(request.app);
  if (!request.waivers.empty()) {
    recipe.inputs[fs::absolute(request.waivers)] = fingerprint(request.waivers);
    recipe.waivers = read_waivers(request.waivers);
  }

  // A wheel is a file in the folder. Any other output is the folder, and so lies in the one above.
  fs::path folder = request.folder.lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  if (folder.filename() == "." || folder.filename() == ".." || fs::is_symlink(folder))
    folder = fs::weakly_canonical(fs::absolute(folder));
  recipe.outputs = {output_of(request, folder.filename())};
  if (recipe.outputs[0].is_wheel) return build_recipe(recipe, request.folder, {}, options);
  return build_recipe(recipe, folder.has_parent_path() ? folder.parent_path() : ".", {}, options);
}

}  // namespace rocroot
