// Workspace's edits to ELF files. Each is made on a copy, whose facts are then read again and must be the
// original's but for the edit.
#include "base/containers.h"
#include "base/json.h"
#include "base/parallel.h"
#include "formats/device/kpack.h"
#include "formats/inspect/inspector.h"
#include "formats/slim/proof.h"
#include "transform/workspace/workspace.h"

namespace rocroot {
namespace {

void require_facts(const Content& edited, const FileFacts& expected, const TreePath& path) {
  if (!edited.facts || to_json(*edited.facts) != to_json(expected)) {
    fail("editing {} would have damaged it{}", shown(path),
         edited.facts && !edited.facts->damage.empty() ? ": " + edited.facts->damage : "");
  }
}

void require_same_but_for_search_path(std::string_view original, const Content& edited,
                                      const FileFacts& expected, const TreePath& path) {
  require_facts(edited, expected, path);
  with_context(fmt::format("editing {} would have damaged it", shown(path)),
               [&] { prove_loads_alike(original, open_content(edited).bytes()); });
}

}  // namespace

void Workspace::commit_search_path(const TreePath& path, std::shared_ptr<const Content> edited) {
  const Entry& entry = tree_.at(path);
  record(ChangeAction::edited, path, elf_of(entry)->search_path().value_or(""),
         edited->facts->elf->search_path().value_or(""));
  tree_.put(path, Entry::file(std::move(edited), entry.mode));
}

bool Workspace::set_search_path_in_place(const TreePath& path, const std::string& search_path) {
  const Entry& entry = tree_.at(path);
  if (elf_of(entry)->search_path() == search_path) return true;
  const OpenContent original = open_content(*entry.content);
  const auto patch = patch_search_path(original.bytes(), search_path);
  if (!patch) return false;
  const auto edited = edited_copy(*entry.content, path,
                                  [&](const File& copy) { copy.write_at(patch->offset, patch->bytes); });
  FileFacts expected = facts_of(entry);
  (expected.elf->runpath ? expected.elf->runpath : expected.elf->rpath) = search_path;
  // A file may have both tags on one string.
  if (edited->facts && edited->facts->elf && expected.elf->runpath)
    expected.elf->rpath = edited->facts->elf->rpath;
  require_same_but_for_search_path(original.bytes(), *edited, expected, path);
  commit_search_path(path, edited);
  return true;
}

std::shared_ptr<const Content> Workspace::with_search_path(const TreePath& path,
                                                           const SearchPathEdit& edit) const {
  const auto& [search_path, tag, more_needed] = edit;
  const Entry& entry = tree_.at(path);
  const OpenContent original = open_content(*entry.content);
  File file = staging_->create();
  with_context(fmt::format("{} cannot be given a search path", shown(path)),
               [&] { write_with_search_path(original.bytes(), edit, file); });
  auto edited = adopt(path, std::move(file));
  FileFacts expected = facts_of(entry);
  append(expected.elf->needed, more_needed);
  expected.elf->rpath.reset();
  expected.elf->runpath.reset();
  if (!search_path.empty())
    (tag == SearchTag::rpath ? expected.elf->rpath : expected.elf->runpath) = search_path;
  require_same_but_for_search_path(original.bytes(), *edited, expected, path);
  return edited;
}

void Workspace::set_search_path(const TreePath& path, const std::string& search_path) {
  if (set_search_path_in_place(path, search_path)) return;
  // An RPATH is inherited and a RUNPATH is not, so turning one into the other changes what loads.
  const ElfFacts& elf = *elf_of(tree_.at(path));
  commit_search_path(
      path, with_search_path(
                path, {search_path, elf.rpath && !elf.runpath ? SearchTag::rpath : SearchTag::runpath}));
}

void Workspace::edit_search_paths(const std::map<TreePath, SearchPathEdit>& edits) {
  std::vector<TreePath> paths;
  std::vector<const Content*> contents;
  for (const auto& [path, edit] : edits) {
    paths.push_back(path);
    contents.push_back(tree_.at(path).content.get());
  }
  prefetch_contents(contents);
  std::vector<std::shared_ptr<const Content>> edited(paths.size());
  parallel_for(paths.size(), [&](size_t i) { edited[i] = with_search_path(paths[i], edits.at(paths[i])); });
  for (size_t i = 0; i < paths.size(); ++i) commit_search_path(paths[i], edited[i]);
}

bool Workspace::replace_in_kpack_reference(const TreePath& path, std::string_view old,
                                           std::string_view replacement) {
  const Entry entry = tree_.at(path);
  const auto patch =
      patch_section(open_content(*entry.content).bytes(), kpack_reference_section, old, replacement);
  if (!patch) return false;
  const auto edited = edited_copy(*entry.content, path,
                                  [&](const File& copy) { copy.write_at(patch->offset, patch->bytes); });
  FileFacts expected = facts_of(entry);
  for (std::string& search_path : expected.kpack_reference->search_paths)
    search_path = replace_all(search_path, old, replacement);
  require_facts(*edited, expected, path);
  record(ChangeAction::edited, path, std::string(old), std::string(replacement));
  tree_.put(path, Entry::file(edited, entry.mode));
  return true;
}

}  // namespace rocroot
