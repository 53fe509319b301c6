#include "base/listing.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <thread>

#include "base/error.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

// Sorted. `folder` is empty or ends in a slash.
std::vector<Listed> list_children(const fs::path& root, const std::string& folder) {
  check_interrupt();
  const fs::path path = root / folder;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(path.c_str()), closedir);
  if (!stream) fail_errno("list", path.native());
  std::vector<Listed> children;
  while (true) {
    errno = 0;  // readdir returns null both at the end and on an error
    const dirent* child = readdir(stream.get());
    if (!child) break;
    const std::string_view name = child->d_name;
    if (name == "." || name == "..") continue;
    Listed listed{folder + child->d_name};
    if (fstatat(dirfd(stream.get()), child->d_name, &listed.status, AT_SYMLINK_NOFOLLOW) == 0) {
      children.push_back(std::move(listed));
    } else if (errno != ENOENT) {  // one that was removed a moment ago is simply not listed
      fail_errno("inspect", (path / name).native());
    }
  }
  if (errno != 0) fail_errno("list", path.native());
  std::sort(children.begin(), children.end(),
            [](const Listed& a, const Listed& b) { return a.path < b.path; });
  return children;
}

using Listings = std::map<std::string, std::vector<Listed>>;

// Moves the first folder's listing, and those of the folders below it, to `all` in byte order. That order is
// a, a.txt, a/x: what a folder holds does not follow it directly.
void merge_first(Listings& listings, std::vector<Listed>& all) {
  const auto folder = listings.extract(listings.begin());
  const auto is_below = [&] {
    return !listings.empty() && listings.begin()->first.starts_with(folder.key());
  };
  for (Listed& child : folder.mapped()) {
    while (is_below() && listings.begin()->first < child.path) merge_first(listings, all);
    all.push_back(std::move(child));
  }
  while (is_below()) merge_first(listings, all);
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
  Listings listings;
  size_t count = 0;
  for (Strings level{""}; !level.empty();) {
    std::vector<std::vector<Listed>> found(level.size());
    parallel_for_runs(level.size(), [&](size_t i) { found[i] = list_children(folder, level[i]); });
    Strings next;
    for (size_t i = 0; i < level.size(); ++i) {
      for (const Listed& child : found[i]) {
        if (S_ISDIR(child.status.st_mode) && (!enter || enter(child.path))) next.push_back(child.path + '/');
      }
      count += found[i].size();
      listings[level[i]] = std::move(found[i]);
    }
    level = std::move(next);
  }
  std::vector<Listed> all;
  all.reserve(count);
  merge_first(listings, all);
  return all;
}

std::chrono::nanoseconds time_until_edits_show(const struct stat& status) {
  using namespace std::chrono;
  const auto duration_of = [](const timespec& time) {
    return seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
  };
  // No call tells a file system's step, but the time is a multiple of it. FAT's is the longest.
  const nanoseconds changed = duration_of(status.st_ctim);
  nanoseconds step = 1ns;
  for (const nanoseconds usual : {nanoseconds(10ms), nanoseconds(1s), nanoseconds(2s)}) {
    if (changed % usual == 0ns) step = usual;
  }
  timespec tick{};
  clock_getres(CLOCK_REALTIME_COARSE, &tick);
  const nanoseconds longest = step + duration_of(tick);
  const nanoseconds age = system_clock::now().time_since_epoch() - changed;
  // A file server's clock may be ahead of ours.
  return std::clamp(longest - age, 0ns, longest);
}

std::string fingerprint(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  Hasher hasher;
  hasher.add(fmt::format("{} {}", status.st_dev, identity_of(status)));
  std::chrono::nanoseconds wait =
      S_ISDIR(status.st_mode) ? std::chrono::nanoseconds() : time_until_edits_show(status);
  if (S_ISDIR(status.st_mode)) {
    for (Listed& listed : list_folder(path)) {
      hasher.add_field(listed.path + '\0' + identity_of(listed.status));
      // A source file that is a link changes when its target does.
      if (S_ISLNK(listed.status.st_mode) && stat((path / listed.path).c_str(), &listed.status) == 0) {
        hasher.add_field(identity_of(listed.status));
      }
      if (!S_ISDIR(listed.status.st_mode)) wait = std::max(wait, time_until_edits_show(listed.status));
    }
  }
  std::this_thread::sleep_for(wait);
  return hasher.finish();
}

}  // namespace rocroot
