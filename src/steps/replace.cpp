#include "base/containers.h"
#include "steps/steps.h"

namespace rocroot {

Step parse_replace(const Yaml& arguments, const RequireContext& /*context*/) {
  const Glob glob = glob_at(arguments.at("path"));
  const std::string old = arguments.at("old").text();
  const std::string replacement = arguments.at("new").text();
  if (old.empty()) arguments.at("old").fail("there is nothing to look for");

  return [=](Workspace& workspace) {
    return change_files(workspace, glob, "no text file that holds '" + printable(old) + "'",
                        [&](const TreePath& path) {
                          const Entry entry = workspace.tree().at(path);
                          if (entry.content->size == 0) return false;
                          const Mapping file(entry.content->location);
                          // In a binary, text of another length would shift every offset after it.
                          if (contains(file.bytes(), '\0') || !has(file.bytes(), old)) return false;
                          workspace.write(path, replace_all(file.bytes(), old, replacement), entry.mode);
                          return true;
                        });
  };
}

}  // namespace rocroot
