#include "model/source.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/url.h"

namespace rocroot {

bool is_http(std::string_view location) {
  const std::string scheme = lower(before(location, "://"));
  return has(location, "://") && (scheme == "http" || scheme == "https");
}

bool Source::is_remote() const { return is_http(location); }

bool Source::is_folder() const {
  std::error_code is_absent;
  return !is_remote() && fs::is_directory(location, is_absent);
}

std::string Source::file_name() const {
  if (is_remote()) return url_file_name(location);
  const std::string_view path = std::string_view(location).substr(0, location.find_last_not_of('/') + 1);
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string url_or_path(const std::string& location) {
  if (is_http(location) || !has(location, "://")) return location;
  if (lower(before(location, "://")) != "file") {
    fail("cannot fetch '{}' URLs; use https, http, file or a path", printable(before(location, "://")));
  }
  const std::string path = unescape_url_part(std::string(after(location, "://")));
  return path.starts_with("localhost/") ? std::string(after(path, "localhost")) : path;
}

std::string without_login(const std::string& location, FetchOptions& options) {
  const std::optional<Url> url = is_http(location) ? parse_url(location) : std::nullopt;
  if (!url) return location;
  if (!url->query.empty())
    log("the URL's query goes into the recipe; if it is a secret, take it out before you share that");
  if (url->credentials.empty()) return location;
  log("the URL's user and password stay out of the recipe; for later downloads, put them in ~/.netrc");
  options.logins[url->origin()] = url->credentials;
  return url->str();
}

std::string canonical_sha256(std::string_view typed) {
  std::string hash = lower(trim(typed));
  if (hash.starts_with("sha256:")) hash = trim(after(hash, ":"));
  if (hash.size() != 64 || !all_of(hash, is_hex_digit)) {
    fail("a sha256 is 64 hexadecimal digits, and '{}' is not", printable(typed));
  }
  return hash;
}

}  // namespace rocroot
