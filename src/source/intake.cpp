#include "source/intake.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/listing.h"
#include "base/log.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

// Up to this size, copying a file is cheaper than mapping and unmapping it.
constexpr uint64_t largest_copied = 64 << 10;

void inspect_file(const File& file, const TreePath& path, Content& content, const IntakeOptions& options) {
  std::array<char, Inspector::head_size> head{};
  if (options.inspector.wants(path, {head.data(), file.read_at(0, head)})) {
    content.facts = content.size <= largest_copied
                        ? options.inspector.read(path, OpenContent(file, 0, content.size).bytes())
                        : options.inspector.read(path, Mapping(file).bytes());
  }
  if (options.hash) content.sha256 = sha256_of_file(file.name());
}

}  // namespace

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
      content = std::make_shared<Content>(Content{.size = static_cast<uint64_t>(listed.status.st_size),
                                                  .place = InFolder{location},
                                                  .source = options.source_number});
      entry = Entry::file(content, canonical_mode(mode));
    } else if (!S_ISDIR(mode)) {
      fail("{} is a device, pipe or socket, which a sysroot cannot hold", printable(location));
    }
    const bool is_wanted = content && (options.hash || options.inspector.may_want(path));
    tree.put(path, std::move(entry));
    if (is_wanted) unread.emplace_back(std::move(path), content.get());
  }
  const File root(folder, O_RDONLY | O_DIRECTORY);
  Progress progress("reading " + printable(folder.native()), ProgressUnit::items, unread.size());
  parallel_for_runs(unread.size(), [&](size_t i) {
    const auto& [path, content] = unread[i];
    inspect_file(File(root, path.str(), O_RDONLY | O_NOFOLLOW), path, *content, options);
    progress.advance();
  });
  return tree;
}

Tree read_single_file(const fs::path& file, const IntakeOptions& options) {
  const File opened(fs::canonical(file), O_RDONLY | O_NONBLOCK);
  if (!S_ISREG(opened.status().st_mode)) fail("{} is neither a file nor a folder", printable(file.native()));
  const TreePath name(file.filename().native());
  const auto content =
      std::make_shared<Content>(Content{.size = opened.size(), .place = InFolder{opened.name()}});
  inspect_file(opened, name, *content, options);
  Tree tree;
  tree.put(name, Entry::file(content, canonical_mode(opened.status().st_mode)));
  return tree;
}

}  // namespace rocroot
