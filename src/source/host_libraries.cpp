#include "source/host_libraries.h"

#include "base/containers.h"
#include "base/system_libraries.h"
#include "base/yaml.h"
#include "model/facts/rocm_libraries.h"
#include "source/intake.h"

namespace rocroot {
namespace {

// Such a library belongs to another wheel, which the user's environment installs and loads.
bool is_in_python_package(const fs::path& path) {
  return any_of(path,
                [](const fs::path& name) { return name == "site-packages" || name == "dist-packages"; });
}

}  // namespace

HostLibraryFinder::HostLibraryFinder(const fs::path& root) : root_(root.empty() ? "/" : fs::canonical(root)) {
  for (const std::string& folder :
       words(root.empty() ? environment("LD_LIBRARY_PATH").value_or("") : "", ":;"))
    folders_.push_back(fs::absolute(folder));
  append(folders_, library_folders_of_system(root_));
}

std::vector<fs::path> HostLibraryFinder::folders_for(const Entry& user) const {
  std::vector<fs::path> folders;
  const auto* on_disk = std::get_if<InFolder>(&user.content->place);
  for (const std::string& entry : words(elf_of(user)->search_path().value_or(""), ":")) {
    const std::optional<std::string> relative = from_origin(entry);
    if (entry.starts_with('/')) folders.emplace_back(entry);
    if (!relative || !on_disk) continue;
    const fs::path in_system = fs::canonical(on_disk->path).parent_path().lexically_relative(root_);
    if (*in_system.begin() != "..") folders.push_back("/" / in_system / *relative);
  }
  append(folders, folders_);
  return folders;
}

std::optional<HostCopy> HostLibraryFinder::find(const std::string& name, const Entry& user) {
  static const Strings never_copied = embedded_yaml("host.yaml").texts("never-copied");
  // The machine's ROCm may be another than the release.
  if (has(name, "/") || is_rocm_library(name) || any_wildcard_match(never_copied, name)) return std::nullopt;
  for (const fs::path& folder : folders_for(user)) {
    const fs::path real = real_path_in_system(root_, folder / name);
    tried_.push_back(real_path_in_system(root_, folder) / name);
    if (std::error_code absent; !fs::is_regular_file(real, absent)) continue;
    const Entry found = read_single_file(real, {inspector()}).begin()->second;
    if (!elf_of(found) || elf_of(found)->machine != elf_of(user)->machine) continue;
    if (is_in_python_package(real)) return std::nullopt;
    Content content = *found.content;
    content.origin = Origin::host;
    return HostCopy{real, Entry::file(std::make_shared<const Content>(content), found.mode)};
  }
  return std::nullopt;
}

}  // namespace rocroot
