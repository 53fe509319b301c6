#include "probe/project/old_rocm.h"

#include "base/containers.h"

namespace rocroot {
namespace {

// With no "..", and no slash at its end.
fs::path normal_path(const fs::path& directory, const std::string& path) {
  return (directory / path / "").lexically_normal().parent_path();
}

bool holds_any(const fs::path& folder, const Strings& paths) {
  std::error_code unreadable;
  return any_of(paths, [&](const std::string& path) { return fs::exists(folder / path, unreadable); });
}

bool is_installation(const fs::path& folder) {
  if (is_rocm_package_prefix(folder) || holds_any(folder, compiling_list("installation-marks"))) return true;
  const bool is_in_opt = folder.parent_path() == "/opt";
  if (is_in_opt && any_wildcard_match(compiling_list("installation-paths"), folder.native())) return true;
  // A folder of that name which does exist is more likely the project's own.
  return !holds_any(folder, {"."}) &&
         any_wildcard_match(compiling_list("installation-names"), folder.filename().native());
}

// ROOT, of ROOT/bin/hipcc, ROOT/llvm/bin/clang++ or ROOT/lib/llvm/bin/clang++.
std::optional<fs::path> root_of_compiler(const CommandLine& line) {
  if (!has(line.program, "/")) return std::nullopt;
  const fs::path folder = normal_path(line.directory, line.program).parent_path();
  if (folder.filename() != "bin") return std::nullopt;
  fs::path root = folder.parent_path();
  const bool is_in_llvm_folder = root.filename() == "llvm";
  if (is_in_llvm_folder) root = root.parent_path();
  if (is_in_llvm_folder && root.filename() == "lib") root = root.parent_path();

  const bool was_hip_compiler =
      is_in_llvm_folder && line.language == Language::hip && !holds_any(root, {"."});
  if (line.program_is_in("rocm-compilers") || was_hip_compiler || is_installation(root)) return root;
  return std::nullopt;
}

// As far as the path exists.
fs::path with_links_followed(const fs::path& path) {
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(path, unreadable);
  return unreadable ? path : real;
}

// The path, from an include folder, of something in it that may be ROCm's or lead there. Bazel fills a folder
// under _virtual_includes with links to the headers of one library, and XLA's rules also make a folder
// `rocm`.
fs::path sample_in(const fs::path& folder) {
  if (!has(folder.native(), "/_virtual_includes/")) return "rocm/include/hip";
  std::error_code unreadable;
  for (const auto& entry : fs::recursive_directory_iterator(folder, unreadable)) {
    if (entry.is_symlink()) return entry.path().lexically_relative(folder);
  }
  return "";
}

// "rocm/include/hip/a.h" for the release's "include/hip/a.h" gives a folder in which `rocm` is its root.
std::string folder_that_shows(fs::path shown, fs::path in_tree) {
  while (!shown.empty() && shown.filename() == in_tree.filename()) {
    shown = shown.parent_path();
    in_tree = in_tree.parent_path();
  }
  return shown.empty() ? in_release(in_tree.native()) : ReleaseAlias{shown, in_tree}.marked_path();
}

}  // namespace

OldRocm::OldRocm(const std::vector<CommandLine>& lines) {
  for (const CommandLine& line : lines) {
    if (const auto root = root_of_compiler(line)) add_root(*root, line);
    for (const Flag& flag : line.flags) {
      if (flag.takes_path()) examine(normal_path(line.directory, flag.value), line);
      if (flag.is_listed_in("names-rocm"))
        add_root(normal_path(line.directory, std::string(after(flag.name, "="))), line);
    }
  }
}

void OldRocm::examine(const fs::path& path, const CommandLine& line) {
  const auto [stand_in, is_new] = stand_ins_.try_emplace(path);
  if (!is_new) return;
  add_root_above(path, line);
  add_root_above(with_links_followed(path), line);

  const fs::path sample = sample_in(path);
  if (sample.empty() || !holds_any(path, {sample})) return;
  const fs::path target = with_links_followed(path / sample);
  add_root_above(target, line);
  if (const auto place = place_in_release(target)) stand_in->second = folder_that_shows(sample, *place);
}

// The path from the release's root, if it is ROCm's.
std::optional<std::string> OldRocm::place_in_release(const std::string& path) const {
  for (const std::string& root : places_.installations) {
    if (auto rest = path_below(path, root)) return rest;
  }
  for (const std::string& prefix : places_.shared_prefixes) {
    const auto name = path_below(path, prefix + "/include");
    if (name && is_rocm_header_name(*name)) return "include/" + *name;
  }
  return std::nullopt;
}

void OldRocm::add_root(const fs::path& root, const CommandLine& line) {
  if (contains(places_.installations, root.native()) || contains(places_.shared_prefixes, root.native()))
    return;
  const bool is_shared = contains(compiling_list("host-include-folders"), (root / "include").native()) ||
                         holds_any(root, compiling_list("shared-prefix-marks")) ||
                         path_below(line.file, root).has_value();
  Strings& roots = is_shared ? places_.shared_prefixes : places_.installations;
  roots.push_back(root);
  // The deepest comes first: /opt/rocm/core-10.0 before /opt/rocm.
  std::sort(roots.rbegin(), roots.rend());
}

void OldRocm::add_root_above(const fs::path& path, const CommandLine& line) {
  for (fs::path folder = path; folder.has_relative_path(); folder = folder.parent_path()) {
    const bool is_new = examined_.insert(folder).second;
    if (!is_new) return;
    if (is_installation(folder)) {
      add_root(folder, line);
      return;
    }
  }
}

bool OldRocm::owns_compiler(const CommandLine& line) const {
  if (line.program_is_in("rocm-compilers")) return true;
  const auto root = root_of_compiler(line);
  return root && contains(places_.installations, root->native());
}

std::vector<Flag> OldRocm::redirect(const Flag& flag, const CommandLine& line) const {
  const fs::path path = normal_path(line.directory, flag.value);
  if (const auto place = place_in_release(path)) return {{flag.name, in_release(*place)}};
  // These folders are still needed for their other headers, and must come after the release's.
  if (const std::string& stand_in = stand_ins_.at(path); !stand_in.empty())
    return {{flag.name, stand_in}, flag};
  if (path.filename() != "include" || !contains(places_.shared_prefixes, path.parent_path().native())) {
    const auto place = place_in_release(with_links_followed(path));
    return {place ? Flag{flag.name, in_release(*place)} : flag};
  }
  // Compilers ignore an -I for /usr/include, and search it as a system folder.
  if (contains(compiling_list("host-include-folders"), path.native()))
    return {{"-isystem", in_release("include")}, flag};
  // For HIP, clang searches the release's headers as a system folder, which is after every -I.
  const std::string kind = line.language == Language::hip ? "-isystem" : flag.name;
  return {{kind, in_release("include")}, {kind, flag.value}};
}

}  // namespace rocroot
