#include "base/listing.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

std::vector<Listed> list_children(const fs::path& root, const std::string& folder) {
  check_interrupt();
  const fs::path path = root / folder;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(path.c_str()), closedir);
  if (!stream) fail_errno("list", path.native());
  std::vector<Listed> children;
  for (errno = 0; const dirent* child = readdir(stream.get()); errno = 0) {
    const std::string_view name = child->d_name;
    if (name == "." || name == "..") continue;
    Listed& listed = children.emplace_back();
    listed.path = folder.empty() ? std::string(name) : folder + "/" + child->d_name;
    if (fstatat(dirfd(stream.get()), child->d_name, &listed.status, AT_SYMLINK_NOFOLLOW) != 0) {
      fail_errno("inspect", (path / name).native());
    }
  }
  if (errno != 0) fail_errno("list", path.native());
  return children;
}

std::string identity_of(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) return fmt::format("{:o}", status.st_mode);
  return fmt::format("{:o} {} {} {}.{} {}.{}", status.st_mode, status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace

std::vector<Listed> list_folder(const fs::path& folder,
                                const std::function<bool(const std::string&)>& enter) {
  std::vector<Listed> all;
  for (std::vector<std::string> level{""}; !level.empty();) {
    std::vector<std::vector<Listed>> found(level.size());
    parallel_for(level.size(), [&](size_t i) { found[i] = list_children(folder, level[i]); });
    level.clear();
    for (auto& children : found) {
      for (Listed& child : children) {
        if (S_ISDIR(child.status.st_mode) && (!enter || enter(child.path))) level.push_back(child.path);
        all.push_back(std::move(child));
      }
    }
  }
  std::sort(all.begin(), all.end(), [](const Listed& a, const Listed& b) { return a.path < b.path; });
  return all;
}

std::string fingerprint(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  Hasher hasher;
  hasher.add(fmt::format("{} {}", status.st_dev, identity_of(status)));
  if (S_ISDIR(status.st_mode)) {
    for (Listed& listed : list_folder(path)) {
      hasher.add_field(listed.path + '\0' + identity_of(listed.status));
      // A source file that is a link changes when its target does.
      if (S_ISLNK(listed.status.st_mode) && stat((path / listed.path).c_str(), &listed.status) == 0) {
        hasher.add_field(identity_of(listed.status));
      }
    }
  }
  return hasher.finish();
}

}  // namespace rocroot
