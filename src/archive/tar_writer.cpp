#include "archive/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include "archive/git_ids.h"
#include "base/containers.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"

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
    archive_entry_set_filetype(header.get(), entry.is_file()   ? AE_IFREG
                                             : entry.is_link() ? AE_IFLNK
                                                               : AE_IFDIR);
    archive_entry_set_perm(header.get(), entry.mode);
    archive_entry_set_mtime(header.get(), static_cast<time_t>(time), 0);
    archive_entry_set_size(header.get(),
                           entry.is_file() && !same_file ? static_cast<la_int64_t>(entry.content->size) : 0);
    if (entry.is_link()) archive_entry_set_symlink(header.get(), entry.target.c_str());
    if (same_file) archive_entry_set_hardlink(header.get(), same_file->str().c_str());
    check(archive_write_header(archive_.get(), header.get()));
  }

  void add(std::string_view bytes) { check(archive_write_data(archive_.get(), bytes.data(), bytes.size())); }
  void finish() { check(archive_write_close(archive_.get())); }

 private:
  void check(la_ssize_t status) {
    if (failure_) std::rethrow_exception(failure_);
    if (status < 0) fail("cannot write the archive: {}", archive_error_string(archive_.get()));
  }

  static la_ssize_t on_write(archive* /*archive*/, void* self, const void* bytes, size_t size) {
    auto& writer = *static_cast<TarWriter*>(self);
    try {
      writer.compressor_.add({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      writer.failure_ = std::current_exception();
      return -1;
    }
  }

  Compressor& compressor_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_write_new(), archive_write_free};
};

void write_tar(const Tree& tree, const fs::path& folder, uint64_t time, Compressor& compressor) {
  TarWriter tar(compressor);
  std::map<std::pair<const Content*, uint32_t>, TreePath> first_names;
  for (const auto& [path, entry] : tree) {
    const std::pair inode(entry.content.get(), entry.mode);
    const TreePath* same_file = lookup(first_names, inode);
    tar.begin(path, entry, time, same_file);
    if (!entry.is_file() || same_file) continue;
    first_names[inode] = path;
    uint64_t size = 0;
    for_each_block(folder / path.str(), [&](std::string_view block) {
      tar.add(block);
      size += block.size();
    });
    if (size != entry.content->size) fail("{} changed while it was being archived", shown(path));
  }
  tar.finish();
  compressor.finish();
}

}  // namespace

ArchiveDigests write_archive(const Tree& tree, const fs::path& folder, ArchiveFormat format, uint64_t time,
                             const File& out) {
  ArchiveDigests digests;
  Hasher packed;
  const auto compressor = make_compressor(format, [&](std::string_view bytes) {
    out.write_at(digests.size, bytes);
    packed.add(bytes);
    digests.size += bytes.size();
  });
  parallel_for(2, [&](size_t job) {
    if (job == 0) return write_tar(tree, folder, time, *compressor);
    digests.git_tree_sha1 = git_tree_sha1(tree, folder);
  });
  digests.sha256 = packed.finish();
  return digests;
}

}  // namespace rocroot
