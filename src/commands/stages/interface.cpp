// Gathers a tree's headers and CMake files, and parses them. The result is cached under the files' hashes.
#include "commands/stages/interface.h"

#include "analysis/diff/api/api_coverage.h"
#include "base/containers.h"
#include "base/hash.h"
#include "base/parallel.h"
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

using NamedFiles = std::vector<std::pair<std::string, const Content*>>;

// A link to a folder is followed, as a compiler follows it, unless it leads to a folder above itself.
void add_headers_below(const Tree& tree, const TreePath& folder, const std::string& prefix, int links_left,
                       NamedFiles& headers) {
  for (const auto& [path, entry] : tree.below(folder)) {
    const std::string name = prefix + std::string(path.below(folder));
    if (entry.is_directory() || is_unread_header(name) || headers.size() > most_headers) continue;
    const Resolution real = resolve(tree, path);
    if (real.is_file()) {
      headers.emplace_back(name, real.entry->content.get());
    } else if (real.is_directory() && links_left > 0 && !path.is_within(real.path)) {
      add_headers_below(tree, real.path, name + "/", links_left - 1, headers);
    }
  }
}

NamedFiles headers_of(const Tree& tree) {
  constexpr int most_folder_links = 2;
  NamedFiles headers;
  if (const auto folder = include_folder(tree))
    add_headers_below(tree, *folder, "", most_folder_links, headers);
  return headers;
}

NamedFiles cmake_files_of(const Tree& tree) {
  NamedFiles files;
  for (const auto& [path, entry] : tree) {
    if (entry.is_file() && is_cmake_file(path) && !is_of_other_project(path))
      files.emplace_back(path.str(), entry.content.get());
  }
  return files;
}

// The headers of one release, or its CMake files.
struct InterfaceFiles {
  NamedFiles files;
  bool has_bytes = true;
  std::string digest;  // of the names and bytes; empty if some file has neither bytes nor a hash

  explicit InterfaceFiles(NamedFiles found) : files(std::move(found)) {
    uint64_t bytes = 0;
    for (const auto& [name, content] : files) {
      bytes += content->size;
      has_bytes = has_bytes && content->has_bytes();
      if (!content->has_bytes() && content->sha256.empty()) return;
    }
    if (files.size() > most_headers || bytes > most_header_bytes)
      fail("a release's headers are past the limit of {} files and {}", most_headers,
           format_size(most_header_bytes));
    Strings fields(files.size());
    parallel_for_runs(files.size(),
                      [&](size_t i) { fields[i] = sha256_of(*files[i].second) + files[i].first; });
    digest = sha256_of_fields(fields);
  }

  HeaderTexts read() const {
    std::vector<const Content*> contents;
    for (const auto& [name, content] : files) contents.push_back(content);
    prefetch_contents(contents);
    HeaderTexts texts;
    for (const auto& [name, content] : files) texts[name] = read_content(*content);
    return texts;
  }
};

// The same kind of file in both releases.
struct FilesOfBoth {
  InterfaceFiles old;
  InterfaceFiles fresh;

  FilesOfBoth(NamedFiles old_files, NamedFiles new_files)
      : old(std::move(old_files)), fresh(std::move(new_files)) {
    if (!are_equal()) return;
    if (!old.has_bytes) old = fresh;
    if (!fresh.has_bytes) fresh = old;
  }

  bool are_equal() const { return !old.digest.empty() && old.digest == fresh.digest; }
  bool both_exist() const { return !old.files.empty() && !fresh.files.empty(); }
  bool can_be_read() const { return both_exist() && old.has_bytes && fresh.has_bytes; }
  bool hide_a_change() const { return both_exist() && !can_be_read() && !are_equal(); }
};

template <class Parse>
auto parse_cached(const InterfaceFiles& files, Strings key, const Parse& parse) {
  using Parsed = decltype(parse(HeaderTexts()));
  key.push_back(files.digest);
  if (auto cached = load_cached<Parsed>(header_cache, key)) return std::move(*cached);
  Parsed parsed = parse(files.read());
  store_cached(header_cache, key, parsed);
  return parsed;
}

CmakePackages packages_in(const InterfaceFiles& files) {
  return parse_cached(files, {"packages"}, [](const HeaderTexts& texts) {
    CmakePackages packages;
    for (const auto& [path, text] : texts)
      read_cmake_package_file(text, packages[TreePath(path).parent().str()]);
    return packages;
  });
}

// `key` stands for what `parse` does.
OtherReading read_both(const FilesOfBoth& headers, Strings key,
                       const std::function<Api(HeaderTexts)>& parse) {
  key.push_back(parser_identity());
  const std::array sides{&headers.old, &headers.fresh};
  std::array<std::shared_ptr<const Api>, 2> apis;
  parallel_for(headers.are_equal() ? 1 : 2,
               [&](size_t i) { apis[i] = std::make_shared<Api>(parse_cached(*sides[i], key, parse)); });
  return {.old = apis[0], .fresh = apis[1] ? apis[1] : apis[0]};
}

OtherReading read_for_host(const FilesOfBoth& headers, const Strings& macros) {
  OtherReading reading = read_both(headers, {"host", join(macros)},
                                   [&](HeaderTexts texts) { return read_api(std::move(texts), macros); });
  reading.macros = macros;
  return reading;
}

OtherReading read_for_gpu(const FilesOfBoth& headers, const Strings& chosen) {
  OtherReading reading = read_both(headers, {"gpu", join(chosen)},
                                   [&](HeaderTexts texts) { return read_gpu_api(std::move(texts), chosen); });
  reading.is_for_gpu = true;
  return reading;
}

void read_headers(const FilesOfBoth& headers, const UserCode& users, Interfaces& interfaces) {
  const OtherReading usual = read_for_host(headers, {});
  interfaces.old.api = usual.old;
  interfaces.fresh.api = usual.fresh;
  if (headers.are_equal()) return;

  const Strings macros = opt_in_macros_of(users, *usual.old, *usual.fresh);
  if (!macros.empty()) interfaces.other_readings.push_back(read_for_host(headers, macros));
  Strings gpu_headers = usual.old->gpu_headers;
  append(gpu_headers, usual.fresh->gpu_headers);
  sort_unique(gpu_headers);
  if (!gpu_headers.empty()) interfaces.other_readings.push_back(read_for_gpu(headers, gpu_headers));
}

std::string why_unparsed(const FilesOfBoth& headers) {
  if (headers.are_equal() && headers.both_exist()) return "the headers are equal, and were not parsed";
  if (headers.old.files.empty() == headers.fresh.files.empty()) return "neither release has headers";
  return fmt::format("the {} release has no headers", headers.old.files.empty() ? "old" : "new");
}

}  // namespace

Interfaces read_interfaces(const Tree& old, const Tree& fresh, const UserCode& users) {
  const FilesOfBoth headers(headers_of(old), headers_of(fresh));
  const FilesOfBoth cmake_files(cmake_files_of(old), cmake_files_of(fresh));
  Interfaces interfaces{.why_unread = why_unparsed(headers), .are_headers_equal = headers.are_equal()};
  if (headers.hide_a_change() || cmake_files.hide_a_change()) {
    interfaces.why_unread =
        fmt::format("the {} differ, and a manifest does not hold them; {}",
                    headers.hide_a_change() ? "headers" : "CMake files", how_to_keep_headers);
    interfaces.hides_changes = true;
    return interfaces;
  }
  if (cmake_files.can_be_read()) {
    interfaces.old.packages = packages_in(cmake_files.old);
    interfaces.fresh.packages = packages_in(cmake_files.fresh);
  }
  try {
    if (headers.can_be_read()) read_headers(headers, users, interfaces);
  } catch (const ParserError& error) {
    interfaces = {.why_unread = error.what()};
    interfaces.hides_changes = !headers.are_equal();
  }
  return interfaces;
}

Manifest with_files_beside(Manifest manifest, const fs::path& path) {
  const fs::path stored = fs::canonical(path);
  const fs::path output = stored.parent_path().parent_path();
  if (stored != output / manifest_path) return manifest;
  for (const Tree listed = manifest.tree; const auto& [name, entry] : listed) {
    if (!entry.is_file() || !status_of(output / name.str())) continue;
    const auto content = std::make_shared<Content>(*entry.content);
    content->place = InFolder{output / name.str()};
    manifest.tree.put(name, Entry::file(content, entry.mode));
  }
  return manifest;
}

bool has_interface_for(const Tree& old, const Tree& fresh) {
  return all_of(std::array{headers_of, cmake_files_of}, [&](auto files_of) {
    const FilesOfBoth both(files_of(old), files_of(fresh));
    return both.fresh.files.empty() || both.can_be_read();
  });
}

}  // namespace rocroot
