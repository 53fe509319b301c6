// Groups each tree's libraries by name, and matches those of one name in rounds.
#include "analysis/diff/library_pairs.h"

#include "base/containers.h"
#include "model/facts/file_facts.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

struct Unpaired {
  TreePath path;
  std::string soname;
};

using UnpairedByName = std::map<std::string, std::vector<Unpaired>>;

// The newest of each name comes first.
UnpairedByName libraries_by_name(const Tree& tree) {
  UnpairedByName by_name;
  for (const auto& [path, entry] : tree.notable()) {
    const ElfFacts* elf = elf_of(entry);
    if (!elf || elf->is_program || entry.is_users()) continue;
    const Unpaired library{path, std::string(without_build_suffix(soname_of(path, *elf)))};
    const std::string name =
        library_of(path, entry) ? library_identity(library.soname) : std::string(path.name());
    // Copies in one folder are one library.
    const bool is_copy = any_of(by_name[name], [&](const Unpaired& other) {
      return other.soname == library.soname && other.path.parent() == library.path.parent();
    });
    if (!is_copy) by_name[name].push_back(library);
  }
  for (auto& [name, libraries] : by_name) {
    std::stable_sort(libraries.begin(), libraries.end(), [](const Unpaired& a, const Unpaired& b) {
      return version_less(library_version(b.soname), library_version(a.soname));
    });
  }
  return by_name;
}

struct PairingRound {
  bool same_soname;
  bool same_folder;

  bool accepts(const Unpaired& was, const Unpaired& now) const {
    if (same_soname && was.soname != now.soname) return false;
    return !same_folder || was.path.parent() == now.path.parent();
  }
};

constexpr std::array pairing_rounds{
    PairingRound{.same_soname = true, .same_folder = true},
    PairingRound{.same_soname = true, .same_folder = false},
    PairingRound{.same_soname = false, .same_folder = true},
    PairingRound{.same_soname = false, .same_folder = false},
};

std::vector<LibraryPair> pair_namesakes(const std::string& name, std::vector<Unpaired> old,
                                        std::vector<Unpaired> fresh) {
  std::vector<LibraryPair> pairs;
  for (const PairingRound& round : pairing_rounds) {
    std::vector<Unpaired> left_over;
    for (const Unpaired& was : old) {
      const auto now = std::find_if(fresh.begin(), fresh.end(),
                                    [&](const Unpaired& each) { return round.accepts(was, each); });
      if (now == fresh.end()) {
        left_over.push_back(was);
        continue;
      }
      pairs.push_back({name, was.path, now->path});
      fresh.erase(now);
    }
    old = std::move(left_over);
  }
  for (const Unpaired& removed : old) pairs.push_back({name, removed.path, std::nullopt});
  for (const Unpaired& added : fresh) pairs.push_back({name, std::nullopt, added.path});
  return pairs;
}

}  // namespace

std::vector<LibraryPair> pair_libraries(const Tree& old, const Tree& fresh) {
  UnpairedByName before = libraries_by_name(old);
  UnpairedByName after = libraries_by_name(fresh);
  for (const auto& [name, libraries] : after) before.try_emplace(name);
  std::vector<LibraryPair> pairs;
  for (const auto& [name, libraries] : before) append(pairs, pair_namesakes(name, libraries, after[name]));
  return pairs;
}

}  // namespace rocroot
