#pragma once

#include <chrono>
#include <string>

#include "base/byte_source.h"
#include "base/text.h"

namespace rocroot {

struct Source {
  std::string location;  // an http or https URL, or a path
  std::string sha256;    // empty until pinned
  Strings mirrors;       // folders, remote or local, that may hold a file of the same name

  bool is_remote() const;
  std::string file_name() const;
};

struct FetchOptions {
  bool offline = false;
  Strings mirrors;
  unsigned retries = 4;
  std::chrono::seconds stall_timeout{30};
};

struct Fetched {
  std::string sha256;
  uint64_t size = 0;
};

// Turns a file:// URL into a path and leaves the rest. Throws on a scheme that cannot be fetched.
std::string url_or_path(const std::string& location);
// Accepts upper case and a "sha256:" prefix. Throws on anything that is not such a hash.
std::string canonical_sha256(std::string_view typed);

// Streams the source to `consume` from the cache, a mirror or its origin, while it downloads. Returns
// only if all its bytes match the pin, and only then does a download enter the cache.
Fetched fetch(const Source& source, const FetchOptions& options,
              const std::function<void(const ByteSource&)>& consume);

}  // namespace rocroot
