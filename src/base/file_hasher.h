// Takes a file's sha256 in a way that can be stopped, saved and resumed, and its SHA-1 in the same pass.
//
// With the state saved at a few places in a large file, its pieces can later be checked one by one, on every
// core: hashing a piece from the state before it must give the state after it. The chain ends in the file's
// sha256, so this proves as much as hashing the file from end to end.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace rocroot {

class FileHasher {
 public:
  FileHasher();
  // Goes on from what saved_state() gave.
  explicit FileHasher(std::string_view saved_state);
  FileHasher(FileHasher&& other) noexcept;
  FileHasher& operator=(FileHasher&& other) noexcept;
  ~FileHasher();

  // Also takes the SHA-1 of `prefix` and the bytes. Two hashes in one pass cost little more than one.
  void start_sha1(std::string_view prefix);
  void add(std::string_view bytes);

  // Of the sha256.
  std::string saved_state() const;
  // A saved state is of use only where this is the same. OpenSSL keeps its structs within a major version.
  static std::string state_format();
  // In hex.
  std::string sha256() const;
  // Raw; empty unless it was started.
  std::string sha1() const;

 private:
  struct Contexts;
  std::unique_ptr<Contexts> contexts_;
};

}  // namespace rocroot
