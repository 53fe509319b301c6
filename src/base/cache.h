// Tarballs by sha256, manifests and probe results. Deleting any of it is always safe.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/json.h"

namespace rocroot {

enum class CacheSection { tarballs, manifests, probes, builds, work };
constexpr auto names_of(CacheSection /*tag*/) {
  return std::to_array<std::string_view>({"tarballs", "manifests", "probes", "builds", "work"});
}

fs::path cache_root();
fs::path cache_folder(CacheSection section);
// Creates the section's folder, and says whether files can be made in it.
bool cache_is_writable(CacheSection section);

// Results are filed under their key and this build of rocroot. A damaged entry reads as absent, and a
// cache that cannot be written is passed over: it only ever saves time.
std::optional<std::string> load_cached_bytes(CacheSection section, const Strings& key);
void store_cached_bytes(CacheSection section, const Strings& key, std::string_view bytes);

template <class T>
std::optional<T> load_cached(CacheSection section, const Strings& key) {
  const auto bytes = load_cached_bytes(section, key);
  return bytes ? std::optional(from_json<T>(*bytes)) : std::nullopt;
}

void store_cached(CacheSection section, const Strings& key, const auto& value) {
  store_cached_bytes(section, key, to_json(value));
}

struct CacheUsage {
  std::string section;
  uint64_t files = 0;
  uint64_t bytes = 0;

  static void fields(auto& self, auto& field) {
    field("section", self.section);
    field("files", self.files);
    field("bytes", self.bytes);
  }
};

std::vector<CacheUsage> cache_usage();
// Removes rocroot's files that were last used at least `days` ago, and says what went.
std::vector<CacheUsage> prune_cache(unsigned days);
// Marks a file as used now.
void touch_cached(const fs::path& path);

}  // namespace rocroot
