// Gets a source's bytes from the cache, a mirror or its origin, and checks them against the pin.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/byte_source.h"
#include "base/files.h"
#include "base/text.h"
#include "model/source.h"

namespace rocroot {

struct Fetched {
  std::string sha256;
  uint64_t size = 0;
  // The file that was read, still open. It is null if a download was streamed.
  std::shared_ptr<const File> file;
  bool is_temporary = false;  // the file has no name, and goes when it is closed
};

// How much of a source the run may want once more, after its bytes have gone by.
enum class Reread { nothing, parts, whole };

// Streams the source to `consume` while it downloads. Returns only if all its bytes match the pin, and only
// then does a download enter the cache. `consume` is called again, from the start, for each place tried.
// A streamed download is held in a temporary file only where ranges could not serve `reread` and there is
// room, or if its format cannot be read in order.
Fetched fetch(const Source& source, const FetchOptions& options, Reread reread,
              const std::function<void(const ByteSource&)>& consume);

// Whether an earlier fetch() found the pinned bytes at this source's whole URL, or in this local file as it
// still is. Only then may anything that is cached under the pin be used without calling fetch(): a recipe
// whose version was changed without its hash still names the old release's hash.
bool is_pin_confirmed(const Source& source);

// The file on this machine that should hold the pinned bytes: the local source, the cached download or a
// local mirror's copy. It is not read, so the caller checks whatever it takes from it.
std::optional<fs::path> copy_at_hand(const Source& source, const FetchOptions& options);

// The URLs that may have the source, in the order in which they are tried.
Strings urls_of(const Source& source, const FetchOptions& options);

// With Streaming::where_it_saves, a download from a server that has ranges is marked in the cache as one that
// need not be carried to another machine. A run that reads most of it takes the mark away.
void note_download_is_worth_keeping(const std::string& sha256);
bool cache_has_room_for(uint64_t download_size);

}  // namespace rocroot
