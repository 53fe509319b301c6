#include "source/index/indexer.h"

#include <set>

#include "base/containers.h"
#include "base/error.h"
#include "base/json.h"
#include "formats/inspect/inspector.h"
#include "source/index/scanner.h"

namespace rocroot {
namespace {

// Archivers on macOS put a file's extended attributes in a file ._NAME that starts with these bytes.
constexpr std::string_view apple_double_magic{"\0\5\26\7", 4};

// While an archive is indexed, content says nothing but which of its files this is.
Entry entry_for_file(size_t number, uint32_t mode) {
  return Entry::file(std::make_shared<Content>(Content{.place = InArchive{nullptr, number}}), mode);
}

size_t file_number_of(const Entry& entry) { return std::get<InArchive>(entry.content->place).file; }

class Indexer {
 public:
  explicit Indexer(const Keep& keep) : keep_(keep), scanner_(keep.staging, keep.git_blob_ids) {}

  ArchiveVisitor visitor() {
    return {.next_block = [this] { return scanner_.next_block(); },
            .member = [this](ArchiveMember member) { return add_member(std::move(member)); },
            .bytes = [this](std::string_view bytes) { add_bytes(bytes); },
            .hole = [this](uint64_t size) { scanner_.add_zeros(size); },
            .map = &index_.map};
  }

  FirstRead finish() {
    std::map<size_t, Staged> staged = scanner_.finish();
    for (const auto& [link, first_name] : early_hard_links_) {
      if (!bind_hard_link(link, first_name))
        fail("the hard link {} names {}, which is no file of the archive", shown(link), shown(first_name));
    }
    for (const auto& [path, entry] : tree_) {
      size_t file = entry.is_file() ? file_number_of(entry) : 0;
      if (entry.is_file() && apple_doubles_.contains(file)) continue;
      if (const size_t* with_bytes = lookup(bytes_came_later_, file)) file = *with_bytes;
      index_.entries.push_back({path, entry.type, entry.mode, entry.target, file});
      if (entry.is_file() && inspector().kind_of(path) != kinds_[file])
        index_.entries.back().own_facts.emplace();
    }
    return {std::move(index_), std::move(staged)};
  }

 private:
  struct HardLink {
    TreePath link;
    TreePath first_name;
  };

  // Says whether the member's bytes are wanted.
  bool add_member(ArchiveMember member) {
    const Entry* earlier = tree_.find(member.path);
    if (earlier && earlier->type != member.type && !earlier->is_directory() && !member.same_file) {
      fail("{} is in the archive twice, as a {} and as a {}", shown(member.path), name_of(earlier->type),
           name_of(member.type));
    }
    if (member.has_bytes()) {
      add_file(std::move(member));
      return true;
    }
    if (member.same_file) {
      if (!bind_hard_link(member.path, *member.same_file))
        early_hard_links_.push_back({member.path, *member.same_file});
    } else if (member.type == EntryType::symlink) {
      tree_.put(member.path, Entry::link(std::move(member.target)));
    } else {
      tree_.put(member.path, Entry());
    }
    return false;
  }

  void add_file(ArchiveMember member) {
    const size_t number = index_.files.size();
    const Entry* first_name = member.same_file ? tree_.find(*member.same_file) : nullptr;
    if (first_name && first_name->is_file()) bytes_came_later_[file_number_of(*first_name)] = number;
    tree_.put(member.path, entry_for_file(number, member.mode));

    IndexedFile& file = index_.files.emplace_back(IndexedFile{.size = member.size, .offset = member.offset});
    may_be_apple_double_ = member.path.name().starts_with("._");
    const bool is_barred = keep_.bars_from_disk && keep_.bars_from_disk(member.path);
    kinds_.push_back(inspector().kind_of(member.path));
    scanner_.begin({std::move(member.path), number, &file, !is_barred && keeps(file), is_barred});
  }

  void add_bytes(std::string_view bytes) {
    if (may_be_apple_double_ && apple_double_magic.starts_with(bytes.substr(0, apple_double_magic.size())))
      apple_doubles_.insert(index_.files.size() - 1);
    may_be_apple_double_ = false;
    scanner_.add(bytes);
  }

  bool keeps(const IndexedFile& file) const {
    if (keep_.files != Keep::Files::if_slow_to_read_again) return keep_.files == Keep::Files::all;
    return !file.offset || index_.map.entry_points[0].compression == Compression::xz;
  }

  bool bind_hard_link(const TreePath& link, const TreePath& first_name) {
    const Entry* first = tree_.find(first_name);
    if (!first || first->is_directory()) return false;
    const Entry* earlier = tree_.find(link);
    if (earlier && earlier->is_link() && !first->is_link())
      fail("{} is in the archive twice, as a symlink and as a file", shown(link));
    tree_.put(link, *first);
    return true;
  }

  const Keep& keep_;
  Index index_;
  // A tree refuses a member that would be written through a link.
  Tree tree_;
  std::vector<HardLink> early_hard_links_;     // which came before the file that they name
  std::map<size_t, size_t> bytes_came_later_;  // from an rpm's empty first name to its last
  std::vector<int> kinds_;                     // of the name that each file's facts are read under
  std::set<size_t> apple_doubles_;
  bool may_be_apple_double_ = false;
  // Last, so that its threads stop before the index is destroyed.
  Scanner scanner_;
};

}  // namespace

FirstRead make_index(const std::function<void(const ArchiveVisitor&)>& read, const Keep& keep) {
  Indexer indexer(keep);
  read(indexer.visitor());
  return indexer.finish();
}

}  // namespace rocroot
