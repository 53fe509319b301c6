// Nothing is run. CMake lists the files that it read, so that a build knows when to configure again: in
// CMakeFiles/Makefile.cmake for make, and in build.ninja for Ninja.
#include "commands/stages/project_code.h"

#include "base/containers.h"
#include "formats/compile_commands/database.h"
#include "formats/headers/user_source.h"
#include "model/api/public_interface.h"
#include "model/facts/library_names.h"
#include "model/tree/resolve.h"
#include "probe/project/units.h"

namespace rocroot {
namespace {

std::string text_if_present(const fs::path& file) {
  return fs::is_regular_file(file) ? read_file(file, UINT32_MAX) : "";
}

fs::path build_folder_of(const ProjectRule& rule) {
  return fs::canonical(database_file(rule.commands)).parent_path();
}

// The paths and other words in CMake's own records of a build folder.
Strings words_of_build(const fs::path& build) {
  const std::string for_make = text_if_present(build / "CMakeFiles/Makefile.cmake");
  Strings found = words(for_make, "\"\n");
  // Ninja writes a space in a path as "$ ".
  for (const std::string& word :
       words(replace_all(text_if_present(build / "build.ninja"), "$ ", "\t"), " \n"))
    found.push_back(replace_all(word, "\t", " "));
  sort_unique(found);
  return found;
}

// Such as /opt/rocm/lib/cmake/hip/hip-config.cmake.
bool is_copy_from(const Tree& release, std::string_view path) {
  for (; has(path, "/"); path = after(path, "/")) {
    if (release.find(path)) return true;
  }
  return false;
}

UserSource read_project_file(const fs::path& file) {
  return read_user_source(fs::proximate(file), Mapping(file.native()).bytes());
}

UserSources cmake_files_of(const fs::path& build, const Tree& release) {
  const std::string cache = text_if_present(build / "CMakeCache.txt");
  const std::string cmake_root(before(after(cache, "\nCMAKE_ROOT:INTERNAL="), "\n"));
  UserSources sources;
  for (const std::string& word : words_of_build(build)) {
    const bool is_cmake = word.ends_with("CMakeLists.txt") || word.ends_with(".cmake");
    if (!is_cmake || word.starts_with(cmake_root) || has(word, "CMakeFiles/") || is_copy_from(release, word))
      continue;
    if (!fs::is_regular_file(build / word)) continue;
    UserSource& source = sources.emplace_back(read_project_file(build / word));
    // The cache has a folder for each package that was looked for and found.
    std::erase_if(source.package_requests, [&](const PackageRequest& request) {
      const std::string_view folder = before(after(cache, "\n" + request.name + "_DIR:"), "\n");
      return folder.empty() || folder.ends_with("-NOTFOUND");
    });
  }
  return sources;
}

class SourceWalk {
 public:
  explicit SourceWalk(const Tree& release) : release_(release), release_headers_(include_folder(release)) {}

  void add(const CommandLine& line) {
    folders_.clear();
    for (const Flag& flag : line.flags) {
      const bool is_folder = contains(std::array{"-I", "-iquote", "-isystem"}, flag.name);
      if (is_folder && !flag.value.starts_with("/usr/include"))
        folders_.push_back(line.directory / flag.value);
    }
    const size_t first = sources.size();
    visit(line.file);
    if (sources.size() == first) return;
    for (const Flag& flag : line.flags) {
      const std::string text = flag.name + flag.value;
      if (text.starts_with("-D"))
        sources[first].names.try_emplace(std::string(leading_identifier(text.substr(2))), 0);
      if (flag.name != "-include") continue;
      sources[first].includes.push_back(flag.value);
      follow(flag.value, line.directory);
    }
  }

  UserSources sources;

 private:
  void visit(const fs::path& file) {
    if (!fs::is_regular_file(file) || !visited_.insert(fs::canonical(file)).second) return;
    const Strings includes = sources.emplace_back(read_project_file(file)).includes;
    for (const std::string& header : includes) follow(header, file.parent_path());
  }

  void follow(const std::string& header, const fs::path& beside) {
    const bool is_of_release = release_headers_ && resolve(release_, *release_headers_, header).is_file();
    const fs::path* folder =
        first_where(folders_, [&](const fs::path& each) { return fs::is_regular_file(each / header); });
    if (fs::is_regular_file(beside / header)) {
      visit(beside / header);
    } else if (folder && !is_of_release) {
      visit(*folder / header);
    }
  }

  const Tree& release_;
  const std::optional<TreePath> release_headers_;
  std::vector<fs::path> folders_;
  std::set<fs::path> visited_;
};

}  // namespace

std::vector<ProjectRule> projects_of(const Recipe& recipe) {
  std::vector<ProjectRule> projects = recipe.require.projects;
  for (const OutputSpec& output : recipe.outputs) append(projects, output.require.projects);
  return projects;
}

UserSources read_project_sources(const ProjectRule& rule, const Tree& release) {
  SourceWalk walk(release);
  const CompileDatabase database = read_compile_database(rule.commands);
  for (const CommandLine& line : without_excluded(parse_command_lines(database.commands), rule)) {
    if (line.language != Language::other) walk.add(line);
  }
  append(walk.sources, cmake_files_of(build_folder_of(rule), release));
  return std::move(walk.sources);
}

std::set<std::string> libraries_linked_by(const ProjectRule& rule) {
  const fs::path build = build_folder_of(rule);
  Strings found = words_of_build(build);
  for (const std::string& word : Strings(found)) {
    if (word.ends_with("/DependInfo.cmake"))
      append(found, words(text_if_present((build / word).parent_path() / "link.txt"), " \"\n"));
  }
  std::set<std::string> libraries;
  for (const std::string& word : found) {
    const std::string name =
        word.starts_with("-l") ? "lib" + word.substr(2) + ".so" : fs::path(word).filename().native();
    if (is_library_name(name)) libraries.insert(library_identity(name));
    // These make the HIP compiler link to its runtime.
    if (word == "--hip-link" || word.ends_with("/hipcc")) libraries.insert("libamdhip64.so");
  }
  return libraries;
}

}  // namespace rocroot
