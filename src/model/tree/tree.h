// A file tree as a value. Links are resolved, and steps applied, here rather than on the disk.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "model/tree/content.h"
#include "model/tree/path.h"

namespace rocroot {

enum class EntryType { file, symlink, directory };
constexpr auto names_of(EntryType /*tag*/) {
  return std::to_array<std::string_view>({"file", "symlink", "directory"});
}

struct Entry {
  EntryType type = EntryType::directory;
  uint32_t mode = 0755;
  std::shared_ptr<const Content> content;
  std::string target;

  static Entry file(std::shared_ptr<const Content> content, uint32_t mode) {
    return {EntryType::file, mode, std::move(content)};
  }
  static Entry link(std::string target) { return {EntryType::symlink, 0777, nullptr, std::move(target)}; }

  bool is_file() const { return type == EntryType::file; }
  bool is_link() const { return type == EntryType::symlink; }
  bool is_directory() const { return type == EntryType::directory; }
  bool is_users() const { return content && content->origin == Origin::user; }
  bool operator==(const Entry& other) const = default;
};

// Only the executable bit of a source's mode is kept, so the packer's umask does not show.
inline uint32_t canonical_mode(uint32_t mode) { return (mode & 0111) != 0 ? 0755 : 0644; }

// Every entry's parent is a directory in the tree. Copies share their entries until one is changed.
class Tree {
 public:
  using Entries = std::map<TreePath, Entry, std::less<>>;
  struct Range {
    Entries::const_iterator first;
    Entries::const_iterator last;
    auto begin() const { return first; }
    auto end() const { return last; }
    bool empty() const { return first == last; }
  };

  static constexpr size_t most_entries = 1'000'000;

  Entries::const_iterator begin() const { return entries().begin(); }
  Entries::const_iterator end() const { return entries().end(); }
  size_t size() const { return entries().size(); }
  bool empty() const { return entries().empty(); }
  bool operator==(const Tree& other) const {
    return shared_ == other.shared_ || entries() == other.entries();
  }

  // No link is followed.
  const Entry* find(std::string_view path) const;
  const Entry* find(const TreePath& path) const { return find(path.str()); }
  const Entry& at(const TreePath& path) const { return entries().at(path); }
  // Everything below a folder, at any depth.
  Range below(const TreePath& folder) const;
  std::vector<TreePath> children(const TreePath& folder) const;
  // The links and the files with facts: few in a release, and all that most checks look at.
  // It is made on first use, so the facts must have been read by then, and lasts until the tree is changed.
  const Entries& notable() const;
  std::vector<TreePath> links() const;
  uint64_t bytes() const;

  // Adds missing parents. Throws if one is a file or a link, or if a folder's contents would be lost.
  void put(const TreePath& path, Entry entry);
  // A folder goes with what it holds.
  void erase(const TreePath& path);

 private:
  struct Shared {
    Entries entries;
    std::mutex mutex;  // for notable
    std::optional<Entries> notable;
  };

  const Entries& entries() const { return shared_->entries; }
  Entries& own_entries();

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

// rocroot's own folder in a sysroot. It is no part of the tree.
constexpr std::string_view own_folder = ".rocroot";
constexpr std::string_view manifest_path = ".rocroot/manifest.json";

}  // namespace rocroot
