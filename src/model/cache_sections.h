// The folders of the cache. `rocroot cache` sums and prunes those in the list at the end.
#pragma once

#include <array>

#include "base/cache.h"

namespace rocroot {

inline constexpr CacheSection tarball_cache{"tarballs"};
inline constexpr CacheSection index_cache{"indexes"};
inline constexpr CacheSection header_cache{"headers"};
inline constexpr CacheSection probe_cache{"probes"};
inline constexpr CacheSection build_cache{"builds"};

inline constexpr std::array cache_sections{tarball_cache, index_cache, header_cache, probe_cache,
                                           build_cache};

}  // namespace rocroot
