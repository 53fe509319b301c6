#include "base/file_hasher.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <array>
#include <cstring>
#include <optional>

#include "base/error.h"
#include "base/hash.h"

// OpenSSL 3 deprecates these functions in favour of EVP, which cannot give a hash's state.
// That state is only ever copied whole: its fields are OpenSSL's own.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace rocroot {

struct FileHasher::Contexts {
  SHA256_CTX sha256{};
  std::optional<SHA_CTX> sha1;
  // The bytes that each has been given, counted once both run.
  uint64_t sha256_size = 0;
  uint64_t sha1_size = 0;
};

FileHasher::FileHasher() : contexts_(std::make_unique<Contexts>()) { SHA256_Init(&contexts_->sha256); }

FileHasher::FileHasher(std::string_view saved_state) : FileHasher() {
  if (saved_state.size() != sizeof(SHA256_CTX)) fail("the saved state of a hash is damaged");
  std::memcpy(&contexts_->sha256, saved_state.data(), sizeof(SHA256_CTX));
}

FileHasher::FileHasher(FileHasher&& other) noexcept = default;
FileHasher& FileHasher::operator=(FileHasher&& other) noexcept = default;
FileHasher::~FileHasher() = default;

void FileHasher::start_sha1(std::string_view prefix) {
  SHA_CTX& context = contexts_->sha1.emplace();
  SHA1_Init(&context);
  SHA1_Update(&context, prefix.data(), prefix.size());
  contexts_->sha1_size = prefix.size();
}

void FileHasher::add(std::string_view bytes) {
  SHA256_CTX& first = contexts_->sha256;
  if (!contexts_->sha1) {
    SHA256_Update(&first, bytes.data(), bytes.size());
    return;
  }
  // Each round of a hash waits for the one before, and short turns let the CPU overlap the two chains.
  // A turn ends on one of the hash's own blocks, or OpenSSL would copy it.
  constexpr size_t turn = 128;
  SHA_CTX& second = *contexts_->sha1;
  std::string_view for_first = bytes;
  std::string_view for_second = bytes;
  while (!for_first.empty() || !for_second.empty()) {
    const size_t first_count =
        std::min<size_t>(for_first.size(), turn - contexts_->sha256_size % SHA256_CBLOCK);
    contexts_->sha256_size += first_count;
    SHA256_Update(&first, for_first.data(), first_count);
    for_first.remove_prefix(first_count);
    const size_t second_count = std::min<size_t>(for_second.size(), turn - contexts_->sha1_size % SHA_CBLOCK);
    contexts_->sha1_size += second_count;
    SHA1_Update(&second, for_second.data(), second_count);
    for_second.remove_prefix(second_count);
  }
}

std::string FileHasher::saved_state() const {
  return {reinterpret_cast<const char*>(&contexts_->sha256), sizeof(SHA256_CTX)};
}

std::string FileHasher::state_format() { return std::to_string(OPENSSL_version_major()); }

std::string FileHasher::sha256() const {
  SHA256_CTX context = contexts_->sha256;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Final(digest.data(), &context);
  return to_hex(std::string(digest.begin(), digest.end()));
}

std::string FileHasher::sha1() const {
  if (!contexts_->sha1) return "";
  SHA_CTX context = *contexts_->sha1;
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1_Final(digest.data(), &context);
  return {digest.begin(), digest.end()};
}

}  // namespace rocroot

#pragma GCC diagnostic pop
