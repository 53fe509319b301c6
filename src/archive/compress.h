#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string_view>

namespace rocroot {

enum class ArchiveFormat { tar_zst, tar_gz, tar_xz };
constexpr auto names_of(ArchiveFormat /*tag*/) {
  return std::to_array<std::string_view>({"tar.zst", "tar.gz", "tar.xz"});
}

using ByteSink = std::function<void(std::string_view)>;

// Compresses on every core, to bytes that do not depend on how many there are.
class Compressor {
 public:
  virtual ~Compressor() = default;
  virtual void add(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<Compressor> make_compressor(ArchiveFormat format, ByteSink sink);

}  // namespace rocroot
