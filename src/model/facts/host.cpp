#include "model/facts/host.h"

#include <unordered_set>

#include "base/containers.h"
#include "base/embedded.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

struct HostLibrary {
  std::string soname;  // may hold wildcards
  Strings symbols;
  Strings lists;
  std::string how_to_install;
};

const std::vector<HostLibrary>& host_libraries() {
  static const auto libraries = [] {
    std::vector<HostLibrary> all;
    for (const auto& [name, library] : embedded_yaml("host.yaml").at("libraries").members()) {
      all.push_back({name->text(), library->texts("symbols"), library->texts("lists"),
                     join(library->texts("install"))});
    }
    return all;
  }();
  return libraries;
}

const HostLibrary* find_host_library(std::string_view soname) {
  return first_where(host_libraries(),
                     [&](const HostLibrary& library) { return wildcard_match(library.soname, soname); });
}

bool is_listed(const Strings& lists, const std::string& symbol) {
  static const auto symbols_by_list = [] {
    std::map<std::string_view, std::unordered_set<std::string>> all;
    for (const auto& [name, text] : embedded_files()) {
      if (!name.starts_with("symbols/")) continue;
      for (const std::string& word : words(text)) all[name].insert(word);
    }
    return all;
  }();
  return any_of(lists, [&](const std::string& list) { return symbols_by_list.at(list).contains(symbol); });
}

}  // namespace

bool is_host_library(std::string_view soname) { return find_host_library(soname) != nullptr; }

std::string how_to_install(std::string_view soname) {
  const HostLibrary* library = find_host_library(soname);
  return library ? library->how_to_install : "";
}

bool is_host_interpreter(std::string_view path) {
  static const Strings patterns = embedded_yaml("host.yaml").texts("interpreters");
  return any_wildcard_match(patterns, path);
}

const Strings& libraries_loaded_by_python() {
  static const Strings libraries = embedded_yaml("host.yaml").texts("loaded-by-python");
  return libraries;
}

std::optional<HostFloor> floor_of_version(const std::string& version) {
  static const Strings families = embedded_yaml("host.yaml").texts("floors");
  static const auto named_versions = embedded_yaml("host.yaml").at("named-versions").members();
  const auto* named = first_where(
      named_versions, [&](const auto& each) { return wildcard_match(each.first->text(), version); });
  const std::string& numbered = named ? named->second->text() : version;
  HostFloor floor{std::string(before(numbered, "_")), std::string(after(numbered, "_"))};
  if (!contains(families, floor.family) || floor.number.empty() || !is_digit(floor.number[0]))
    return std::nullopt;
  return floor;
}

bool host_may_define(const Strings& loaded, const std::string& symbol) {
  static const HostLibrary process{.symbols = embedded_yaml("host.yaml").at("every-process").texts("symbols"),
                                   .lists = embedded_yaml("host.yaml").at("every-process").texts("lists")};
  const auto defines = [&](const HostLibrary* library) {
    return !library || any_wildcard_match(library->symbols, symbol) || is_listed(library->lists, symbol);
  };
  return defines(&process) ||
         any_of(loaded, [&](const std::string& soname) { return defines(find_host_library(soname)); });
}

}  // namespace rocroot
