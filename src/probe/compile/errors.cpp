#include "probe/compile/errors.h"

#include <set>

#include "base/containers.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

constexpr size_t most_errors = 1000;
constexpr size_t most_notes = 3;
constexpr size_t longest_line = 400;

// "a.hip:3:9: error: use of undeclared identifier 'x'", or "clang: error: no such GPU".
struct MessageLine {
  bool is_error = false;  // else it is a note on the error before it, or a warning
  bool is_note = false;
  Where where;
  std::string_view text;
};

Where place_of(std::string_view prefix, const fs::path& directory) {
  std::optional<uint64_t> line;
  // The column comes last, if there is one.
  for (int field = 0; field < 2 && has(prefix, ":"); ++field) {
    const auto number = parse_number(prefix.substr(prefix.rfind(':') + 1));
    if (!number) break;
    line = number;
    prefix = prefix.substr(0, prefix.rfind(':'));
  }
  if (!line || prefix.starts_with('<')) return {};
  return {(directory / prefix).lexically_normal(), static_cast<int>(*line)};
}

std::optional<MessageLine> read_message_line(std::string_view line, const fs::path& directory) {
  // Lines that quote the source are indented.
  if (line.starts_with(' ')) return std::nullopt;
  std::string_view label;
  for (const std::string_view each : {"fatal error: ", "error: ", "note: ", "warning: "}) {
    if (has(line, each) && (label.empty() || line.find(each) < line.find(label))) label = each;
  }
  if (label.empty()) return std::nullopt;
  std::string_view prefix = before(line, label);
  if (!prefix.empty() && !prefix.ends_with(": ")) return std::nullopt;
  if (!prefix.empty()) prefix.remove_suffix(2);
  return MessageLine{label.ends_with("error: "), label == "note: ", place_of(prefix, directory),
                     after(line, label)};
}

CompileError error_from(const MessageLine& line) {
  constexpr std::string_view clang_missing = "' file not found";
  constexpr std::string_view gcc_missing = ": No such file or directory";
  // The suggestion depends on what else the file declares, and would split one cause in two.
  CompileError error{.message = std::string(before(line.text, "; did you mean").substr(0, longest_line)),
                     .where = line.where};
  std::string_view header;
  if (has(line.text, clang_missing)) header = after(before(line.text, clang_missing), "'");
  if (line.text.ends_with(gcc_missing)) header = before(line.text, gcc_missing);
  if (!header.empty()) {
    error.kind = is_rocm_header_name(header) ? CompileErrorKind::missing_rocm_header
                                             : CompileErrorKind::missing_header;
    error.message = fmt::format("'{}' file not found", header);
  }
  return error;
}

bool is_rocm_installation_file(const std::string& file, const HostRocm& host) {
  static const Strings usual = embedded_yaml("compiling.yaml").texts("installation-paths");
  if (has(file, "/include/") && any_wildcard_match(usual, before(file, "/include/"))) return true;
  if (is_rocm_package_prefix(before(file, "/include/"))) return true;
  return any_of(host.installations,
                [&](const std::string& root) { return path_below(file, root + "/include").has_value(); });
}

}  // namespace

std::vector<CompileError> errors_of(const ProcessResult& result, const CompileJob& job, Compiler& compiler) {
  if (result.ok()) return {};
  const std::string& root = compiler.location().root.native();
  const auto is_users = [&](const Where& where) {
    return !where.file.empty() && (root.empty() || !path_below(where.file, root)) &&
           !path_below(where.file, "/usr");
  };

  std::vector<CompileError> errors;
  bool takes_notes = false;
  for (const std::string_view raw : split(result.err, '\n')) {
    const auto line = read_message_line(raw, job.directory);
    if (!line) continue;
    const std::string words = printable(compiler.shown(std::string(raw)).substr(0, longest_line));
    if (line->is_error) {
      CompileError error = error_from(*line);
      error.words = words;
      // The driver adds that the step failed.
      takes_notes = errors.size() < most_errors && !has(line->text, " command failed ");
      if (takes_notes) errors.push_back(std::move(error));
    } else if (!line->is_note) {
      takes_notes = false;
    } else if (takes_notes) {
      CompileError& error = errors.back();
      // An error inside a library's template is to be mended where the user's code instantiates it.
      if (!is_users(error.where) && is_users(line->where)) error.where = line->where;
      if (split(error.words, '\n').size() <= most_notes) error.words += "\n" + words;
    }
  }
  std::set<std::tuple<std::string, std::string, int>> seen;
  std::erase_if(errors, [&](const CompileError& error) {
    return !seen.emplace(error.message, error.where.file, error.where.line).second;
  });
  if (errors.empty()) {
    const std::string complaint = compiler.complaint(result);
    const std::string reason(has_crashed(result) ? "the compiler crashed" : before(complaint, "\n"));
    errors.push_back({.message = reason, .words = complaint});
  }
  for (CompileError& error : errors) {
    error.message = printable(compiler.shown(error.message));
    error.where.file = compiler.shown(error.where.file);
  }
  return errors;
}

bool is_rocm_header_name(std::string_view name) {
  static const Strings patterns = embedded_yaml("compiling.yaml").texts("rocm-headers");
  return any_wildcard_match(patterns, before(name, "/"));
}

bool is_rocm_package_name(std::string_view name) {
  static const Strings patterns = embedded_yaml("compiling.yaml").texts("rocm-packages");
  return is_rocm_header_name(name) || any_wildcard_match(patterns, name);
}

// Spack writes rocblas-6.4.1-HASH, and the others HASH-rocblas-6.4.1.
bool is_rocm_package_prefix(const fs::path& folder) {
  constexpr size_t hash_length = 32;
  Strings parts = words(folder.filename().native(), "-");
  if (std::erase_if(parts, [](const std::string& part) { return part.size() == hash_length; }) != 1)
    return false;
  const auto is_version = [](const std::string& part) { return is_digit(part[0]) || part == "develop"; };
  parts.erase(std::find_if(parts.begin(), parts.end(), is_version), parts.end());
  return is_rocm_package_name(join(parts, "-"));
}

std::optional<CompileError> rocm_file_from_host(const CompileTrace& trace, Compiler& compiler,
                                                const HostRocm& host) {
  if (!compiler.has_tree()) return std::nullopt;
  Strings shared_folders = embedded_yaml("compiling.yaml").texts("host-include-folders");
  for (const std::string& prefix : host.shared_prefixes) shared_folders.push_back(prefix + "/include");

  const auto is_hosts_rocm = [&](const std::string& file) {
    const bool is_in_shared_folder = any_of(shared_folders, [&](const std::string& folder) {
      const auto name = path_below(file, folder);
      return name && is_rocm_header_name(*name);
    });
    return is_in_shared_folder || file.ends_with(".bc") || is_rocm_installation_file(file, host);
  };
  for (const std::string& read : trace.files) {
    if (is_in_release(read)) continue;
    std::error_code vanished;
    const std::string real = fs::canonical(read, vanished);
    const std::string file = fs::path(read).lexically_normal();
    if (path_below(real, compiler.location().root) || (!is_hosts_rocm(file) && !is_hosts_rocm(real)))
      continue;
    return CompileError{.kind = CompileErrorKind::from_host,
                        .message = printable(file) + " comes from the host, not from the release"};
  }
  return std::nullopt;
}

std::string shown_path(const fs::path& path) {
  const std::string normal = path.lexically_normal();
  return path_below(normal, fs::current_path()).value_or(normal);
}

std::optional<std::string> path_below(const std::string& path, const std::string& folder) {
  if (path == folder) return "";
  if (!path.starts_with(folder) || path[folder.size()] != '/') return std::nullopt;
  return path.substr(folder.size() + 1);
}

}  // namespace rocroot
