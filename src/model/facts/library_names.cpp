#include "model/facts/library_names.h"

#include "base/containers.h"
#include "base/text.h"

namespace rocroot {
namespace {

std::string_view stem_of(std::string_view name) {
  return has(name, ".so.") ? before(name, ".so.") : name.substr(0, name.rfind(".so"));
}

// Where "-17", "-0.191" or the eight hex digits that auditwheel adds start in a stem, or its length.
size_t version_in_stem(std::string_view stem) {
  const size_t dash = stem.rfind('-');
  if (dash == std::string_view::npos) return stem.size();
  const std::string_view ending = stem.substr(dash + 1);
  const bool is_hash = ending.size() == 8 && all_of(ending, is_hex_digit);
  return is_hash || (!ending.empty() && is_digit(ending[0])) ? dash : stem.size();
}

}  // namespace

bool is_library_name(std::string_view name) {
  if (!name.starts_with("lib")) return false;
  if (!has(name, ".so.")) return name.ends_with(".so");
  return all_of(split(after(name, ".so."), '.'),
                [](std::string_view part) { return part.empty() || is_digit(part[0]); });
}

std::string linker_name(std::string_view name) { return std::string(stem_of(name)) + ".so"; }

std::string library_identity(std::string_view name) {
  const std::string_view stem = stem_of(name);
  return std::string(stem.substr(0, version_in_stem(stem))) + ".so";
}

std::string library_version(std::string_view name) {
  const std::string_view stem = stem_of(name);
  const std::string_view in_stem = after(stem.substr(version_in_stem(stem)), "-");
  Strings parts{std::string(in_stem), std::string(after(name, ".so."))};
  std::erase(parts, "");
  return join(parts, ".");
}

std::string_view without_build_suffix(std::string_view name) {
  constexpr size_t shortest_commit = 7;
  const std::string_view version = before(after(name, ".so."), "-");
  const std::string_view commit = after(after(name, ".so."), "-");
  const bool is_suffixed = name.starts_with("lib") && !version.empty() && commit.size() >= shortest_commit &&
                           all_of(version, [](char c) { return is_digit(c) || c == '.'; }) &&
                           all_of(commit, is_hex_digit);
  return is_suffixed ? name.substr(0, name.size() - commit.size() - 1) : name;
}

}  // namespace rocroot
