#include "commands/init.h"

#include <fcntl.h>

#include "base/containers.h"
#include "formats/recipe/requirements.h"
#include "source/release.h"

namespace rocroot {
namespace {

// The version in a name such as therock-dist-linux-gfx120X-all-7.10.0a20251103.tar.gz or
// rocm_sdk_core-10.0.0-py3-none-linux_x86_64.whl. A package's name also has a revision, so it gives none.
std::string version_in(const std::string& file_name) {
  const std::string_view stem = before(file_name, ".tar");
  const std::vector<std::string_view> parts = split(stem, '-');
  const bool is_wheel = file_name.ends_with(".whl");
  if (parts.size() < 2 || (!is_wheel && stem == file_name)) return "";
  const std::string_view version = is_wheel ? parts[1] : parts.back();
  const bool is_version =
      !version.empty() && is_digit(version[0]) && has(version, ".") && shell_quote(version) == version;
  return is_version ? std::string(version) : "";
}

// Empty unless all the sources have one and the same.
std::string common_version(const std::vector<ManifestSource>& pins) {
  const std::string version = version_in(pins[0].file);
  const bool is_common =
      all_of(pins, [&](const ManifestSource& pin) { return version_in(pin.file) == version; });
  return is_common ? version : "";
}

// A relative path is from the current folder when typed, and from the recipe's when written.
std::string location_to_write(const std::string& typed, const fs::path& recipe_folder) {
  const fs::path local(url_or_path(typed));
  if (is_http(typed) || !local.is_relative()) return typed;
  return path_from_folder(local, recipe_folder);
}

std::string url_value(const std::string& location, const std::string& version) {
  std::string text = replace_all(location, "${{", "$${{");
  const size_t at = version.empty() ? std::string::npos : text.rfind(version);
  if (at != std::string::npos) text.replace(at, version.size(), "${{ version }}");
  return std::string(trim(to_json(text)));
}

std::string starter_recipe(const Strings& locations, const std::vector<ManifestSource>& pins,
                           const Targets& targets) {
  std::string version = common_version(pins);
  // A URL may spell a version's '+' as %2B.
  if (!all_of(locations, [&](const std::string& location) { return has(location, version); }))
    version.clear();
  std::string text = "rocroot: 1\n";
  if (!version.empty())
    text += fmt::format("vars:\n  version: {}   # `rocroot bump --to VERSION` changes this and the hash\n",
                        version);
  text += "source:\n";
  for (size_t i = 0; i < pins.size(); ++i) {
    const std::string url = url_value(locations[i], version);
    if (pins.size() == 1) {
      text += fmt::format("  url: {}\n  sha256: {}\n", url, pins[i].sha256);
    } else {
      text += fmt::format("  - url: {}\n    sha256: {}\n", url, pins[i].sha256);
    }
  }
  text += targets.empty() ? "# targets: [gfx942, gfx1100]\n"
                          : fmt::format("targets: [{}]\n", join_targets(targets));
  return text + fmt::format(R"(
# steps:
#   - shim-clang: [22]          # for a consumer that hard-codes lib/clang/22
# require:
#   profiles: [cmake-hip]       # or any of {}
#   libraries: [libamdhip64.so]
#   builtins: [__builtin_amdgcn_ds_bpermute]
#   runs: [libraries]           # start each library on a phantom of each target
)",
                            join(built_in_profiles()));
}

}  // namespace

PinResult run_init(const Strings& locations_typed, const fs::path& recipe, const RunOptions& options) {
  if (status_of(recipe))
    fail("{} already exists, and init never overwrites; name another file with -o",
         printable(recipe.native()));
  FetchOptions fetch = options.fetch;
  Strings typed;
  for (const std::string& each : locations_typed) typed.push_back(without_login(each, fetch));
  std::vector<Source> sources;
  for (const std::string& each : typed) sources.push_back({url_or_path(each)});
  std::vector<SourceTree> trees(sources.size());
  std::vector<ManifestSource> pins(sources.size());
  for_each_source(sources, [&](size_t i) {
    trees[i] = read_source(sources[i], {fetch});
    pins[i] = {sources[i].file_name(), trees[i].sha256};
  });

  PinResult result;
  Strings next_steps{"next: rocroot build " + shell_quote(recipe.native())};
  try {
    std::vector<PlacedSource> placed;
    for (size_t i = 0; i < sources.size(); ++i)
      placed.push_back({place_source(trees[i].tree, pins[i].file, trees[i].container), pins[i]});
    result.toolchain = describe_release(std::move(placed)).manifest.toolchain;
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::machine) throw;
    // The pins are right, and the recipe is the place to say how the sources fit together.
    next_steps = {"next: edit it, since it cannot be built as it is"};
    for (const std::string_view line : split(error.what(), '\n')) next_steps.emplace_back(trim(line));
  }

  const fs::path folder = fs::absolute(recipe).parent_path();
  make_folders(folder);
  Strings locations;
  for (const std::string& each : typed) locations.push_back(location_to_write(each, folder));
  File file(recipe, O_WRONLY | O_CREAT | O_EXCL, 0666);
  file.write_at(0, starter_recipe(locations, pins, result.toolchain.release_targets));
  file.close();

  const std::string pinned =
      pins.size() == 1 ? "to sha256 " + pins[0].sha256 : "to " + counted(pins.size(), "source");
  result.notes = {fmt::format("wrote {}, pinned on first use {}", recipe.native(), pinned)};
  append(result.notes, next_steps);
  return result;
}

}  // namespace rocroot
