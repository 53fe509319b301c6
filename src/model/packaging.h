// How ROCm and Python code are packaged, from data/packaging.yaml.
#pragma once

#include "base/yaml.h"
#include "model/tree/tree.h"

namespace rocroot {

inline const Yaml& packaging_data() { return embedded_yaml("packaging.yaml"); }

// A wheel has one such folder at its top, and site-packages has one for each wheel that is installed.
inline std::vector<TreePath> dist_info_folders(const Tree& tree) {
  std::vector<TreePath> folders = tree.children({});
  std::erase_if(folders, [&](const TreePath& top) {
    return !top.str().ends_with(".dist-info") || !tree.at(top).is_directory();
  });
  return folders;
}

// The paths of a tree's DLLs and Windows Python modules, as messages show them.
Strings windows_libraries(const Tree& tree);

}  // namespace rocroot
