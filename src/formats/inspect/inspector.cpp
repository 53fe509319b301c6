#include "formats/inspect/inspector.h"

#include <set>

#include "base/containers.h"
#include "base/error.h"
#include "formats/build_files/cmake.h"
#include "formats/build_files/pkgconfig.h"
#include "formats/build_files/shebang.h"
#include "formats/device/tensile.h"
#include "formats/elf/reader.h"
#include "formats/inspect/binaries.h"
#include "model/facts/library_names.h"
#include "model/layout.h"

namespace rocroot {
namespace {

constexpr size_t largest_build_file = 16 << 20;

// What a file's name says about how to read it. `inert` files, such as headers, are never opened.
// The folder does not count, so a source's facts hold wherever its root is found and put.
enum class NameKind { other, inert, library, cmake, pkgconfig, kpack, tensile, lazy_tensile, description };

NameKind kind_of_name(const TreePath& path) {
  static const Strings descriptions = [] {
    Strings paths{std::string(manifest_path)};
    for (const auto& [key, value] : layout_data().at("descriptions").members()) append(paths, value->texts());
    for (std::string& each : paths) each = std::string(TreePath(each).name());
    return paths;
  }();
  static const Strings inert_endings = layout_data().texts("never-inspected");
  if (is_tensile_index(path.name()))
    return is_lazy_tensile_index(path.name()) ? NameKind::lazy_tensile : NameKind::tensile;
  if (any_of(inert_endings, [&](const std::string& ending) { return path.str().ends_with(ending); }))
    return NameKind::inert;
  if (is_cmake_file(path)) return NameKind::cmake;
  if (is_pkgconfig_file(path)) return NameKind::pkgconfig;
  if (is_kpack_file(path)) return NameKind::kpack;
  if (is_library_name(path.name())) return NameKind::library;
  return contains(descriptions, path.name()) ? NameKind::description : NameKind::other;
}

// A library's name may also hold a linker script, or a note that stands in for it.
void read_library_stand_in(std::string_view bytes, FileFacts& facts) {
  const std::string_view head = bytes.substr(0, 4096);
  if (bytes.empty()) fail("it is empty");
  if (any_of(head, [](char c) { return c == '\0' || c == '\x7f'; }))
    fail("it has a library's name, but no ELF header");
  facts.is_linker_script = has(head, "(") && (has(head, "INPUT") || has(head, "GROUP"));
}

void take_build_file_facts(BuildFile file, std::string_view text, FileFacts& facts) {
  std::set<std::string_view> seen;
  for (const PathUse& use : file.absolute_paths) {
    const std::string_view path = text.substr(use.offset, use.whole_size);
    if (seen.insert(path).second) facts.leaked_paths.emplace_back(path);
  }
  facts.references = std::move(file.references);
  facts.dependencies = std::move(file.dependencies);
  facts.optional_dependencies = std::move(file.optional_dependencies);
  for (Strings* list : {&facts.references, &facts.dependencies, &facts.optional_dependencies})
    sort_unique(*list);
  facts.import_prefix = file.import_prefix;
}

std::shared_ptr<const FileFacts> read_facts(const TreePath& path, std::string_view bytes) {
  const auto facts = std::make_shared<FileFacts>();
  const NameKind kind = kind_of_name(path);
  try {
    if (kind == NameKind::kpack) {
      read_kpack_facts(bytes, *facts);
    } else if (kind == NameKind::tensile || kind == NameKind::lazy_tensile) {
      facts->tensile = read_tensile_index(path.name(), bytes);
    } else if (is_elf(bytes)) {
      read_binary_facts(bytes, *facts);
    } else if (kind == NameKind::library) {
      read_library_stand_in(bytes, *facts);
    } else if (kind == NameKind::description || kind == NameKind::other) {
      if (kind == NameKind::description) facts->text = bytes;
      facts->interpreter = unusual_interpreter(bytes);
    } else if (bytes.size() <= largest_build_file) {
      take_build_file_facts(kind == NameKind::cmake ? read_cmake(bytes) : read_pkgconfig(bytes), bytes,
                            *facts);
    }
  } catch (const Error& error) {
    facts->damage = error.what();
  }
  return facts;
}

}  // namespace

const Inspector& inspector() {
  static const Inspector instance{
      .kind_of = [](const TreePath& path) { return static_cast<int>(kind_of_name(path)); },
      .may_want = [](const TreePath& path) { return kind_of_name(path) != NameKind::inert; },
      .wants =
          [](const TreePath& path, std::string_view head) {
            const NameKind kind = kind_of_name(path);
            return kind == NameKind::other ? is_elf(head) || head.starts_with("#!") : kind != NameKind::inert;
          },
      .read = read_facts};
  return instance;
}

Inspector description_inspector() {
  Inspector narrow = inspector();
  narrow.may_want = [](const TreePath& path) { return kind_of_name(path) == NameKind::description; };
  narrow.wants = [may_want = narrow.may_want](const TreePath& path, std::string_view /*head*/) {
    return may_want(path);
  };
  return narrow;
}

}  // namespace rocroot
