#include "publish/known_hashes.h"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "base/binary.h"
#include "base/containers.h"
#include "base/hash.h"
#include "base/listing.h"
#include "model/cache_sections.h"

namespace rocroot {
namespace {

uint64_t nanoseconds(const timespec& time) { return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec; }

Strings known_hashes_key(const fs::path& output) {
  return {"hashes in", fs::weakly_canonical(fs::absolute(output))};
}

// On a file system that rounds times to seconds, an edit soon after a file was written leaves them as they
// were.
bool may_hide_an_edit(const struct stat& status) {
  constexpr time_t longest_step = 2;
  return status.st_ctim.tv_nsec == 0 && status.st_mtim.tv_sec + 2 * longest_step >= status.st_ctim.tv_sec;
}

}  // namespace

KnownHashes::Known::Known(const struct stat& status, std::string hash)
    : device(status.st_dev),
      inode(status.st_ino),
      size(status.st_size),
      mode(status.st_mode),
      modified(nanoseconds(status.st_mtim)),
      changed(nanoseconds(status.st_ctim)),
      sha256(std::move(hash)) {}

bool KnownHashes::Known::has_same_content_as(const Known& other) const {
  return inode == other.inode && size == other.size && mode == other.mode && modified == other.modified;
}

void KnownHashes::add(Known known) {
  const std::lock_guard lock(mutex_);
  const std::pair key(known.device, known.inode);
  by_device_and_inode_[key] = std::move(known);
}

void KnownHashes::load(const fs::path& output) {
  const std::optional<std::string> bytes = load_cached_bytes(build_cache, known_hashes_key(output));
  if (!bytes) return;
  try {
    for (Known& known : from_binary<std::vector<Known>>(*bytes)) add(std::move(known));
  } catch (const Error&) {
    return;  // a damaged record
  }
}

bool KnownHashes::store(const fs::path& output, const std::vector<fs::path>& files_beside) {
  std::vector<Listed> found = list_folder(output);
  for (const fs::path& file : files_beside) {
    if (const auto status = status_of(file)) found.push_back({fs::absolute(file), *status});
  }
  std::chrono::nanoseconds wait{};
  for (const Listed& file : found) wait = std::max(wait, time_until_edits_show(file.status));
  std::this_thread::sleep_for(wait);

  std::vector<Known> kept;
  bool is_untouched = true;
  const std::lock_guard lock(mutex_);
  for (const Listed& file : found) {
    if (!S_ISREG(file.status.st_mode)) continue;
    Known now(file.status, "");
    const Known* noted = lookup(by_device_and_inode_, std::pair(now.device, now.inode));
    if (!noted || !noted->has_same_content_as(now) ||
        (may_hide_an_edit(file.status) && sha256_of_file(output / file.path) != noted->sha256)) {
      is_untouched = false;
      continue;
    }
    now.sha256 = noted->sha256;
    kept.push_back(std::move(now));
  }
  store_cached_bytes(build_cache, known_hashes_key(output), to_binary(kept));
  return is_untouched;
}

std::string KnownHashes::find(const struct stat& status) const {
  const Known now(status, "");
  const std::lock_guard lock(mutex_);
  const Known* known = lookup(by_device_and_inode_, std::pair(now.device, now.inode));
  const bool is_untouched = known && known->has_same_content_as(now) && known->changed == now.changed;
  return is_untouched ? known->sha256 : "";
}

std::string KnownHashes::sha256_of(const fs::path& path) {
  // Taken first, so that an edit during the hashing makes the file unknown again.
  const std::optional<struct stat> status = status_of(path);
  std::string sha256 = status ? find(*status) : "";
  if (!sha256.empty()) return sha256;
  if (status) std::this_thread::sleep_for(time_until_edits_show(*status));
  sha256 = sha256_of_file(path);
  if (status) add({*status, sha256});
  return sha256;
}

void KnownHashes::note(const fs::path& path, const std::string& sha256) {
  if (const auto status = status_of(path)) add({*status, sha256});
}

void KnownHashes::note_new_name(const fs::path& path) {
  const std::optional<struct stat> status = status_of(path);
  if (!status) return;
  const Known now(*status, "");
  const std::lock_guard lock(mutex_);
  Known* known = lookup(by_device_and_inode_, std::pair(now.device, now.inode));
  if (known && known->has_same_content_as(now)) known->changed = now.changed;
}

void KnownHashes::touch(const fs::path& path) {
  const std::optional<struct stat> status = status_of(path);
  const std::string sha256 = status ? find(*status) : "";
  if (utimensat(AT_FDCWD, path.c_str(), nullptr, 0) != 0) fail_errno("set the time of", path.native());
  if (!sha256.empty()) note(path, sha256);
}

bool KnownHashes::link(const fs::path& from, const fs::path& to) {
  const std::optional<struct stat> before = status_of(from);
  const std::string sha256 = before ? find(*before) : "";
  if (sha256.empty() || ::link(from.c_str(), to.c_str()) != 0) return false;
  const std::optional<struct stat> after = status_of(to);
  if (after && Known(*after, "").has_same_content_as({*before, ""})) {
    add({*after, sha256});
    return true;
  }
  unlink(to.c_str());
  return false;
}

}  // namespace rocroot
