#include "base/system_libraries.h"

#include <fstream>
#include <set>

#include "base/containers.h"
#include "base/text.h"

namespace rocroot {
namespace {

std::set<fs::path> names_in_system(const fs::path& root, const fs::path& folder) {
  std::set<fs::path> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(real_path_in_system(root, folder), absent))
    names.insert(folder / entry.path().filename());
  return names;
}

bool is_for_x86_64(const fs::path& path) {
  std::string head(20, '\0');
  std::ifstream(path).read(head.data(), std::ssize(head));
  return head.starts_with("\177ELF\2") && head[18] == 62;
}

}  // namespace

fs::path real_path_in_system(const fs::path& root, const fs::path& path, int links_left) {
  fs::path real = root;
  for (const fs::path& name : path.relative_path()) {
    if (name == ".." && real != root) real = real.parent_path();
    if (name == ".." || name == "." || name.empty()) continue;
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(real / name, not_a_link);
    if (not_a_link) {
      real /= name;
    } else {
      real = links_left > 0
                 ? real_path_in_system(root, real.lexically_relative(root) / target, links_left - 1)
                 : "";
    }
    if (real.empty()) break;
  }
  return real;
}

Strings library_folders_of_system(const fs::path& root) {
  Strings folders;
  std::set<fs::path> settings = names_in_system(root, "/etc/ld.so.conf.d");
  settings.insert("/etc/ld.so.conf");
  for (const fs::path& path : settings) {
    std::ifstream file(real_path_in_system(root, path));
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with('/')) folders.emplace_back(trim(before(line, "#")));
    }
  }
  append(folders, Strings{"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64",
                          "/lib", "/usr/lib"});
  return folders;
}

std::map<std::string, fs::path> libraries_of_system(const fs::path& root) {
  const fs::path real_root = fs::weakly_canonical(fs::absolute(root));
  std::map<std::string, fs::path> libraries;
  for (const std::string& folder : library_folders_of_system(real_root)) {
    for (const fs::path& path : names_in_system(real_root, folder)) {
      const std::string name = path.filename();
      if (!has(name, ".so") || libraries.contains(name)) continue;
      if (const fs::path real = real_path_in_system(real_root, path); is_for_x86_64(real))
        libraries[name] = real;
    }
  }
  return libraries;
}

}  // namespace rocroot
