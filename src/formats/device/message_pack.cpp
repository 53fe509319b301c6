#include "formats/device/message_pack.h"

#define MSGPACK_NO_BOOST
#include <msgpack.hpp>
#include <span>

#include "base/error.h"

namespace rocroot {
namespace {

const msgpack::object& object_of_type(const std::shared_ptr<const void>& held,
                                      msgpack::type::object_type type, std::string_view expected) {
  const auto& object = *static_cast<const msgpack::object*>(held.get());
  if (object.type != type) fail("expected {}", expected);
  return object;
}

}  // namespace

MessagePack::MessagePack(std::string_view bytes) {
  constexpr size_t deepest = 64;
  const size_t longest = bytes.size();
  try {
    // Unpacking allocates an array at its stated length, so a first pass proves that all items are there.
    msgpack::null_visitor ignore_values;
    if (!msgpack::parse(bytes.data(), bytes.size(), ignore_values)) fail("not valid MessagePack");
    const msgpack::unpack_limit limit(longest, longest, longest, longest, longest, deepest);
    const auto document = std::make_shared<msgpack::object_handle>(
        msgpack::unpack(bytes.data(), bytes.size(), nullptr, nullptr, limit));
    object_ = std::shared_ptr<const void>(document, &document->get());
  } catch (const msgpack::unpack_error& error) {
    fail("not valid MessagePack: {}", error.what());
  }
}

uint64_t MessagePack::number() const {
  return object_of_type(object_, msgpack::type::POSITIVE_INTEGER, "a whole number").via.u64;
}

std::string_view MessagePack::string() const {
  const msgpack::object_str& text = object_of_type(object_, msgpack::type::STR, "a string").via.str;
  return {text.ptr, text.size};
}

std::vector<MessagePack> MessagePack::items() const {
  const msgpack::object_array& array = object_of_type(object_, msgpack::type::ARRAY, "an array").via.array;
  std::vector<MessagePack> items;
  for (const msgpack::object& item : std::span(array.ptr, array.size))
    items.push_back(MessagePack(std::shared_ptr<const void>(object_, &item)));
  return items;
}

std::vector<std::pair<std::string_view, MessagePack>> MessagePack::members() const {
  const msgpack::object_map& map = object_of_type(object_, msgpack::type::MAP, "a map").via.map;
  std::vector<std::pair<std::string_view, MessagePack>> members;
  for (const msgpack::object_kv& member : std::span(map.ptr, map.size)) {
    const MessagePack key(std::shared_ptr<const void>(object_, &member.key));
    members.emplace_back(key.string(), MessagePack(std::shared_ptr<const void>(object_, &member.val)));
  }
  return members;
}

std::optional<MessagePack> MessagePack::find(std::string_view key) const {
  for (const auto& [name, value] : members()) {
    if (name == key) return value;
  }
  return std::nullopt;
}

MessagePack MessagePack::at(std::string_view key) const {
  if (const auto member = find(key)) return *member;
  fail("'{}' is missing", key);
}

std::string MessagePack::packed(const Replacer& replace) const {
  msgpack::sbuffer bytes;
  msgpack::packer packer(bytes);
  const std::function<void(const msgpack::object&)> pack = [&](const msgpack::object& object) {
    if (object.type == msgpack::type::ARRAY) {
      packer.pack_array(object.via.array.size);
      for (const msgpack::object& item : std::span(object.via.array.ptr, object.via.array.size)) pack(item);
    } else if (object.type != msgpack::type::MAP) {
      packer.pack(object);
    } else if (const auto other = replace(MessagePack(std::shared_ptr<const void>(object_, &object)))) {
      bytes.write(other->data(), other->size());
    } else {
      packer.pack_map(object.via.map.size);
      for (const msgpack::object_kv& member : std::span(object.via.map.ptr, object.via.map.size)) {
        pack(member.key);
        pack(member.val);
      }
    }
  };
  pack(*static_cast<const msgpack::object*>(object_.get()));
  return {bytes.data(), bytes.size()};
}

}  // namespace rocroot
