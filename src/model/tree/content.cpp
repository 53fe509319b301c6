#include "model/tree/content.h"

#include <fcntl.h>

#include <map>

#include "base/error.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/text.h"

namespace rocroot {
namespace {

// Up to this size, copying bytes is cheaper than mapping and unmapping them.
constexpr uint64_t largest_read_at_once = 256 << 10;

[[noreturn]] void fail_changed(const std::string& path) {
  fail("{} changed while it was in use", printable(path));
}

File open_in_folder(const InFolder& place, uint64_t size) {
  // O_NONBLOCK, so that a pipe put in the file's place is not waited for.
  File file(place.path, O_RDONLY | O_NONBLOCK);
  if (file.size() != size) fail_changed(place.path);
  return file;
}

// Hashes the very bytes that it writes, so that a change at any moment is noticed.
void copy_from_folder(const Content& content, const InFolder& place, const File& to) {
  Hasher hasher;
  uint64_t copied = 0;
  open_in_folder(place, content.size).for_each_block([&](std::string_view block) {
    hasher.add(block);
    to.write_at(copied, block);
    copied += block.size();
  });
  const bool has_other_hash = !content.sha256.empty() && hasher.finish() != content.sha256;
  if (copied != content.size || has_other_hash) fail_changed(place.path);
}

const InArchive* place_in_archive(const Content& content) {
  return content.size > 0 ? std::get_if<InArchive>(&content.place) : nullptr;
}

void copy_one_by_one(const std::vector<const ContentCopy*>& copies) {
  Progress progress("writing files", ProgressUnit::bytes);
  for (const ContentCopy* copy : copies) progress.add_to_total(copy->content->size);
  parallel_for_runs(copies.size(), [&](size_t i) {
    File file(copies[i]->path, O_WRONLY | O_CREAT | O_EXCL);
    copy_content(*copies[i]->content, file);
    file.close();
    progress.advance(copies[i]->content->size);
  });
}

}  // namespace

OpenContent::OpenContent(const File& file, uint64_t offset, uint64_t size) {
  if (size > largest_read_at_once) {
    if (file.size() < offset + size) fail_changed(file.name());
    const auto mapping = std::make_shared<const Mapping>(file, offset + size);
    bytes_ = mapping->bytes().substr(offset);
    owner_ = mapping;
    return;
  }
  const auto text = std::make_shared<std::string>(size, '\0');
  if (file.read_at(offset, *text) != size) fail_changed(file.name());
  bytes_ = *text;
  owner_ = text;
}

Content staged_content(File file) {
  const std::string path = file.name();
  file.close();
  return {.size = File(path, O_RDONLY).size(), .sha256 = sha256_of_file(path), .place = Staged{path}};
}

Content content_in_memory(std::string bytes) {
  Content content{.size = bytes.size(), .sha256 = sha256(bytes)};
  content.place = InMemory{std::make_shared<const std::string>(std::move(bytes))};
  return content;
}

OpenContent open_content(const Content& content) {
  if (content.size == 0) return {};
  if (const auto* memory = std::get_if<InMemory>(&content.place)) return OpenContent(memory->bytes);
  if (const auto* archived = std::get_if<InArchive>(&content.place))
    return archived->archive->open(archived->file);
  if (const auto* staged = std::get_if<Staged>(&content.place))
    return {File(staged->path, O_RDONLY), staged->packed_at.value_or(0), content.size};
  if (const auto* theirs = std::get_if<InFolder>(&content.place)) {
    OpenContent opened(open_in_folder(*theirs, content.size), 0, content.size);
    if (!content.sha256.empty() && sha256(opened.bytes()) != content.sha256) fail_changed(theirs->path);
    return opened;
  }
  fail("a manifest does not hold the bytes of its files; give the tarball, tree or recipe");
}

OpenContent open_content_without(const Content& content, const std::vector<ByteRange>& unneeded) {
  const InArchive* archived = place_in_archive(content);
  return archived ? archived->archive->open_without(archived->file, unneeded) : open_content(content);
}

std::string read_content(const Content& content) { return std::string(open_content(content).bytes()); }

void copy_content(const Content& content, const File& to) {
  const auto* staged = std::get_if<Staged>(&content.place);
  if (const InArchive* archived = place_in_archive(content)) {
    archived->archive->unpack({{archived->file, to.name()}});
  } else if (const auto* theirs = std::get_if<InFolder>(&content.place)) {
    copy_from_folder(content, *theirs, to);
  } else if (staged && !staged->packed_at) {
    copy_file(staged->path, to);
  } else {
    to.write_at(0, open_content(content).bytes());
  }
}

std::string sha256_of(const Content& content) {
  return content.sha256.empty() ? sha256(open_content(content).bytes()) : content.sha256;
}

void prefetch_contents(const std::vector<const Content*>& contents) {
  std::map<Unpacker*, std::vector<size_t>> files_by_archive;
  for (const Content* content : contents) {
    if (const InArchive* archived = place_in_archive(*content))
      files_by_archive[archived->archive.get()].push_back(archived->file);
  }
  const std::vector batches(files_by_archive.begin(), files_by_archive.end());
  parallel_for(batches.size(), [&](size_t i) {
    const auto& [archive, files] = batches[i];
    archive->prefetch(files);
  });
}

void copy_contents(const std::vector<ContentCopy>& copies) {
  std::map<Unpacker*, std::vector<Unpacker::Order>> orders_by_archive;
  std::vector<const ContentCopy*> others;
  for (const ContentCopy& copy : copies) {
    if (const InArchive* archived = place_in_archive(*copy.content)) {
      orders_by_archive[archived->archive.get()].push_back({archived->file, copy.path});
    } else {
      others.push_back(&copy);
    }
  }
  copy_one_by_one(others);
  const std::vector batches(orders_by_archive.begin(), orders_by_archive.end());
  parallel_for(batches.size(), [&](size_t i) {
    const auto& [archive, orders] = batches[i];
    archive->unpack(orders);
  });
}

}  // namespace rocroot
