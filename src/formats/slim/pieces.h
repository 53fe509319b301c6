// Bytes that are put together from pieces of others, without copying them until they are written.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"

namespace rocroot {

inline uint64_t round_down(uint64_t value, uint64_t step) { return value - value % step; }
inline uint64_t round_up(uint64_t value, uint64_t step) { return round_down(value + step - 1, step); }

template <class T>
std::string bytes_of(const T& value) {
  return std::string(reinterpret_cast<const char*>(&value), sizeof value);
}

// A new piece replaces what was in its place. What no piece covers is zero.
class Pieces {
 public:
  Pieces() = default;
  // The bytes must outlive this, and all that is made from it.
  explicit Pieces(std::string_view borrowed) { place(0, {borrowed, nullptr}); }

  uint64_t size() const { return size_; }

  void put(uint64_t offset, std::string bytes);
  void put(uint64_t offset, const Pieces& more);
  void clear(uint64_t offset, uint64_t size);
  Pieces part(uint64_t offset, uint64_t size) const;

  std::string joined() const;
  // Into an empty file.
  void write_to(const File& file) const;

 private:
  struct Piece {
    std::string_view bytes;
    std::shared_ptr<const std::string> owner;  // null if the bytes are borrowed
  };

  void place(uint64_t offset, Piece piece);
  void split_at(uint64_t offset);

  std::map<uint64_t, Piece> pieces_;  // by offset; none is empty, and no two overlap
  uint64_t size_ = 0;
};

}  // namespace rocroot
