#include "tree/intake.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/listing.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

// Up to this size, copying a file is cheaper than mapping and unmapping it.
constexpr uint64_t largest_copied = 64 << 10;

void inspect_file(const File& root, const TreePath& path, Content& content, const IntakeOptions& options) {
  const File file(root, path.str(), O_RDONLY | O_NOFOLLOW);
  std::array<char, Inspector::head_size> head{};
  if (options.inspector.wants(path, {head.data(), file.read_at(0, head)})) {
    content.facts = content.size <= largest_copied ? options.inspector.read(path, read_content(content, file))
                                                   : options.inspector.read(path, Mapping(file).bytes());
  }
  if (options.hash) content.sha256 = sha256_of_file(content.location);
}

}  // namespace

Staging::Staging(const fs::path& folder) {
  make_folders(folder);
  folder_ = File(folder, O_RDONLY | O_DIRECTORY);
}

File Staging::create() { return {folder_, std::to_string(count_++), O_RDWR | O_CREAT | O_EXCL}; }

void Staging::clear() {
  while (count_ > 0) unlinkat(folder_.descriptor(), std::to_string(--count_).c_str(), 0);
}

std::string read_content(const Content& content) {
  return content.size == 0 ? "" : read_content(content, File(content.location, O_RDONLY));
}

std::string read_content(const Content& content, const File& location) {
  std::string bytes(content.size, '\0');
  if (location.read_at(content.packed_at.value_or(0), bytes) != bytes.size())
    fail("{} changed while it was in use", printable(content.location));
  return bytes;
}

void copy_content(const Content& content, const File& to) {
  if (content.packed_at || content.size == 0) return to.write_at(0, read_content(content));
  copy_file(content.location, to);
}

Tree read_directory(const fs::path& folder, const IntakeOptions& options) {
  Tree tree;
  std::vector<std::pair<TreePath, Content*>> unread;
  for (const Listed& listed : list_folder(folder)) {
    TreePath path(listed.path);
    std::string location = folder.native() + '/' + listed.path;
    const mode_t mode = listed.status.st_mode;
    Entry entry;
    std::shared_ptr<Content> content;
    if (S_ISLNK(mode)) {
      entry = Entry::link(fs::read_symlink(location));
    } else if (S_ISREG(mode)) {
      content = std::make_shared<Content>(
          Content{.size = static_cast<uint64_t>(listed.status.st_size), .location = std::move(location)});
      entry = Entry::file(content, canonical_mode(mode));
    } else if (!S_ISDIR(mode)) {
      fail("{} is a device, pipe or socket, which a sysroot cannot hold", printable(location));
    }
    entry.excluded = options.excludes(path, entry.type);
    const bool is_wanted = content && !entry.excluded && (options.hash || options.inspector.may_want(path));
    tree.put(path, std::move(entry));
    if (is_wanted) unread.emplace_back(std::move(path), content.get());
  }
  const File root(folder, O_RDONLY | O_DIRECTORY);
  parallel_for_runs(unread.size(),
                    [&](size_t i) { inspect_file(root, unread[i].first, *unread[i].second, options); });
  return tree;
}

}  // namespace rocroot
