// The archive is not hashed as a whole again, since all that is taken from it is checked against the index.
// So any copy will do, and these are tried in turn until one gives the right bytes:
//
//  1. A file on this machine.
//  2. When streaming, the ranges that hold the files, from each mirror and then from the source's own URL.
//  3. The whole archive, fetched and checked against its pin as on a first read. Its errors are the ones that
//     the user sees.
#include "source/index/archive_copies.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/parallel.h"
#include "source/fetch/download.h"
#include "source/fetch/fetch.h"

namespace rocroot {
namespace {

// Enough to keep a fast link busy while some wait for their first byte.
constexpr unsigned connections_for_ranges = 8;

// Says whether the job came to its end. Another copy would not cure a full disk or an interrupt.
bool succeeds(const std::function<void()>& job, const std::function<void(const Error&)>& on_failure) {
  try {
    job();
    return true;
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::machine) throw;
    on_failure(error);
    return false;
  }
}

ByteSource bytes_of_download(Download::Settings settings) {
  const auto position = std::make_shared<uint64_t>(settings.range->offset);
  const auto download = std::make_shared<Download>(std::move(settings));
  return [download, position](std::span<char> buffer) {
    const size_t count = download->read_at(*position, buffer);
    *position += count;
    return count;
  };
}

}  // namespace

ArchiveCopies::ArchiveCopies(const Index& index, ArchiveAccess access)
    : index_(index), access_(std::move(access)), urls_(urls_of(access_.source, access_.fetch)) {}

void ArchiveCopies::extract(const Extraction& wanted) {
  if (wanted.empty()) return;
  const Streaming streaming = access_.fetch.streaming;
  const bool has_ranges =
      all_of(wanted, [&](const auto& each) { return can_be_entered_for(index_, each.first); });
  bool asks_for_ranges = has_ranges && streaming == Streaming::always;
  if (streaming == Streaming::where_it_saves) {
    packed_bytes_wanted_ += has_ranges ? packed_bytes_for(index_, wanted) : index_.packed_size;
    const bool wants_most = packed_bytes_wanted_ > index_.packed_size / 2;
    asks_for_ranges = has_ranges && !(wants_most && cache_has_room_for(index_.packed_size));
  }

  bool trusts_map = true;
  const std::shared_ptr<const File> file = open_copy_at_hand();
  const bool is_done = (file && succeeds([&] { extract_from(*file, wanted, true); },
                                         [&](const Error&) { trusts_map = false; })) ||
                       (asks_for_ranges && extract_from_servers(wanted));
  if (!is_done) fetch_and_extract(wanted, trusts_map && !asks_for_ranges);
  if (streaming == Streaming::where_it_saves && !(asks_for_ranges && is_done))
    note_download_is_worth_keeping(access_.source.sha256);
}

// It is opened for each extraction, since a recipe may have more sources than a process may have open files.
std::shared_ptr<const File> ArchiveCopies::open_copy_at_hand() const {
  if (access_.temporary_copy) return access_.temporary_copy;
  std::shared_ptr<const File> file;
  if (const std::optional<fs::path> path = copy_at_hand(access_.source, access_.fetch)) {
    try {
      file = std::make_shared<const File>(*path, O_RDONLY | O_NONBLOCK);
    } catch (const Error&) {
      return nullptr;  // as when the cache was pruned just now
    }
  }
  return file;
}

bool ArchiveCopies::extract_from_servers(const Extraction& wanted) {
  for (; !urls_.empty(); urls_.erase(urls_.begin())) {
    const std::string& url = urls_.front();
    Connections connections;
    const OpenRange open = [&](ByteRange range) {
      return bytes_of_download({.url = url,
                                .options = access_.fetch,
                                .is_pinned = true,
                                .range = range,
                                .connections = &connections});
    };
    Progress progress("downloading parts of " + label(), ProgressUnit::bytes);
    const auto tell = [&](const Error& error) {
      log(fmt::format("cannot take ranges from {}: {}", printable(redact_url(url)), error.message()));
    };
    if (succeeds([&] { extract_ranges(open, connections_for_ranges, index_, wanted, progress); }, tell))
      return true;
  }
  return false;
}

void ArchiveCopies::fetch_and_extract(const Extraction& wanted, bool trusts_map) {
  bool is_done = false;
  const Fetched fetched = fetch(access_.source, access_.fetch, Reread::whole, [&](const ByteSource& bytes) {
    // With no streaming there will be a file, from which the work can be shared among the cores.
    if (access_.fetch.streaming == Streaming::never) return;
    const auto [format, stream] = with_its_format(bytes);
    is_done = format->read_stream != nullptr;
    if (!is_done) return;
    Progress progress("unpacking " + label(), ProgressUnit::bytes);
    const auto read = [&format = format, &stream = stream](const ArchiveVisitor& visitor) {
      format->read_stream(stream, visitor);
    };
    extract_in_order(read, index_, wanted, progress);
  });
  // A local copy that is damaged must not be tried again.
  if (fetched.is_temporary || !trusts_map) access_.temporary_copy = fetched.file;
  if (is_done) return;
  with_context(label() + " changed while it was in use",
               [&] { extract_from(*fetched.file, wanted, trusts_map); });
}

void ArchiveCopies::extract_from(const File& archive, const Extraction& wanted, bool trusts_map) const {
  Progress progress("unpacking " + label(), ProgressUnit::bytes);
  Extraction by_range;
  Extraction in_order;
  for (const auto& [file, each] : wanted)
    (trusts_map && can_be_entered_for(index_, file) ? by_range : in_order)[file] = each;
  const OpenRange open = [&](ByteRange range) { return bytes_of_file(archive, range.offset, range.end()); };
  extract_ranges(open, job_count(), index_, by_range, progress);
  extract_in_order([&](const ArchiveVisitor& visitor) { read_archive(archive, visitor); }, index_, in_order,
                   progress);
}

std::string ArchiveCopies::label() const { return printable(access_.source.file_name()); }

}  // namespace rocroot
