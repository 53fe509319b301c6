// Where a release comes from, as a recipe or the command line says it.
#pragma once

#include <chrono>
#include <map>

#include "base/text.h"

namespace rocroot {

struct Source {
  std::string location;  // an http or https URL, or the path of an archive or a folder
  std::string sha256;    // empty until pinned
  Strings mirrors;       // folders, remote or local, that may hold a file of the same name

  bool is_remote() const;
  bool is_folder() const;
  std::string file_name() const;
};

// Whether a download is kept in the cache, or is read as it arrives and later asked for in ranges.
enum class Streaming { never, where_it_saves, always };

struct FetchOptions {
  bool offline = false;
  Streaming streaming = Streaming::never;
  Strings mirrors;
  unsigned retries = 4;
  std::chrono::seconds stall_timeout{30};
  std::map<std::string, std::string> logins;  // "user:password" for this run, by scheme, host and port
};

bool is_http(std::string_view location);
// Turns a file:// URL into a path and leaves the rest. Throws on a scheme that cannot be fetched.
std::string url_or_path(const std::string& location);
// For a URL that will be written into a recipe. Its user and password move to `options`.
std::string without_login(const std::string& location, FetchOptions& options);
// Accepts upper case and a "sha256:" prefix. Throws on anything that is not such a hash.
std::string canonical_sha256(std::string_view typed);

}  // namespace rocroot
