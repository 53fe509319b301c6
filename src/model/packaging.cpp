#include "model/packaging.h"

#include "base/containers.h"

namespace rocroot {

Strings windows_libraries(const Tree& tree) {
  static const Strings endings = packaging_data().texts("windows-libraries");
  Strings paths;
  for (const auto& [path, entry] : tree) {
    const std::string_view name = path.name();
    if (entry.is_file() && contains(endings, lower(name.substr(std::min(name.size(), name.rfind('.'))))))
      paths.push_back(shown(path));
  }
  return paths;
}

}  // namespace rocroot
