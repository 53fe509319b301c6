// Matches names against the wildcards of data/interface.yaml.
#include "model/api/public_interface.h"

#include "base/containers.h"
#include "model/api/api.h"
#include "model/source_kind.h"
#include "model/tree/glob.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

bool matches_any_glob(const Globs& globs, const TreePath& path) {
  return any_of(globs, [&](const Glob& glob) { return glob.matches(path); });
}

}  // namespace

std::optional<TreePath> include_folder(const Tree& tree) {
  for (const Glob& glob : make_globs(interface_data().at("headers").texts("folders"))) {
    for (const TreePath& path : glob.find(tree)) {
      const Resolution folder = resolve(tree, path);
      if (folder.is_directory()) return folder.path;
    }
  }
  return std::nullopt;
}

bool is_of_other_project(const TreePath& path) {
  static const Globs globs = make_globs(interface_data().at("headers").texts("other-projects"));
  return matches_any_glob(globs, path);
}

bool is_public_path(const TreePath& path) {
  static const Globs globs = make_globs(interface_data().texts("public-paths"));
  return matches_any_glob(globs, path);
}

bool is_private_library(const TreePath& path) {
  static const Globs globs = make_globs(interface_data().texts("private-libraries"));
  static const Strings exceptions = interface_data().texts("public-among-private");
  return matches_any_glob(globs, path) && !any_wildcard_match(exceptions, path.name());
}

bool has_header_ending(std::string_view header) { return source_kind(header) == SourceKind::header; }

bool is_public_header(std::string_view header) {
  static const Strings private_folders = interface_data().at("headers").texts("private-folders");
  static const Strings private_paths = interface_data().at("headers").texts("private-paths");
  if (!has_header_ending(header) || any_wildcard_match(private_paths, header)) return false;
  std::vector<std::string_view> folders = split(header, '/');
  folders.pop_back();
  return !any_of(folders, [](std::string_view name) { return any_wildcard_match(private_folders, name); });
}

bool is_unread_header(std::string_view header) {
  static const Strings patterns = interface_data().at("headers").texts("unread");
  return any_wildcard_match(patterns, header);
}

bool is_table_header(std::string_view header) {
  static const Strings patterns = interface_data().at("headers").texts("tables");
  return any_wildcard_match(patterns, header);
}

bool is_private_name(std::string_view name) {
  static const Strings patterns = interface_data().at("names").texts("private");
  return any_of(words(name, ":"), [](const std::string& part) { return any_wildcard_match(patterns, part); });
}

bool is_tool_made(std::string_view symbol) {
  static const Strings patterns = interface_data().at("names").texts("tool-symbols");
  // Most of a release's half a million symbols are ruled out at once.
  return !symbol.starts_with("_Z") && symbol.find_first_of("_.") == 0 && any_wildcard_match(patterns, symbol);
}

bool is_cxx_library_symbol(std::string_view symbol) {
  static const Strings patterns = interface_data().at("names").texts("cxx-library-symbols");
  return any_wildcard_match(patterns, symbol);
}

bool is_bookkeeping_macro(std::string_view name) {
  static const Strings patterns = interface_data().at("names").texts("bookkeeping-macros");
  return any_wildcard_match(patterns, name);
}

bool is_reserved_name(std::string_view name) {
  static const Strings patterns = interface_data().at("names").texts("reserved");
  return any_wildcard_match(patterns, lower(last_name_part(name)));
}

bool has_name_of_end_marker(std::string_view name) {
  static const Strings patterns = interface_data().at("names").texts("end-markers");
  return any_wildcard_match(patterns, name);
}

}  // namespace rocroot
