#include "model/toolchain.h"

#include "model/layout.h"
#include "model/tree/glob.h"
#include "model/tree/resolve.h"

namespace rocroot {

std::optional<TreePath> find_clang(const Tree& tree) {
  for (const std::string& pattern : layout_data().texts("clang")) {
    for (const TreePath& path : Glob(pattern).find(tree)) {
      if (resolve(tree, path).is_file()) return path;
    }
  }
  return std::nullopt;
}

}  // namespace rocroot
