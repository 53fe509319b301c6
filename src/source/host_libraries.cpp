#include "source/host_libraries.h"

#include <set>

#include "base/containers.h"
#include "base/system_libraries.h"
#include "base/yaml.h"
#include "model/facts/library_names.h"
#include "model/facts/rocm_libraries.h"
#include "source/intake.h"

namespace rocroot {
namespace {

// Such a library belongs to another wheel, which the user's environment installs and loads.
bool is_in_python_package(const fs::path& path) {
  return any_of(path,
                [](const fs::path& name) { return name == "site-packages" || name == "dist-packages"; });
}

Entry read_host_file(const fs::path& file) {
  const Entry found = read_single_file(file, {inspector()}).begin()->second;
  Content content = *found.content;
  content.origin = Origin::host;
  return Entry::file(std::make_shared<const Content>(content), found.mode);
}

// Sorted. Empty if there is no such folder.
std::set<fs::path> files_in_host_folder(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

// dpkg lists each package's files in info/NAME:ARCH.list, some under /lib though they are in /usr/lib.
std::optional<Package> debian_package_of(const fs::path& root, const fs::path& file) {
  const std::string in_system = "/" + file.lexically_relative(root).native();
  const std::string line_end = (in_system.starts_with("/usr/") ? in_system.substr(4) : in_system) + '\n';
  for (const fs::path& list : files_in_host_folder(root / "var/lib/dpkg/info")) {
    if (list.extension() != ".list" || !has(read_file(list, UINT64_MAX), line_end)) continue;
    const std::string name(before(list.stem().native(), ":"));
    const std::string status = read_file(root / "var/lib/dpkg/status", UINT64_MAX);
    const std::string paragraph = '\n' + std::string(after(status, "Package: " + name + '\n'));
    const std::string_view version = after(paragraph, "\nVersion: ");
    return Package{Package::Kind::deb, name, std::string(before(version, "\n"))};
  }
  return std::nullopt;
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

// Without dpkg's word, the package is taken to be named for the library: libgomp1 or libgomp.
Tree HostLibraryFinder::licences_of(const std::string& name, const std::optional<Package>& package) const {
  const std::string stem = lower(before(name, ".so"));
  const std::string version = library_version(name);
  const Strings packages = package
                               ? Strings{package->name}
                               : Strings{stem + version, stem + version + "t64", stem + "-" + version, stem};
  Tree licences;
  for (const std::string& each : packages) {
    for (const fs::path folder : {"/usr/share/doc", "/usr/share/licenses"}) {
      for (const fs::path& file : files_in_host_folder(real_path_in_system(root_, folder / each))) {
        const fs::path real = real_path_in_system(root_, folder / each / file.filename());
        if (std::error_code absent;
            is_licence_name(file.filename().native()) && fs::is_regular_file(real, absent))
          licences.put(TreePath(file.filename().native()), read_host_file(real));
      }
    }
    if (!licences.empty()) break;
  }
  return licences;
}

std::optional<HostCopy> HostLibraryFinder::find(const std::string& name, const Entry& user) {
  static const Strings never_copied = embedded_yaml("host.yaml").texts("never-copied");
  // The machine's ROCm may be another than the release.
  if (has(name, "/") || is_rocm_library(name) || any_wildcard_match(never_copied, name)) return std::nullopt;
  for (const fs::path& folder : folders_for(user)) {
    const fs::path real = real_path_in_system(root_, folder / name);
    tried_.push_back(real_path_in_system(root_, folder) / name);
    if (std::error_code absent; !fs::is_regular_file(real, absent)) continue;
    const Entry found = read_host_file(real);
    if (!elf_of(found) || elf_of(found)->machine != elf_of(user)->machine) continue;
    if (is_in_python_package(real)) return std::nullopt;
    const std::optional<Package> package = debian_package_of(root_, real);
    return HostCopy{real, found, package, licences_of(name, package)};
  }
  return std::nullopt;
}

}  // namespace rocroot
