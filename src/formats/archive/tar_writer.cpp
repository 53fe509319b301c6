// libarchive writes the tar headers, and hands every byte on to a Compressor. A large file is mapped in
// pieces. When libarchive hands such a piece back unchanged, the compressor gets the mapping itself, and
// nothing is copied.
#include "formats/archive/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/in_parallel.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "formats/archive/git_ids.h"

namespace rocroot {
namespace {

class TarWriter {
 public:
  explicit TarWriter(Compressor& compressor) : compressor_(compressor) {
    // GNU's format takes names as bytes, whatever the locale. No blocking saves a copy of every byte.
    check(archive_write_set_format_gnutar(archive_.get()));
    check(archive_write_set_bytes_per_block(archive_.get(), 0));
    check(archive_write_open(archive_.get(), this, nullptr, on_write, nullptr));
  }
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;
  // Otherwise freeing it after a failure would pad out the current member.
  ~TarWriter() { archive_write_fail(archive_.get()); }

  void begin(const TreePath& path, const Entry& entry, uint64_t time, const TreePath* same_file) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                          archive_entry_free);
    archive_entry_set_pathname(header.get(), path.str().c_str());
    unsigned type = AE_IFDIR;
    if (entry.is_file()) type = AE_IFREG;
    if (entry.is_link()) type = AE_IFLNK;
    archive_entry_set_filetype(header.get(), type);
    archive_entry_set_perm(header.get(), entry.mode);
    archive_entry_set_mtime(header.get(), static_cast<time_t>(time), 0);
    archive_entry_set_size(header.get(),
                           entry.is_file() && !same_file ? static_cast<la_int64_t>(entry.content->size) : 0);
    if (entry.is_link()) archive_entry_set_symlink(header.get(), entry.target.c_str());
    if (same_file) archive_entry_set_hardlink(header.get(), same_file->str().c_str());
    check(archive_write_header(archive_.get(), header.get()));
  }

  void add(std::string_view bytes) { check(archive_write_data(archive_.get(), bytes.data(), bytes.size())); }
  void add_mapped(std::shared_ptr<const Mapping> mapping) {
    mapping_ = std::move(mapping);
    add(mapping_->bytes());
    mapping_.reset();
  }

  void finish() { check(archive_write_close(archive_.get())); }

 private:
  void check(la_ssize_t status) {
    if (failure_) std::rethrow_exception(failure_);
    if (status < 0) fail("cannot write the archive: {}", archive_error_string(archive_.get()));
  }

  static la_ssize_t on_write(archive* /*archive*/, void* self, const void* bytes, size_t size) {
    auto& writer = *static_cast<TarWriter*>(self);
    try {
      const std::string_view written(static_cast<const char*>(bytes), size);
      if (writer.mapping_ && writer.mapping_->bytes().data() == bytes &&
          writer.mapping_->bytes().size() == size) {
        writer.compressor_.add_mapped(writer.mapping_);
      } else {
        writer.compressor_.add(written);
      }
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      writer.failure_ = std::current_exception();
      return -1;
    }
  }

  Compressor& compressor_;
  std::shared_ptr<const Mapping> mapping_;  // on its way through libarchive
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_write_new(), archive_write_free};
};

void add_file(TarWriter& tar, const File& file, uint64_t size, Progress& progress) {
  // A small piece compresses better with its neighbours, and a large one faster where it lies.
  constexpr uint64_t smallest_mapped = 4 << 20;
  const auto fail_changed = [&] { fail("{} changed while it was being archived", printable(file.name())); };
  if (file.size() != size) fail_changed();
  uint64_t offset = 0;
  while (size - offset >= smallest_mapped) {
    check_interrupt();
    // If the file has left the page cache, this thread waits for the disk and the compressing ones do not.
    const uint64_t piece = std::min<uint64_t>(size - offset, Compressor::largest_mapped);
    tar.add_mapped(std::make_shared<const Mapping>(file, piece, offset, Mapping::Read::now));
    offset += piece;
    progress.advance(piece);
  }
  const uint64_t end = file.for_each_block([&](std::string_view block) { tar.add(block); }, offset, size);
  if (end != size) fail_changed();
  progress.advance(size - offset);
}

// Names that share content and mode are hard links in the archive.
class FirstNames {
 public:
  // The earlier name of this entry's file, or null.
  const TreePath* add(const TreePath& path, const Entry& entry) {
    if (!entry.is_file()) return nullptr;
    const auto [place, is_first] = names_.try_emplace({entry.content.get(), entry.mode}, &path);
    return is_first ? nullptr : place->second;
  }

 private:
  std::map<std::pair<const Content*, uint32_t>, const TreePath*> names_;
};

void write_tar(const Tree& tree, const fs::path& folder, uint64_t time, Compressor& compressor,
               Progress& progress) {
  TarWriter tar(compressor);
  const File root(folder, O_RDONLY | O_DIRECTORY);
  FirstNames first_names;
  for (const auto& [path, entry] : tree) {
    const TreePath* same_file = first_names.add(path, entry);
    tar.begin(path, entry, time, same_file);
    if (same_file) {
      progress.advance(entry.content->size);
    } else if (entry.is_file()) {
      add_file(tar, File(root, path.str(), O_RDONLY), entry.content->size, progress);
    }
  }
  tar.finish();
  compressor.finish();
}

}  // namespace

std::string archive_identity(const Tree& tree, const Packing& packing) {
  Hasher hasher;
  hasher.add_field(fmt::format("{} {} {} {}", static_cast<int>(packing.format),
                               static_cast<int>(packing.effort),
                               compression_for(packing.format).library_version, packing.time));
  FirstNames first_names;
  for (const auto& [path, entry] : tree) {
    const TreePath* same_file = first_names.add(path, entry);
    hasher.add_field(path.str());
    hasher.add_field(fmt::format("{} {:o}", static_cast<int>(entry.type), entry.mode));
    hasher.add_field(entry.is_file() ? entry.content->sha256 : entry.target);
    hasher.add_field(same_file ? same_file->str() : "");
  }
  return hasher.finish();
}

ArchiveDigests write_archive(const Tree& tree, const fs::path& folder, const Packing& packing,
                             const File& out) {
  ArchiveDigests digests;
  Hasher packed;
  Progress progress("packing " + printable(fs::path(out.name()).filename().native()), ProgressUnit::bytes,
                    tree.bytes());
  const auto write = [&](std::string_view bytes) {
    out.write_at(digests.size, bytes);
    packed.add(bytes);
    digests.size += bytes.size();
  };
  const auto compressor = compression_for(packing.format).start(write, packing.effort);
  in_parallel([&] { write_tar(tree, folder, packing.time, *compressor, progress); },
              [&] { digests.git_tree_sha1 = git_tree_sha1(tree, folder); });
  digests.sha256 = packed.finish();
  return digests;
}

}  // namespace rocroot
