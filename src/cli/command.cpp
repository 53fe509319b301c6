// The table of commands, the options that they share, and the conversion of what was typed.
#include "cli/command.h"

#include "base/containers.h"
#include "formats/manifest/manifest.h"
#include "model/gpu/target.h"
#include "run/gpu.h"

namespace rocroot {
namespace {

const Options& shared_options() {
  using enum Option::Takes;
  static const Options options{
      {"--targets", "T,...", "GPUs or families, joined by commas; native for this machine's", one_each_time},
      {"--with", "RELEASE", "The release that ROCm comes from: a tarball, folder or recipe, or its parts",
       several},
      {"--set", "NAME=VALUE", "Give one of the recipe's variables another value", one_each_time},
      flag("--offline", "Use only the cache and local files"),
      flag("--stream", "Keep no download, and once it is indexed, fetch only the parts that are needed"),
      flag("--auto-stream", "Stream only where that downloads less, or a download does not fit on the disk"),
      {"--mirror", "URL", "A folder, remote or local, to try first for each source", one_each_time},
      {"--retries", "N", "Tries in a row that may fail without progress (default 4)"},
      {"--stall-timeout", "SECONDS", "Drop a connection that sends nothing for this long (default 30)"},
      {"--manifest", "FILE", "Also write the manifest there; a name ending in .zst compresses it"},
      flag("--strict", "Make warnings errors"),
      {"--host", "ROOT", "Run with the C and C++ runtimes of this unpacked distribution"},
      {"--timeout", "SECONDS", "Stop a compile or a run after this long (default 120)"},
      flag("--update-records", "Write the kernels' figures to their records"),
  };
  return options;
}

// A slip such as `audit release.tar.gz --manifest release.tar.gz` must not cost the user a file.
void refuse_to_overwrite_other_file(const fs::path& manifest) {
  if (manifest.empty() || !fs::is_regular_file(manifest) || fs::is_empty(manifest)) return;
  try {
    read_manifest(manifest, ManifestParts::settings);
  } catch (const Error&) {
    fail_with_hint(
        fmt::format("--manifest would overwrite {}, which is not a manifest", printable(manifest.native())),
        "name another file, or remove this one first");
  }
}

}  // namespace

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      init_command(),    fetch_command(), build_command(),      bundle_command(),
      verify_command(),  audit_command(), probe_command(),      run_command(),
      kernels_command(), diff_command(),  bump_command(),       why_command(),
      explain_command(), cache_command(), completion_command(), manual_command()};
  return all;
}

Option positional(std::string name, std::string help, bool required) {
  return {.name = std::move(name), .help = std::move(help), .required = required};
}

Option flag(std::string name, std::string help) {
  return {std::move(name), "", std::move(help), Option::Takes::nothing};
}

Options with_shared(Options own, const Strings& shared) {
  const Strings about_fetching{"--offline", "--stream",  "--auto-stream",
                               "--mirror",  "--retries", "--stall-timeout"};
  for (const Option& option : shared_options()) {
    const bool comes_with_fetching = contains(shared, "fetching") && contains(about_fetching, option.name);
    if (contains(shared, option.name) || comes_with_fetching) own.push_back(option);
  }
  own.push_back({"--format", "FORMAT", "text (the default), json or markdown"});
  own.push_back(
      {"--jobs", "N", "Threads and compilers to use (default: every core)", Option::Takes::one, "-j"});
  own.push_back(
      {"--verbose", "", "List everything, where a report would sum up", Option::Takes::nothing, "-v"});
  own.push_back(flag("--annotations", "Also print findings as GitHub annotations, on stderr"));
  return own;
}

std::string Arguments::one(const std::string& name, const std::string& otherwise) const {
  if (!has(name)) return otherwise;
  // An unset shell variable must not turn into a default.
  if (values.at(name).back().empty()) fail("{} is empty", name);
  return values.at(name).back();
}

uint64_t Arguments::number(const std::string& name, uint64_t otherwise, uint64_t least, uint64_t most) const {
  const auto value = parse_number(one(name, std::to_string(otherwise)));
  if (!value || *value < least || *value > most)
    fail("{} takes a whole number from {} to {}, not '{}'", name, least, most, printable(one(name)));
  return *value;
}

std::vector<fs::path> Arguments::paths(const std::string& name) const {
  std::vector<fs::path> found;
  for (const std::string& path : all(name)) {
    if (!fs::exists(path)) fail("{}: {} does not exist", name, printable(path));
    found.emplace_back(path);
  }
  return found;
}

Targets Arguments::targets() const {
  Targets targets = with_context("--targets", [&] {
    return all("--targets") == Strings{"native"} ? native_targets() : parse_targets(all("--targets"));
  });
  if (has("--targets") && targets.empty()) fail("--targets lists no target");
  return targets;
}

RunOptions Arguments::run_options() const {
  constexpr uint64_t a_day = uint64_t{24} * 3600;
  RunOptions options{.manifest = one("--manifest"),
                     .host = one("--host"),
                     .strict = has("--strict"),
                     .update_records = has("--update-records")};
  for (const std::string& setting : all("--set")) {
    if (!rocroot::has(setting, "=")) fail("--set takes NAME=VALUE, not '{}'", printable(setting));
    options.set[std::string(before(setting, "="))] = after(setting, "=");
  }
  refuse_to_overwrite_other_file(options.manifest);
  FetchOptions& fetch = options.fetch;
  fetch.offline = has("--offline");
  if (has("--auto-stream")) fetch.streaming = Streaming::where_it_saves;
  if (has("--stream")) fetch.streaming = Streaming::always;
  fetch.mirrors = all("--mirror");
  fetch.retries = number("--retries", fetch.retries, 0, 100);
  fetch.stall_timeout =
      std::chrono::seconds(number("--stall-timeout", fetch.stall_timeout.count(), 1, a_day));
  options.timeout = std::chrono::seconds(number("--timeout", options.timeout.count(), 1, a_day));
  return options;
}

}  // namespace rocroot
