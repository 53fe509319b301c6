// The compressors of an output's archive. Each is a file in compressors/.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string_view>

#include "base/files.h"
#include "model/archive_format.h"

namespace rocroot {

using ByteSink = std::function<void(std::string_view)>;

// Compresses on every core, to bytes that do not depend on how many there are.
class Compressor {
 public:
  static constexpr size_t largest_mapped = 16 << 20;

  virtual ~Compressor() = default;
  virtual void add(std::string_view bytes) = 0;
  // The same for a piece of a file, which then need not be copied.
  virtual void add_mapped(const std::shared_ptr<const Mapping>& mapping) { add(mapping->bytes()); }
  virtual void finish() = 0;
};

// Only zstd tells them apart. gzip and xz gain too little from more effort.
enum class Effort { quick, small };

struct OutputCompression {
  std::string library_version;  // another version may give other bytes
  std::function<std::unique_ptr<Compressor>(ByteSink, Effort)> start;
};

OutputCompression compression_for(ArchiveFormat format);

#define ARCHIVE_FORMAT(identifier, ending) OutputCompression identifier##_compression();
#include "model/archive_formats.def"
#undef ARCHIVE_FORMAT

}  // namespace rocroot
