#include "run/scene.h"

#include <unistd.h>

#include "base/containers.h"
#include "model/facts/rocm_libraries.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

void prepend_to_variable(Strings& environment, const std::string& name, Strings folders) {
  if (folders.empty()) return;
  const auto is_it = [&](const std::string& variable) { return before(variable, "=") == name; };
  if (const std::string* old = first_where(environment, is_it)) append(folders, words(after(*old, "="), ":"));
  std::erase_if(environment, is_it);
  environment.push_back(name + "=" + join(folders, ":"));
}

// Not the folders of the compiler and of bundled system libraries, which would displace the machine's.
Strings library_folders(const Installed& installed) {
  Strings folders;
  for (const auto& [path, entry] : installed.tree.notable()) {
    const bool is_at_top = path.parent().is_root() || path.parent().str() == "lib";
    if (library_of(path, entry) && (is_at_top || is_rocm_library(path, entry)) &&
        !has(path.str(), "rocm_sysdeps/"))
      add_once(folders, (installed.folder / path.str()).parent_path().native());
  }
  return folders;
}

bool is_python_folder(const Tree& tree) {
  return any_of(tree.children({}), [](const TreePath& path) { return path.str().ends_with(".dist-info"); });
}

// A word such as ./tool means the user's own file. Any other is looked for in the input first.
fs::path find_command(const Scene& scene, const std::string& word, const fs::path& working_folder) {
  fs::path as_typed = (working_folder / word).lexically_normal();
  if ((word.starts_with('.') || word.starts_with('/')) && fs::exists(as_typed)) return as_typed;
  for (const Installed* installed : scene.installed()) {
    if (const auto path = program_in_tree(installed->tree, word)) return installed->folder / path->str();
  }
  return has(word, "/") ? as_typed : fs::path(find_program(word).value_or(""));
}

}  // namespace

std::string shown_path(const Scene& scene, const std::string& path) {
  for (const Installed* installed : scene.installed()) {
    if (const auto inside = installed->path_in_tree(path)) return shown(*inside);
  }
  return printable(path);
}

std::optional<TreePath> program_in_tree(const Tree& tree, const std::string& word) {
  const auto is_program = [](const Resolution& real) {
    return real.is_file() && (real.entry->mode & 0111) != 0;
  };
  for (const std::string& path : {word, "bin/" + word}) {
    if (is_program(resolve(tree, {}, path))) return resolve(tree, {}, path, LastLink::keep).path;
  }
  for (const auto& [path, entry] : tree) {
    if (path.name() == word && is_program(resolve(tree, path))) return path;
  }
  return std::nullopt;
}

Strings with_installed_rocm(const Scene& scene, Strings environment) {
  if (!scene.rocm) return environment;
  prepend_to_variable(environment, "LD_LIBRARY_PATH", library_folders(*scene.rocm));
  prepend_to_variable(environment, "PATH", {scene.rocm->folder / "bin"});
  environment.push_back("ROCM_PATH=" + scene.rocm->folder.native());
  return environment;
}

Launch launch_of_command(const Scene& scene, const RunRule& rule, const Target& target,
                         const Strings& environment) {
  Launch launch{rule.command, with_installed_rocm(scene, environment), fs::canonical(rule.folder / "."),
                target, scene.timeout};
  const fs::path program = find_command(scene, rule.command[0], launch.working_folder);
  if (!fs::is_regular_file(program) || access(program.c_str(), X_OK) != 0) {
    throw Error(
        fmt::format("{} is not a program, in the input or on this machine", printable(rule.command[0])),
        Error::Cause::input, rule.where);
  }
  launch.command[0] = program;
  if (is_python_folder(scene.input.tree)) {
    prepend_to_variable(launch.environment, "PYTHONPATH", {scene.input.folder});
  } else if (!scene.input.path_in_tree(fs::canonical(program))) {
    prepend_to_variable(launch.environment, "LD_LIBRARY_PATH", library_folders(scene.input));
  }
  return launch;
}

}  // namespace rocroot
