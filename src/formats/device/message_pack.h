// Reads MessagePack, in which the index of a kpack is written.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rocroot {

// A value and all that it holds. Asking for the wrong type throws an Error.
class MessagePack {
 public:
  // Takes the first value in `bytes`, which may be followed by padding.
  explicit MessagePack(std::string_view bytes);

  uint64_t number() const;
  std::string_view string() const;
  std::vector<MessagePack> items() const;
  // Of a map whose keys are strings.
  std::vector<std::pair<std::string_view, MessagePack>> members() const;
  std::optional<MessagePack> find(std::string_view key) const;
  MessagePack at(std::string_view key) const;

  // Gives the packed bytes that are to stand for a map, or nothing to keep it.
  using Replacer = std::function<std::optional<std::string_view>(const MessagePack& map)>;
  // Packs it again, and asks `replace` about every map at any depth.
  std::string packed(const Replacer& replace) const;

 private:
  explicit MessagePack(std::shared_ptr<const void> object) : object_(std::move(object)) {}

  // A msgpack::object. It shares the ownership of the whole document.
  std::shared_ptr<const void> object_;
};

}  // namespace rocroot
