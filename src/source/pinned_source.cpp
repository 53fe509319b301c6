#include "source/pinned_source.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/listing.h"
#include "base/log.h"
#include "model/cache_sections.h"
#include "source/fetch/fetch.h"
#include "source/index/unpacker.h"
#include "source/intake.h"

namespace rocroot {
namespace {

// An archive's index, and what else this run has learned of it.
struct IndexedSource {
  FirstRead read;
  Fetched fetched;
};

// What the cache knows of a local archive, other than its index.
class LocalArchive {
 public:
  explicit LocalArchive(const Source& source) {
    std::error_code is_not_a_file;
    size_ = source.is_remote() ? 0 : fs::file_size(source.location, is_not_a_file);
    if (source.is_remote() || is_not_a_file) {
      size_ = 0;
      return;
    }
    path_ = source.location;
    fingerprint_ = fingerprint(path_);
  }

  // 0 if the source is not a local file.
  uint64_t size() const { return size_; }
  bool has_changed() const { return size_ > 0 && fingerprint(path_) != fingerprint_; }

  // Empty unless this very file was hashed, and has not changed since.
  std::string known_sha256() const {
    return size_ > 0 ? load_cached_bytes(index_cache, sha256_key()).value_or("") : "";
  }
  // If so, this may be a copy of it, and hashing is far quicker than indexing.
  bool one_of_its_size_was_indexed() const { return size_ > 0 && load_cached_bytes(index_cache, size_key()); }

  void remember(const std::string& sha256) const {
    if (size_ == 0 || has_changed()) return;
    store_cached_bytes(index_cache, sha256_key(), sha256);
    store_cached_bytes(index_cache, size_key(), sha256);
  }

 private:
  Strings sha256_key() const { return {"sha256 of the file", fingerprint_}; }
  Strings size_key() const { return {"an archive of the size", std::to_string(size_)}; }

  fs::path path_;
  uint64_t size_ = 0;
  std::string fingerprint_;
};

Fetched fetch_without_unpacking(const Source& source, const FetchOptions& options, uint64_t size) {
  return fetch(source, options, Reread::parts, [&](const ByteSource& bytes) {
    Progress progress("checking " + printable(source.file_name()), ProgressUnit::bytes, size);
    std::string buffer(256 << 10, '\0');
    while (const size_t count = bytes(buffer)) progress.advance(count);
  });
}

// Empty if the archive has to be read.
std::optional<IndexedSource> from_cached_index(const Source& source, const LocalArchive& local,
                                               const FetchOptions& options) {
  const bool is_pinned = !source.sha256.empty();
  Fetched fetched{.sha256 = is_pinned ? source.sha256 : local.known_sha256()};
  if (fetched.sha256.empty() && local.one_of_its_size_was_indexed())
    fetched = fetch_without_unpacking(source, options, local.size());
  std::optional<Index> index = fetched.sha256.empty() ? std::nullopt : load_index(fetched.sha256);
  if (!index) return std::nullopt;
  // An index says what the pin stands for. It cannot say that the URL still leads to those bytes.
  if (is_pinned && !is_pin_confirmed(source))
    fetched = fetch_without_unpacking(source, options, local.size());
  return IndexedSource{{std::move(*index)}, std::move(fetched)};
}

IndexedSource read_for_the_first_time(const Source& source, const LocalArchive& local,
                                      const ReadOptions& options) {
  const std::string name = printable(source.file_name());
  IndexedSource result;
  const InputFormat* format = nullptr;
  const Reread reread = options.keep.files == Keep::Files::all ? Reread::nothing : Reread::parts;
  result.fetched = fetch(source, options.fetch, reread, [&](const ByteSource& bytes) {
    ByteSource all;
    std::tie(format, all) = with_its_format(bytes);
    if (!format->read_stream) return;
    Progress progress("reading " + name, ProgressUnit::bytes, local.size());
    const ByteSource stream = [&](std::span<char> buffer) {
      const size_t count = all(buffer);
      progress.advance(count);
      return count;
    };
    result.read = make_index([&](const ArchiveVisitor& visitor) { format->read_stream(stream, visitor); },
                             options.keep);
  });

  if (format->read_file) {
    Progress progress("reading " + name, ProgressUnit::bytes);
    const auto read = [&](const ArchiveVisitor& visitor) {
      ArchiveVisitor counting = visitor;
      counting.bytes = [&](std::string_view bytes) {
        progress.advance(bytes.size());
        visitor.bytes(bytes);
      };
      format->read_file(*result.fetched.file, counting);
    };
    result.read = with_context(name, [&] { return make_index(read, options.keep); });
    // It was hashed in one pass, and read in another.
    if (local.has_changed()) fail("{} changed while it was read", name);
  }
  result.read.index.is_system_package = format->is_system_package;
  result.read.index.packed_size = result.fetched.size;
  if (!result.read.staged.empty()) note_download_is_worth_keeping(result.fetched.sha256);
  return result;
}

// A hard link comes after the bytes of its file have gone by, so its own facts take a second look.
void read_facts_of_hard_links(Index& index, const PlaceContent& place) {
  std::deque<Content> contents;
  std::vector<const Content*> wanted;
  std::vector<IndexedEntry*> links;
  for (IndexedEntry& entry : index.entries) {
    if (!entry.own_facts || !inspector().may_want(entry.path)) continue;
    place(contents.emplace_back(Content{.size = index.files[entry.file].size}), entry);
    wanted.push_back(&contents.back());
    links.push_back(&entry);
  }
  prefetch_contents(wanted);
  for (size_t i = 0; i < links.size(); ++i) {
    const OpenContent opened = open_content(contents[i]);
    if (inspector().wants(links[i]->path, opened.bytes().substr(0, Inspector::head_size)))
      links[i]->own_facts = pack_facts(inspector().read(links[i]->path, opened.bytes()).get());
  }
}

SourceTree read_archive_source(const Source& source, const ReadOptions& options) {
  const LocalArchive local(source);
  std::optional<IndexedSource> indexed = from_cached_index(source, local, options.fetch);
  const bool is_first_read = !indexed;
  if (is_first_read) indexed = read_for_the_first_time(source, local, options);
  const Fetched& fetched = indexed->fetched;
  if (fetched.file && fetched.file->name() == source.location) local.remember(fetched.sha256);

  Source pinned = source;
  pinned.sha256 = fetched.sha256;
  const auto index = std::make_shared<Index>(std::move(indexed->read.index));
  const auto unpacker = make_unpacker(
      index, {pinned, options.fetch, fetched.is_temporary ? fetched.file : nullptr, options.keep.staging});
  const auto place = [&](Content& content, const IndexedEntry& entry) {
    content.source = options.source_number;
    if (const std::optional<std::string>& bytes = index->files[entry.file].bytes) {
      content.place = InMemory{std::shared_ptr<const std::string>(index, &*bytes)};
    } else if (const Staged* staged = lookup(indexed->read.staged, entry.file)) {
      content.place = *staged;
    } else {
      content.place = InArchive{unpacker, entry.file};
    }
  };
  if (is_first_read) {
    read_facts_of_hard_links(*index, place);
    store_index(fetched.sha256, *index);
  }
  SourceTree result{take_tree(*index, place), fetched.sha256};
  result.packed_size = index->packed_size;
  if (index->is_system_package) result.container = Container::system_package;
  return result;
}

Index index_folder(const fs::path& folder) {
  Index index;
  for (const auto& [path, entry] : read_directory(folder, {.inspector = inspector(), .hash = true})) {
    index.entries.push_back({path, entry.type, entry.mode, entry.target, index.files.size()});
    if (!entry.is_file()) continue;
    index.files.push_back({.size = entry.content->size,
                           .sha256 = entry.content->sha256,
                           .facts = pack_facts(entry.content->facts.get())});
  }
  return index;
}

SourceTree read_folder_source(const Source& source, const ReadOptions& options) {
  const std::string state = fingerprint(source.location);
  std::optional<Index> index = load_index(state);
  if (!index) {
    index = index_folder(source.location);
    if (fingerprint(source.location) != state)
      fail("{} changed while it was read", printable(source.location));
    store_index(state, *index);
  }
  const auto place = [&](Content& content, const IndexedEntry& entry) {
    content.source = options.source_number;
    content.place = InFolder{source.location + '/' + entry.path.str()};
  };
  SourceTree result{.tree = take_tree(*index, place), .container = Container::folder};
  result.sha256 = sha256_of_tree(result.tree);
  if (!source.sha256.empty() && source.sha256 != result.sha256) {
    fail_with_hint(
        fmt::format(
            "the folder {} is not as it was pinned: sha256 mismatch\n    expected {}\n    got      {}",
            printable(source.location), source.sha256, result.sha256),
        "if it was meant to change, pin it again with `rocroot bump RECIPE --url FOLDER --against OUTPUT "
        "--write`");
  }
  return result;
}

}  // namespace

SourceTree read_source(const Source& source, const ReadOptions& options) {
  return source.is_folder() ? read_folder_source(source, options) : read_archive_source(source, options);
}

uint64_t check_source(const Source& source, const FetchOptions& options) {
  if (source.is_folder()) return read_folder_source(source, {}).tree.bytes();
  const LocalArchive local(source);
  // What is streamed is not kept, so its index is all that a later run can gain.
  if (options.streaming == Streaming::never || !source.is_remote() || load_index(source.sha256))
    return fetch_without_unpacking(source, options, local.size()).size;
  return read_archive_source(source, {options}).packed_size;
}

std::string sha256_of_tree(const Tree& tree) {
  Hasher hasher;
  for (const auto& [path, entry] : tree) {
    std::string kind = "directory";
    std::string value;
    if (entry.is_link()) {
      kind = "symlink";
      value = entry.target;
    } else if (entry.is_file()) {
      kind = entry.mode == 0755 ? "executable" : "file";
      value = entry.content->sha256;
    }
    hasher.add(fmt::format("{}{}{}{}{}{}", path.str(), '\0', kind, '\0', value, '\0'));
  }
  return hasher.finish();
}

}  // namespace rocroot
