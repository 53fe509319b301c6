// The order of places is: a local source itself; the cache; the mirrors; a remote source itself.
#include "source/fetch/fetch.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/url.h"
#include "base/work_folder.h"
#include "formats/archive/archive_reader.h"
#include "model/cache_sections.h"
#include "source/fetch/checked_read.h"
#include "source/fetch/download.h"
#include "source/fetch/pin_record.h"

namespace rocroot {
namespace {

fs::path cached_download(const std::string& name) { return cache_folder(tarball_cache) / name; }

fs::path spare_mark(const std::string& sha256) { return cached_download(sha256 + ".spare"); }

// A download may take half of what is free. The rest is for the files that come out of it.
uint64_t room_for_a_download(const fs::path& folder) {
  std::error_code unknown;
  const uint64_t free = fs::space(folder, unknown).available;
  return unknown ? 0 : free / 2;
}

// A mirror is a folder, or else the whole URL or path of the file.
std::string place_in_mirror(std::string_view mirror, const std::string& file_name) {
  const std::string_view folder = is_http(mirror) ? before(mirror, "?") : mirror;
  const std::string_view query = mirror.substr(folder.size());
  const std::string name = is_http(mirror) ? escape_url_part(file_name) : file_name;
  if (folder.ends_with("/" + name)) return std::string(mirror);
  return fmt::format("{}{}{}{}", folder, folder.ends_with('/') ? "" : "/", name, query);
}

Strings places_in_mirrors(const Source& source, const FetchOptions& options) {
  Strings mirrors = options.mirrors;
  append(mirrors, source.mirrors);
  Strings places;
  for (const std::string& mirror : mirrors)
    places.push_back(place_in_mirror(url_or_path(mirror), source.file_name()));
  return places;
}

bool holds_version(std::string_view file_name) {
  for (size_t i = 2; i < file_name.size(); ++i) {
    if (is_digit(file_name[i - 2]) && file_name[i - 1] == '.' && is_digit(file_name[i])) return true;
  }
  return false;
}

// The lock is on the partial file itself, which its holder may rename or remove.
File lock_partial_download(const fs::path& path) {
  while (true) {
    File file(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
    file.lock("another rocroot to finish this download");
    const auto named = status_of(path);
    if (named && named->st_ino == file.status().st_ino) return file;
  }
}

// The file that a download is written to.
struct Partial {
  std::shared_ptr<const File> file;  // null if it is streamed
  fs::path path;                     // in the cache; empty for a temporary file
  bool could_not_be_written = false;
  bool server_has_ranges = false;

  void discard() const {
    if (!path.empty()) unlink(path.c_str());
  }
};

class Fetcher {
 public:
  Fetcher(const Source& source, const FetchOptions& options, Reread reread, const Consumer& consume)
      : source_(source),
        options_(options),
        reread_(reread),
        consume_(consume),
        place_(place_digest(source)) {}

  Fetched run() const {
    const bool is_at_hand = !source_.is_remote() && status_of(source_.location);
    if (!is_at_hand) {
      if (const auto cached = from_cache()) return accept(*cached);
    }
    const PinRecord record = is_pinned() ? read_pin_record(source_.sha256, place_) : PinRecord();
    const bool is_in_doubt = !is_at_hand && !record.has_this_place && !record.other_names.empty();
    const Strings places = places_to_try(record);
    Strings problems;
    for (const std::string& place : places) {
      const FetchAttempt attempt = from(place);
      if (attempt.problem.empty()) return accept(attempt);
      problems.push_back(fmt::format("{}: {}", printable(redact_url(place)), attempt.problem));
      if (&place != &places.back()) log(problems.back());
    }
    const std::string message =
        fmt::format("cannot fetch {}\n  {}", printable(source_.file_name()), join(problems, "\n  "));
    if (!is_in_doubt) fail("{}", message);
    fail_with_hint(message, fmt::format("this sha256 is that of {} from another URL. If you changed the "
                                        "version, change the sha256 too, or use `rocroot bump`. If the file "
                                        "has only moved, fetch it once from its new place",
                                        join_some(record.other_names, 2)));
  }

 private:
  bool is_pinned() const { return !source_.sha256.empty(); }

  Strings places_to_try(const PinRecord& record) const {
    // A mirror is asked by file name. If two URLs share a name with no version in it, as 1.0/rocm.tar and
    // 2.0/rocm.tar do, the mirror's file does not show which of them the hash belongs to.
    const std::string name = source_.file_name();
    const bool name_is_ambiguous = source_.is_remote() && !record.has_this_place && !holds_version(name) &&
                                   contains(record.other_names, printable(name));
    Strings places = name_is_ambiguous ? Strings() : places_in_mirrors(source_, options_);
    places.insert(source_.is_remote() ? places.end() : places.begin(), source_.location);
    return places;
  }

  Fetched accept(const FetchAttempt& attempt) const {
    if (attempt.rejection)
      with_context(printable(source_.file_name()), [&] { std::rethrow_exception(attempt.rejection); });
    // A streamed download leaves only its index, which a recipe that is then pinned to it may use.
    if (is_pinned() || source_.is_remote())
      add_to_pin_record(attempt.fetched.sha256, place_, source_.file_name());
    return attempt.fetched;
  }

  std::optional<FetchAttempt> from_cache() const {
    const fs::path path = cached_download(source_.sha256);
    if (!is_pinned() || access(path.c_str(), R_OK) != 0) return std::nullopt;
    if (!read_pin_record(source_.sha256, place_).has_this_place) return std::nullopt;
    touch_cached(path);
    FetchAttempt attempt = read_checked(path, source_.sha256, consume_);
    if (attempt.problem.empty()) return attempt;
    log(fmt::format("the cached copy of {} is damaged; dropping it", source_.file_name()));
    unlink(path.c_str());
    return std::nullopt;
  }

  FetchAttempt from(const std::string& place) const {
    if (!is_http(place)) return read_checked(fs::path(place), source_.sha256, consume_);
    if (options_.offline) {
      const bool has_the_hash = is_pinned() && access(cached_download(source_.sha256).c_str(), R_OK) == 0;
      const std::string state =
          has_the_hash ? "the cache has this sha256, but not from this URL" : "not in the cache";
      return {.problem = state + ", and --offline forbids a download"};
    }
    try {
      return from_network(place);
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::machine) throw;
      return {.problem = error.what()};
    }
  }

  // Its name holds the place as well as the pin. Bytes from the old version's URL must not count as the
  // start, or the whole, of the new version's.
  std::optional<Partial> partial_in_cache() const {
    if (!cache_is_writable(tarball_cache)) return std::nullopt;
    const fs::path path = cached_download(source_.sha256 + place_ + ".part");
    try {
      return Partial{std::make_shared<const File>(lock_partial_download(path)), path};
    } catch (const Error&) {
      check_interrupt();
      return std::nullopt;  // the cache is full, or the file is another user's
    }
  }

  FetchAttempt from_network(const std::string& url) const {
    if (auto partial = options_.streaming == Streaming::always ? std::nullopt : partial_in_cache()) {
      if (const auto finished_meanwhile = from_cache()) {
        partial->discard();
        return *finished_meanwhile;
      }
      // Only a pin can vouch for bytes that an earlier run left.
      if (!is_pinned()) partial->file->truncate(0);
      try {
        return download_and_keep(url, *partial);
      } catch (const Error&) {
        if (partial->could_not_be_written || partial->file->size() == 0) partial->discard();
        if (!partial->could_not_be_written) throw;
      }
    }
    if (options_.streaming != Streaming::never) {
      Partial none;
      return download(url, none);
    }
    log(fmt::format("the cache {} is full or cannot be written, so this download is not kept",
                    cache_root().native()));
    Partial temporary{std::make_shared<const File>(File::temporary(temporary_folder()))};
    return download(url, temporary);
  }

  static void mark_as_spare(const std::string& sha256) {
    try {
      replace_file(spare_mark(sha256), "");
    } catch (const Error&) {
      return;  // the cache is full
    }
  }

  FetchAttempt download_and_keep(const std::string& url, Partial& partial) const {
    FetchAttempt attempt = download(url, partial);
    const bool is_worth_keeping = attempt.problem.empty() && (is_pinned() || !attempt.rejection);
    if (is_worth_keeping) {
      // Recorded before the lock is let go, so that a run that waits for it finds the download.
      add_to_pin_record(attempt.fetched.sha256, place_, source_.file_name());
      const fs::path kept = cached_download(attempt.fetched.sha256);
      if (rename(partial.path.c_str(), kept.c_str()) != 0) partial.discard();
      if (options_.streaming == Streaming::where_it_saves && partial.server_has_ranges)
        mark_as_spare(attempt.fetched.sha256);
    } else {
      partial.discard();
    }
    partial.file->unlock();
    return attempt;
  }

  // Starts again, once, if a file that was put together from several responses turns out wrong.
  FetchAttempt download(const std::string& url, Partial& partial) const {
    log(fmt::format("{} {}", partial.file && partial.file->size() > 0 ? "resuming" : "downloading",
                    redact_url(url)));
    bool was_pieced_together = false;
    FetchAttempt attempt = download_once(url, partial, was_pieced_together);
    if (attempt.problem.empty() || !was_pieced_together) return attempt;
    log("the parts of the download do not fit together; starting again");
    if (partial.file) partial.file->truncate(0);
    return download_once(url, partial, was_pieced_together);
  }

  bool needs_temporary_copy(const Download& download, std::string_view first_bytes) const {
    if (format_of_archive(first_bytes).read_file) return true;
    const bool ranges_will_serve =
        reread_ == Reread::parts && download.server_has_ranges() && has_entry_points(first_bytes);
    const bool fits =
        download.whole_size() > 0 && download.whole_size() <= room_for_a_download(scratch_parent());
    return reread_ != Reread::nothing && !ranges_will_serve && fits;
  }

  FetchAttempt download_once(const std::string& url, Partial& partial, bool& was_pieced_together) const {
    const bool may_stream_instead = options_.streaming != Streaming::never && partial.file;
    Download download({url, options_, is_pinned(), partial.file.get(),
                       may_stream_instead ? room_for_a_download(partial.path.parent_path()) : UINT64_MAX});
    std::shared_ptr<const File> copy;
    const ReadAt read_at = [&](uint64_t offset, std::span<char> buffer) {
      const std::string_view bytes(buffer.data(), download.read_at(offset, buffer));
      if (offset == 0 && !partial.file && needs_temporary_copy(download, bytes))
        copy = std::make_shared<const File>(File::temporary(scratch_parent()));
      if (copy) copy->write_at(offset, bytes);
      return bytes.size();
    };
    FetchAttempt attempt;
    try {
      attempt = read_checked(read_at, source_.sha256, consume_);
    } catch (const Error& error) {
      partial.could_not_be_written = download.could_not_write();
      if (!download.changed()) throw;
      attempt.problem = error.what();
    }
    attempt.fetched.file = partial.file ? partial.file : copy;
    attempt.fetched.is_temporary = partial.path.empty();
    partial.server_has_ranges = download.server_has_ranges();
    was_pieced_together = download.resumed();
    return attempt;
  }

  const Source& source_;
  const FetchOptions& options_;
  Reread reread_;
  const Consumer& consume_;
  // Taken before a local file is read, so that a change during the read is seen next time.
  std::string place_;
};

}  // namespace

Fetched fetch(const Source& source, const FetchOptions& options, Reread reread, const Consumer& consume) {
  return Fetcher(source, options, reread, consume).run();
}

bool is_pin_confirmed(const Source& source) {
  return !source.sha256.empty() && read_pin_record(source.sha256, place_digest(source)).has_this_place;
}

std::optional<fs::path> copy_at_hand(const Source& source, const FetchOptions& options) {
  Strings places{source.location};
  if (!source.sha256.empty()) places.push_back(cached_download(source.sha256));
  append(places, places_in_mirrors(source, options));
  for (const std::string& place : places) {
    std::error_code absent;
    if (is_http(place) || !fs::is_regular_file(place, absent) || access(place.c_str(), R_OK) != 0) continue;
    if (place == cached_download(source.sha256)) touch_cached(place);
    return place;
  }
  return std::nullopt;
}

Strings urls_of(const Source& source, const FetchOptions& options) {
  Strings places = places_in_mirrors(source, options);
  places.push_back(source.location);
  std::erase_if(places, [&](const std::string& place) { return options.offline || !is_http(place); });
  return places;
}

bool cache_has_room_for(uint64_t download_size) {
  return cache_is_writable(tarball_cache) &&
         download_size <= room_for_a_download(cache_folder(tarball_cache));
}

void note_download_is_worth_keeping(const std::string& sha256) { unlink(spare_mark(sha256).c_str()); }

}  // namespace rocroot
