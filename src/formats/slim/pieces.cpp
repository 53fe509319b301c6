#include "formats/slim/pieces.h"

#include <algorithm>

namespace rocroot {

void Pieces::split_at(uint64_t offset) {
  const auto next = pieces_.lower_bound(offset);
  if (next == pieces_.begin()) return;
  auto& [start, piece] = *std::prev(next);
  if (offset - start >= piece.bytes.size()) return;
  pieces_[offset] = {piece.bytes.substr(offset - start), piece.owner};
  piece.bytes = piece.bytes.substr(0, offset - start);
}

void Pieces::clear(uint64_t offset, uint64_t size) {
  split_at(offset);
  split_at(offset + size);
  pieces_.erase(pieces_.lower_bound(offset), pieces_.lower_bound(offset + size));
  size_ = std::max(size_, offset + size);
}

void Pieces::place(uint64_t offset, Piece piece) {
  clear(offset, piece.bytes.size());
  if (!piece.bytes.empty()) pieces_[offset] = std::move(piece);
}

void Pieces::put(uint64_t offset, std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  place(offset, {*owner, owner});
}

void Pieces::put(uint64_t offset, const Pieces& more) {
  clear(offset, more.size_);
  for (const auto& [start, piece] : more.pieces_) pieces_[offset + start] = piece;
}

Pieces Pieces::part(uint64_t offset, uint64_t size) const {
  Pieces part;
  part.size_ = size;
  auto each = pieces_.upper_bound(offset);
  if (each != pieces_.begin()) --each;
  for (; each != pieces_.end() && each->first < offset + size; ++each) {
    const auto& [start, piece] = *each;
    const uint64_t from = std::max(start, offset);
    const uint64_t to = std::min(start + piece.bytes.size(), offset + size);
    if (from < to) part.pieces_[from - offset] = {piece.bytes.substr(from - start, to - from), piece.owner};
  }
  return part;
}

std::string Pieces::joined() const {
  std::string bytes(size_, '\0');
  for (const auto& [start, piece] : pieces_) piece.bytes.copy(bytes.data() + start, piece.bytes.size());
  return bytes;
}

void Pieces::write_to(const File& file) const {
  file.truncate(size_);
  for (const auto& [start, piece] : pieces_) file.write_at(start, piece.bytes);
}

}  // namespace rocroot
