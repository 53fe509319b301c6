#include "probe/compile/trace.h"

#include "base/containers.h"
#include "base/yaml.h"
#include "formats/compile_commands/database.h"

namespace rocroot {
namespace {

Strings linked_bitcode(std::string_view cc1_line) {
  constexpr std::string_view flag = "-mlink-builtin-bitcode";
  Strings files;
  if (!has(cc1_line, flag)) return files;
  // Clang quotes with double quotes only, so an apostrophe is an ordinary character.
  const Strings arguments = split_command(replace_all(cc1_line, "'", "\\'"));
  for (size_t i = 1; i < arguments.size(); ++i) {
    if (arguments[i - 1] == flag) files.push_back(replace_all(arguments[i], "\\'", "'"));
  }
  return files;
}

}  // namespace

std::string ReleaseAlias::marked_path() const {
  return fmt::format("{}/{}", mark, replace_all(name + "=" + folder, "/", "%"));
}

std::optional<ReleaseAlias> ReleaseAlias::of(std::string_view path) {
  if (!path.starts_with(mark)) return std::nullopt;
  const std::string fields = replace_all(before(after(path, "/"), "/"), "%", "/");
  return ReleaseAlias{std::string(before(fields, "=")), std::string(after(fields, "="))};
}

VerboseOutput read_verbose_output(std::string_view printed) {
  static const Strings banners = embedded_yaml("compiling.yaml").texts("verbose-lines");
  VerboseOutput output;
  Strings* open_list = nullptr;
  for (const std::string_view line : split(printed, '\n')) {
    if (line.starts_with("#include \"...\" search starts here")) {
      open_list = &output.trace.quote_folders;
    } else if (line.starts_with("#include <...> search starts here")) {
      open_list = &output.trace.folders;
    } else if (line.starts_with("End of search list")) {
      open_list = nullptr;
    } else if (open_list) {
      open_list->emplace_back(trim(line));
    } else if (line.starts_with("ignoring nonexistent directory \"")) {
      const std::string_view quoted = after(line, "\"");
      output.trace.ignored_folders.emplace_back(quoted.substr(0, quoted.rfind('"')));
    } else if (line.starts_with(" \"") && has(line, " -cc1 ")) {
      append(output.trace.files, linked_bitcode(line));
    } else if (line.starts_with("Found candidate GCC installation: ")) {
      add_once(output.trace.gcc_folders,
               fs::path(after(line, ": ")).lexically_normal().parent_path().native());
    } else if (!any_wildcard_match(banners, line)) {
      output.messages.append(line).push_back('\n');
    }
  }
  return output;
}

Strings read_dependency_rule(std::string_view rule) {
  const std::string text = replace_all(after(rule, ": "), "\\\n", " ");
  Strings files{""};
  for (size_t at = 0; at < text.size() && text[at] != '\n'; ++at) {
    const std::string_view pair = std::string_view(text).substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      ++at;
      files.back() += text[at];
    } else if (text[at] == ' ') {
      files.emplace_back();
    } else {
      files.back() += text[at];
    }
  }
  std::erase(files, "");
  return files;
}

std::string unescaped_name(std::string_view escaped) {
  std::string name;
  while (!escaped.empty()) {
    if (escaped[0] != '\\' || escaped.size() == 1) {
      name += escaped[0];
      escaped.remove_prefix(1);
    } else if (const auto byte = parse_number(escaped.substr(1, 3), 8); byte && escaped.size() >= 4) {
      name += static_cast<char>(*byte);
      escaped.remove_prefix(4);
    } else {
      name += escaped[1];
      escaped.remove_prefix(2);
    }
  }
  return name;
}

}  // namespace rocroot
