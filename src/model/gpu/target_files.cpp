#include "model/gpu/target_files.h"

#include <set>

#include "base/containers.h"
#include "base/yaml.h"
#include "model/gpu/target.h"

namespace rocroot {

const std::vector<DeviceData>& device_data() {
  static const auto all = [] {
    std::vector<DeviceData> read;
    for (const auto& [library, data] : embedded_yaml("device-data.yaml").at("data").members()) {
      read.push_back({library->text(), data->at("title").text(), data->texts("folders"),
                      data->find("optional") != nullptr, data->find("tensile") != nullptr});
    }
    return read;
  }();
  return all;
}

bool serves_only_other_targets(const TreePath& path, const Targets& targets) {
  static const Globs places = make_globs(embedded_yaml("device-data.yaml").texts("per-target"));
  return names_only_other_targets(path.str(), targets) &&
         any_of(places, [&](const Glob& place) { return place.matches(path); });
}

bool names_only_other_targets(std::string_view name, const Targets& targets) {
  static const Strings for_all = embedded_yaml("device-data.yaml").texts("for-every-target");
  if (contains(for_all, name.substr(name.rfind('/') + 1))) return false;
  const Targets named = targets_in_name(name);
  return !named.empty() && !targets.empty() && !any_of(named, [&](const Target& code) {
    return any_of(targets, [&](const Target& target) { return code_is_relevant(code, target); });
  });
}

Strings targets_of_optional_code(std::string_view library) {
  return embedded_yaml("device-data.yaml").at("optional-code").texts(library);
}

Targets targets_with_files(const Tree& tree, const Targets& targets) {
  if (targets.empty()) return targets;
  std::set<Target> named;
  for (const Glob& place : make_globs(embedded_yaml("device-data.yaml").texts("family-files"))) {
    for (const TreePath& path : place.find(tree)) {
      for (const Target& code : targets_in_name(path.str())) named.insert(code);
    }
  }
  Targets present = targets;
  std::erase_if(present, [&](const Target& target) {
    return !any_of(named, [&](const Target& code) { return code_is_relevant(code, target); });
  });
  return present.empty() ? targets : present;
}

bool is_declared_gap(std::string_view library, const Target& target) {
  return any_wildcard_match(embedded_yaml("device-data.yaml").at("declared-gaps").texts(library),
                            target.processor());
}

}  // namespace rocroot
