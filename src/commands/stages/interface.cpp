// Gathers a tree's headers and CMake files, and reads them through the cache.
#include "commands/stages/interface.h"

#include "base/containers.h"
#include "base/parallel.h"
#include "commands/stages/file_set.h"
#include "formats/build_files/cmake_package.h"
#include "formats/headers/read_api.h"
#include "model/api/public_interface.h"
#include "model/cache_sections.h"
#include "model/facts/file_facts.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

// A real release has less than a tenth of this.
constexpr uint64_t most_header_bytes = uint64_t{512} << 20;
constexpr size_t most_headers = 100'000;

bool is_past_limits(const FileSet& files) {
  return files.size() > most_headers || files.bytes() > most_header_bytes;
}

// A link to a folder is followed, as a compiler follows it, unless it leads to a folder above itself.
void add_headers_below(const Tree& tree, const TreePath& folder, const std::string& prefix, int links_left,
                       FileSet& headers) {
  for (const auto& [path, entry] : tree.below(folder)) {
    const std::string name = prefix + std::string(path.below(folder));
    if (entry.is_directory() || is_unread_header(name) || is_past_limits(headers)) continue;
    const Resolution real = resolve(tree, path);
    if (real.is_file()) {
      headers.add(name, *real.entry->content);
    } else if (real.is_directory() && links_left > 0 && !path.is_within(real.path)) {
      add_headers_below(tree, real.path, name + "/", links_left - 1, headers);
    }
  }
}

FileSet headers_of(const Tree& tree) {
  constexpr int most_folder_links = 2;
  FileSet headers;
  if (const auto folder = include_folder(tree))
    add_headers_below(tree, *folder, "", most_folder_links, headers);
  return headers;
}

FileSet cmake_files_of(const Tree& tree) {
  FileSet files;
  for (const auto& [path, entry] : tree) {
    if (entry.is_file() && is_cmake_file(path) && is_interface_file(path))
      files.add(path.str(), *entry.content);
  }
  return files;
}

std::optional<CmakePackages> packages_of(const Tree& tree) {
  const FileSet files = cmake_files_of(tree);
  if (files.size() == 0 || is_past_limits(files)) return CmakePackages();
  const Strings key{"packages", files.digest()};
  if (auto cached = load_cached<CmakePackages>(header_cache, key)) return cached;
  if (!files.has_bytes()) return std::nullopt;
  CmakePackages packages;
  for (const auto& [path, text] : files.read())
    read_cmake_package_file(text, packages[TreePath(path).parent().str()]);
  store_cached(header_cache, key, packages);
  return packages;
}

// One release's headers.
struct HeaderSide {
  const char* name;
  const Tree& tree;
  FileSet files;
  std::string digest;

  Strings api_key() const { return {"api", digest, parser_identity()}; }

  std::optional<HeaderTexts> texts() const {
    if (files.has_bytes()) return files.read();
    return load_file_set(digest);
  }

  // Null if the headers are neither in the tree nor in the cache.
  std::shared_ptr<const Api> api() const {
    if (auto cached = load_cached<Api>(header_cache, api_key()))
      return std::make_shared<Api>(std::move(*cached));
    std::optional<HeaderTexts> found = texts();
    if (!found) return nullptr;
    const auto parsed = std::make_shared<Api>(read_api(std::move(*found)));
    store_cached(header_cache, api_key(), *parsed);
    return parsed;
  }
};

HeaderSide header_side(const char* name, const Tree& tree) {
  HeaderSide side{name, tree, headers_of(tree)};
  if (!is_past_limits(side.files)) side.digest = side.files.digest();
  return side;
}

std::string not_at_hand(const HeaderSide& side) {
  return fmt::format(
      "the {} release's headers are not at hand: a manifest does not hold them, nor does the cache",
      side.name);
}

// Why the two cannot be compared, if that is known before they are parsed.
std::string obstacle_to_parsing(const HeaderSide& old, const HeaderSide& fresh) {
  if (old.files.size() == 0 && fresh.files.size() == 0) return "neither release has headers";
  for (const HeaderSide* side : {&old, &fresh}) {
    if (side->files.size() == 0) return fmt::format("the {} release has no headers", side->name);
  }
  for (const HeaderSide* side : {&old, &fresh}) {
    if (is_past_limits(side->files)) {
      return fmt::format("the {} release's headers are past the limit of {} files and {}", side->name,
                         most_headers, format_size(most_header_bytes));
    }
    if (side->digest.empty()) return not_at_hand(*side);
  }
  return "";
}

void read_both_apis(const HeaderSide& old, const HeaderSide& fresh, Interfaces& interfaces) {
  const std::array sides{&old, &fresh};
  std::array<std::shared_ptr<const Api>, 2> apis;
  if (old.digest == fresh.digest) {
    apis.fill(old.files.has_bytes() ? old.api() : fresh.api());
  } else {
    parallel_for(sides.size(), [&](size_t i) { apis[i] = sides[i]->api(); });
  }
  if (!apis[0] || !apis[1]) {
    interfaces.why_no_api = not_at_hand(apis[0] ? fresh : old);
    return;
  }
  interfaces.old.api = apis[0];
  interfaces.fresh.api = apis[1];
}

}  // namespace

Interfaces read_interfaces(const Tree& old, const Tree& fresh) {
  Interfaces interfaces{.old = {.packages = packages_of(old).value_or(CmakePackages())},
                        .fresh = {.packages = packages_of(fresh).value_or(CmakePackages())}};
  const HeaderSide old_side = header_side("old", old);
  const HeaderSide new_side = header_side("new", fresh);
  interfaces.why_no_api = obstacle_to_parsing(old_side, new_side);
  if (interfaces.why_no_api.empty()) {
    try {
      read_both_apis(old_side, new_side, interfaces);
    } catch (const ParserError& error) {
      interfaces.why_no_api = error.what();
      interfaces.parser_failed = true;
    }
  }
  interfaces.is_unreadable = !interfaces.old.api && old_side.files.size() > 0 && new_side.files.size() > 0;
  return interfaces;
}

void remember_interface(const Tree& tree) {
  packages_of(tree);
  const HeaderSide side = header_side("", tree);
  if (side.files.size() == 0 || side.digest.empty() || !side.files.has_bytes()) return;
  side.files.store_in_cache(side.digest);
}

bool is_interface_at_hand(const Tree& tree) {
  const HeaderSide side = header_side("", tree);
  return packages_of(tree) && (side.files.has_bytes() || load_file_set(side.digest));
}

}  // namespace rocroot
