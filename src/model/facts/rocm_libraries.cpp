#include "model/facts/rocm_libraries.h"

#include "base/containers.h"
#include "base/yaml.h"
#include "model/facts/library_names.h"
#include "model/packaging.h"

namespace rocroot {
namespace {

using NamedLists = std::vector<std::pair<std::string, Strings>>;

NamedLists rocm_library_lists(std::string_view key) {
  NamedLists lists;
  for (const auto& [name, items] : embedded_yaml("rocm-libraries.yaml").at(key).members())
    lists.emplace_back(name->text(), items->texts());
  return lists;
}

bool defines_function(const ElfFacts& elf, const std::string& name) {
  return any_of(elf.exports, [&](const ExportGroup& group) {
    return group.kind == SymbolKind::function &&
           std::binary_search(group.names.begin(), group.names.end(), name);
  });
}

}  // namespace

std::string identity_of(const TreePath& path, const ElfFacts& elf) {
  static const NamedLists known_by = rocm_library_lists("known-by");
  std::string by_name = library_identity(soname_of(path, elf));
  if (elf.is_program || is_rocm_library(by_name)) return by_name;
  for (const auto& [library, functions] : known_by) {
    if (all_of(functions, [&](const std::string& name) { return defines_function(elf, name); }))
      return library;
  }
  return by_name;
}

std::string sdk_wheel_of(std::string_view name) {
  static const NamedLists wheels = rocm_library_lists("wheels");
  if (!has(name, ".so")) return "";
  const std::string identity = library_identity(name);
  for (const auto& [wheel, patterns] : wheels) {
    if (any_wildcard_match(patterns, identity)) return wheel;
  }
  return "";
}

bool is_rocm_library(std::string_view name) { return !sdk_wheel_of(name).empty(); }

bool is_rocm_library(const TreePath& path, const Entry& entry) {
  const ElfFacts* elf = elf_of(entry);
  return elf && !elf->is_program && has(path.name(), ".so") && is_rocm_library(identity_of(path, *elf));
}

bool is_rocm_symbol(std::string_view symbol) {
  static const Strings patterns = embedded_yaml("rocm-libraries.yaml").texts("symbols");
  return any_wildcard_match(patterns, symbol);
}

bool is_in_sdk_wheel(const TreePath& path) {
  static const Strings roots = packaging_data().texts("wheel-roots");
  return any_wildcard_match(roots, before(path.str(), "/"));
}

std::string release_that_has(const Strings& sonames) {
  for (const auto& [soname, release] : rocm_library_lists("releases")) {
    if (contains(sonames, soname)) return release[0];
  }
  return "ROCm";
}

}  // namespace rocroot
