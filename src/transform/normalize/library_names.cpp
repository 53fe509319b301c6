// Gives each library the same names in every build of a release:
//
//     libamdhip64.so -> libamdhip64.so.7 -> libamdhip64.so.7.1.25442     (was ….25442-19ae9ff849)
#include <set>

#include "analysis/library_links.h"
#include "base/containers.h"
#include "formats/inspect/inspector.h"
#include "model/facts/library_names.h"
#include "model/tree/resolve.h"
#include "transform/normalize/normalize.h"

namespace rocroot {
namespace {

// From a suffixed file name to the plain one.
using Renames = std::map<std::string, std::string, std::less<>>;

// Copies of one library in one folder become links to the one with the fullest name.
void merge_copies(Workspace& workspace) {
  // By folder, linker name and size, and then by hash, which a folder's files may have to be read for.
  std::map<Strings, std::vector<TreePath>> namesakes;
  for (const auto& [path, entry] : workspace.tree().notable()) {
    if (const ElfFacts* elf = library_of(path, entry))
      namesakes[{path.parent().str(), linker_name(soname_of(path, *elf)),
                 std::to_string(entry.content->size)}]
          .push_back(path);
  }
  std::map<Strings, std::vector<TreePath>> copies;
  for (const auto& [key, paths] : namesakes) {
    if (paths.size() == 1) continue;
    for (const TreePath& path : paths)
      copies[{key[0], key[1], sha256_of(*workspace.tree().at(path).content)}].push_back(path);
  }
  for (const auto& [key, paths] : copies) {
    const TreePath fullest = *std::max_element(paths.begin(), paths.end(), [](const auto& a, const auto& b) {
      return a.str().size() < b.str().size();
    });
    for (const TreePath& path : paths) {
      if (path != fullest) workspace.link(path, fullest);
    }
  }
}

void rename_in_build_files(Workspace& workspace, const Renames& renames) {
  std::vector<TreePath> files;
  for (const auto& [path, entry] : workspace.tree().notable()) {
    const bool may_name_libraries =
        is_cmake_file(path) || is_pkgconfig_file(path) || facts_of(entry).is_linker_script;
    if (entry.is_file() && may_name_libraries) files.push_back(path);
  }
  for (const TreePath& path : files) {
    const std::string text = workspace.read(path);
    // Whole names only: libfoo.so.1-abcdef1.debug is another file.
    constexpr std::string_view name_enders = " \t\r\n\"'()<>;:,={}/\\";
    std::string renamed;
    Strings old_names;
    Strings new_names;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view word = rest.substr(0, std::max<size_t>(1, rest.find_first_of(name_enders)));
      const std::string* plain = lookup(renames, word);
      renamed += plain ? std::string_view(*plain) : word;
      rest.remove_prefix(word.size());
      if (!plain) continue;
      add_once(old_names, word);
      add_once(new_names, *plain);
    }
    if (!old_names.empty())
      workspace.write(path, renamed, workspace.tree().at(path).mode, join(old_names), join(new_names));
  }
}

void strip_build_suffixes(Workspace& workspace) {
  const Tree& tree = workspace.tree();
  std::map<TreePath, std::vector<TreePath>> claims;  // by plain name, the suffixed entries that would get it
  std::set<std::string> asked_for;                   // by a NEEDED entry or a SONAME
  for (const auto& [path, entry] : tree) {
    if (const auto plain = without_build_suffix(path.name()); plain != path.name() && !entry.is_directory())
      claims[path.sibling(plain)].push_back(path);
    if (const ElfFacts* elf = elf_of(entry)) {
      asked_for.insert(elf->needed.begin(), elf->needed.end());
      asked_for.insert(elf->soname);
    }
  }
  std::map<TreePath, TreePath> moves;
  Renames renames;
  std::set<std::string> kept_names;
  for (const auto& [plain, suffixed] : claims) {
    const Entry* holder = tree.find(plain);
    const Resolution held = resolve(tree, plain);
    const bool leads_to_it =
        holder && holder->is_link() && tree.at(suffixed[0]).is_file() && held.path == suffixed[0];
    // Several files would get the plain name, or another file already has it.
    if (suffixed.size() > 1 || (holder && !leads_to_it)) {
      for (const TreePath& path : suffixed) kept_names.emplace(path.name());
      continue;
    }
    moves[suffixed[0]] = plain;
    renames[std::string(suffixed[0].name())] = plain.name();
  }
  if (moves.empty()) return;
  workspace.move(moves);
  for (const auto& [suffixed, plain] : moves) {
    // A binary that asks for the suffixed name cannot be edited to ask for another.
    if (asked_for.contains(std::string(suffixed.name()))) workspace.link(suffixed, plain);
  }
  std::erase_if(renames, [&](const auto& rename) { return kept_names.contains(rename.first); });
  rename_in_build_files(workspace, renames);
}

}  // namespace

void normalize_library_names(Workspace& workspace) {
  merge_copies(workspace);
  strip_build_suffixes(workspace);
  for (const MissingName& name : missing_library_names(workspace.tree())) {
    if (name.target) workspace.link(name.path, *name.target);
  }
}

}  // namespace rocroot
