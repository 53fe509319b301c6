#include "probe/project/stale_definitions.h"

#include <set>

#include "base/containers.h"
#include "formats/build_files/cmake_lexer.h"

namespace rocroot {
namespace {

// Such as "__HIP_PLATFORM_AMD__=1", by the package that exports them.
using ExportedDefinitions = std::map<std::string, Strings>;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  const fs::directory_iterator first(folder, absent);
  return {first, fs::directory_iterator()};
}

std::vector<CmakeCommand> cmake_commands_in(std::string_view text) {
  std::vector<CmakeCommand> commands;
  CmakeLexer lexer(text);
  while (auto command = lexer.next()) commands.push_back(std::move(*command));
  return commands;
}

Strings definitions_exported_by(const fs::path& file) {
  const Mapping text(file.native());
  Strings definitions;
  for (const CmakeCommand& command : cmake_commands_in(text.bytes())) {
    for (size_t i = 1; i < command.arguments.size(); ++i) {
      if (command.argument(i - 1) != "INTERFACE_COMPILE_DEFINITIONS") continue;
      // This also takes apart a condition, as in $<$<COMPILE_LANGUAGE:HIP>:NAME=1>.
      append(definitions, words(command.argument(i), ";:<>$"));
    }
  }
  return definitions;
}

ExportedDefinitions definitions_exported_in(const fs::path& root) {
  ExportedDefinitions exported;
  for (const std::string& folder : compiling_list("cmake-folders")) {
    for (const fs::path& package : entries_of(root / folder)) {
      if (!is_rocm_package_name(package.filename().native())) continue;
      Strings& definitions = exported[package.filename()];
      for (const fs::path& file : entries_of(package)) {
        if (file.extension() == ".cmake" && fs::is_regular_file(file))
          append(definitions, definitions_exported_by(file));
      }
    }
  }
  return exported;
}

// Cached, so that a packed release need not be unpacked for it.
ExportedDefinitions definitions_of_release(Compiler& compiler) {
  if (compiler.origin().empty()) return definitions_exported_in(compiler.location().root);
  const Strings key{"exported definitions", compiler.origin()};
  if (auto known = load_cached<ExportedDefinitions>(probe_cache, key)) return *known;
  ExportedDefinitions exported = definitions_exported_in(compiler.location().root);
  store_cached(probe_cache, key, exported);
  return exported;
}

ExportedDefinitions definitions_of_old_rocm(const HostRocm& old_rocm) {
  ExportedDefinitions exported;
  for (const Strings& roots : {old_rocm.installations, old_rocm.shared_prefixes}) {
    for (const std::string& root : roots) exported.merge(definitions_exported_in(root));
  }
  exported.try_emplace("hip", compiling_list("retired-hip-definitions"));
  return exported;
}

// A package that the release lacks says nothing about its definitions.
Strings retired_definitions(const ExportedDefinitions& old, const ExportedDefinitions& now) {
  std::set<std::string_view> still_defined;
  for (const auto& [package, definitions] : now) {
    for (const std::string& definition : definitions) still_defined.insert(before(definition, "="));
  }
  Strings retired;
  for (const auto& [package, definitions] : old) {
    for (const std::string& definition : definitions) {
      if (now.contains(package) && !still_defined.contains(before(definition, "=")))
        retired.push_back(definition);
    }
  }
  return retired;
}

// The words of the CMake files that can give a source its flags: those in the folders above it and above
// its build folder, and in their cmake folders.
class OwnCmakeWords {
 public:
  explicit OwnCmakeWords(CompileSession& session) : session_(session) {}

  bool has_macro(const CommandLine& line, const std::string& macro) {
    for (fs::path folder : {line.file.parent_path(), line.directory}) {
      for (; folder.has_relative_path(); folder = folder.parent_path()) {
        const std::set<std::string>& known = words_in(folder);
        if (known.contains(macro) || known.contains("D" + macro)) return true;
      }
    }
    return false;
  }

 private:
  const std::set<std::string>& words_in(const fs::path& folder) {
    const auto [known, is_new] = by_folder_.try_emplace(folder);
    if (!is_new) return known->second;
    std::vector<fs::path> files = entries_of(folder);
    append(files, entries_of(folder / "cmake"));
    for (const fs::path& file : files) {
      const bool is_cmake =
          file.extension() == ".cmake" || wildcard_match("CMake*.txt", file.filename().native());
      if (!is_cmake || !fs::is_regular_file(file)) continue;
      session_.note_input(file);
      const Mapping text(file.native());
      for (const std::string_view line : split(text.bytes(), '\n')) {
        for (const std::string& word : words(before(line, "#"), " \t\r()\";:<>=-"))
          known->second.insert(word);
      }
    }
    return known->second;
  }

  CompileSession& session_;
  std::map<fs::path, std::set<std::string>> by_folder_;
};

}  // namespace

Strings drop_stale_definitions(std::vector<CommandLine>& lines, const HostRocm& old_rocm,
                               CompileSession& session) {
  const auto is_cmakes = [](const CommandLine& line) { return has(line.output.native(), "/CMakeFiles/"); };
  if (!any_of(lines, is_cmakes)) return {};
  const Strings retired =
      retired_definitions(definitions_of_old_rocm(old_rocm), definitions_of_release(session.compiler()));

  OwnCmakeWords own(session);
  Strings dropped;
  for (CommandLine& line : lines) {
    if (!is_cmakes(line)) continue;
    for (const std::string& definition : retired) {
      const auto is_it = [&](const Flag& flag) { return flag.name == "-D" + definition; };
      if (!any_of(line.flags, is_it) || own.has_macro(line, std::string(before(definition, "=")))) continue;
      std::erase_if(line.flags, is_it);
      add_once(dropped, definition);
    }
  }
  return dropped;
}

}  // namespace rocroot
