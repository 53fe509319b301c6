// Recognizes the output of write_basic_package_version_file() and install(EXPORT).
#include "formats/build_files/cmake_package.h"

#include "base/containers.h"
#include "formats/build_files/cmake_blocks.h"

namespace rocroot {
namespace {

// Each of CMake's four kinds of version file is known by a test that the laxer ones lack.
VersionPolicy policy_of_version_file(std::string_view text) {
  if (has(text, "PACKAGE_FIND_VERSION_MINOR STREQUAL")) return VersionPolicy::same_minor;
  if (has(text, "PACKAGE_FIND_VERSION_MAJOR STREQUAL")) return VersionPolicy::same_major;
  if (has(text, "REQUESTED_VERSION_NO_TWEAK STREQUAL")) return VersionPolicy::exact;
  const bool compares_versions = has(text, "VERSION_LESS") && has(text, "PACKAGE_FIND_VERSION");
  return compares_versions ? VersionPolicy::any_older : VersionPolicy::unknown;
}

Strings needs_of(const CmakeCommand& command) {
  const bool is_required = command.has_argument("REQUIRED");
  if (command.name == "find_dependency" || (command.name == "find_package" && is_required))
    return {std::string(command.argument(0))};
  Strings modules;
  if (command.name != "pkg_check_modules" || !is_required) return modules;
  // The first argument is a prefix for variables, and keywords are in capitals.
  for (size_t i = 1; i < command.arguments.size(); ++i) {
    const std::string_view word = command.argument(i);
    if (std::ranges::any_of(word, [](char c) { return c >= 'a' && c <= 'z'; }))
      modules.emplace_back(word.substr(0, word.find_first_of("<>= ")));
  }
  return modules;
}

}  // namespace

void read_cmake_package_file(std::string_view text, CmakePackage& package) {
  CmakeLexer lexer(text);
  CmakeBlocks blocks;
  while (const std::optional<CmakeCommand> command = lexer.next()) {
    const std::string_view first = command->argument(0);
    if (blocks.follow(*command) || has(first, "$")) continue;
    if (command->name == "set" && first == "PACKAGE_VERSION" && package.version.empty()) {
      package.version = command->argument(1);
      package.policy = policy_of_version_file(text);
    } else if (command->name == "add_library" || command->name == "add_executable") {
      if (command->has_argument("IMPORTED") || command->has_argument("ALIAS"))
        package.targets.emplace_back(first);
    } else if (blocks.runs() != Runs::never && !blocks.in_definition()) {
      append(package.needs, needs_of(*command));
    }
  }
  sort_unique(package.targets);
  sort_unique(package.needs);
}

}  // namespace rocroot
