#include "source/index/index.h"

#include "base/binary.h"
#include "base/containers.h"
#include "base/file_hasher.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "model/cache_sections.h"

namespace rocroot {
namespace {

Strings index_key(const std::string& name) { return {"index of", name, FileHasher::state_format()}; }

bool is_sound(const Index& index) {
  const auto names_a_file = [&](const IndexedEntry& entry) {
    return entry.type != EntryType::file || entry.file < index.files.size();
  };
  const auto has_right_bytes = [](const IndexedFile& file) {
    return !file.bytes || sha256(*file.bytes) == file.sha256;
  };
  return all_of(index.entries, names_a_file) && all_of(index.files, has_right_bytes);
}

}  // namespace

std::string pack_facts(const FileFacts* facts) {
  if (!facts) return "";
  BinaryWriter writer;
  writer.write(*facts);
  // A manifest does not store these, so they are not among the fields.
  writer.write(facts->text);
  writer.write(facts->code_places);
  writer.write(facts->has_debug_sections);
  return writer.finish();
}

std::shared_ptr<const FileFacts> unpack_facts(std::string_view packed) {
  if (packed.empty()) return nullptr;
  const auto facts = std::make_shared<FileFacts>();
  BinaryReader reader(packed);
  reader.read(*facts);
  reader.read(facts->text);
  reader.read(facts->code_places);
  reader.read(facts->has_debug_sections);
  return facts;
}

std::optional<Index> load_index(const std::string& name) {
  const std::optional<std::string> bytes = load_cached_bytes(index_cache, index_key(name));
  if (!bytes) return std::nullopt;
  try {
    auto index = from_binary<Index>(*bytes);
    if (is_sound(index)) return index;
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void store_index(const std::string& name, const Index& index) {
  store_cached_bytes(index_cache, index_key(name), to_binary(index));
}

Tree take_tree(Index& index, const PlaceContent& place) {
  std::vector<std::shared_ptr<Content>> contents(index.files.size());
  parallel_for_runs(contents.size(), [&](size_t i) {
    IndexedFile& file = index.files[i];
    contents[i] = std::make_shared<Content>(Content{.size = file.size,
                                                    .sha256 = file.sha256,
                                                    .facts = unpack_facts(std::exchange(file.facts, "")),
                                                    .git_blob_id = std::move(file.git_blob_id)});
  });

  Tree tree;
  // Hard links that have the same facts stay hard links.
  std::map<std::pair<size_t, std::string>, std::shared_ptr<Content>> with_own_facts;
  for (IndexedEntry& indexed : std::exchange(index.entries, {})) {
    Entry entry{indexed.type, indexed.mode, nullptr, std::move(indexed.target)};
    if (entry.is_file()) {
      place(*contents[indexed.file], indexed);
      entry.content = contents[indexed.file];
    }
    if (entry.is_file() && indexed.own_facts) {
      std::shared_ptr<Content>& own = with_own_facts[{indexed.file, *indexed.own_facts}];
      if (!own) {
        own = std::make_shared<Content>(*entry.content);
        own->facts = unpack_facts(*indexed.own_facts);
      }
      entry.content = own;
    }
    tree.put(indexed.path, std::move(entry));
  }
  return tree;
}

}  // namespace rocroot
