#include "source/layout/overlay.h"

#include "base/containers.h"
#include "base/error.h"

namespace rocroot {
namespace {

constexpr size_t most_named_clashes = 10;

bool are_equal(const Entry& one, const Entry& other) {
  if (one.type != other.type) return false;
  if (one.is_link()) return one.target == other.target;
  return one.is_directory() || sha256_of(*one.content) == sha256_of(*other.content);
}

std::string describe_entry(const Entry& entry) {
  if (entry.is_link()) return "a link to " + printable(entry.target);
  return entry.is_file() ? "a file of " + format_size(entry.content->size) : "a folder";
}

// Whether any other entry may take its place. A folder that holds something wanted must stay.
bool gives_way(const Layer& layer, const TreePath& path) {
  if (layer.stand_ins.contains(path)) return true;
  const auto is_excluded = [&](const auto& each) { return layer.excluded.contains(each.first); };
  return layer.excluded.contains(path) && all_of(layer.tree.below(path), is_excluded);
}

}  // namespace

Layer overlay(const std::vector<Layer>& layers) {
  if (layers.size() == 1) return layers[0];
  Layer merged;
  Strings clashes;
  for (const Layer& layer : layers) {
    for (const auto& [path, entry] : layer.tree) {
      // Its folder gave way to a file or a link, or clashed with one.
      const Entry* parent = merged.tree.find(path.parent());
      if (!parent || !parent->is_directory()) continue;

      if (const Entry* earlier = merged.tree.find(path)) {
        if (earlier->is_directory() && entry.is_directory()) {
          if (!layer.excluded.contains(path)) merged.excluded.erase(path);
          continue;
        }
        if (gives_way(layer, path)) continue;
        if (!gives_way(merged, path)) {
          if (are_equal(*earlier, entry)) continue;
          const Layer* first = first_where(layers, [&path = path](const Layer& each) {
            return each.tree.find(path) && !gives_way(each, path);
          });
          clashes.push_back(fmt::format("{} is {} in {}, and {} in {}", shown(path), describe_entry(*earlier),
                                        printable(first->name), describe_entry(entry),
                                        printable(layer.name)));
          continue;
        }
        for (const auto& [held, held_entry] : merged.tree.below(path)) merged.excluded.erase(held);
        merged.excluded.erase(path);
        merged.tree.erase(path);
        merged.stand_ins.erase(path);
      }
      merged.tree.put(path, entry);
      if (layer.stand_ins.contains(path)) merged.stand_ins.insert(path);
      if (layer.excluded.contains(path)) merged.excluded.insert(path);
    }
  }
  if (clashes.empty()) return merged;
  const size_t count = clashes.size();
  clashes.resize(std::min(count, most_named_clashes));
  if (count > clashes.size()) clashes.push_back(fmt::format("and {} more", count - clashes.size()));
  fail_with_hint(
      fmt::format("the sources differ at {}:\n  {}", counted(count, "path"), join(clashes, "\n  ")),
      "leave one of each pair out with that source's 'exclude', or move a source with 'into'");
}

}  // namespace rocroot
