// Workspace's edits to ELF files. Each is made on a copy, whose facts are then read again and must be the
// original's but for the edit.
#include "base/containers.h"
#include "base/json.h"
#include "base/process.h"
#include "formats/device/kpack.h"
#include "formats/inspect/inspector.h"
#include "formats/slim/proof.h"
#include "transform/workspace/workspace.h"

namespace rocroot {
namespace {

// Earlier versions corrupt split libraries, and some combinations of edits.
constexpr const char* oldest_trusted_patchelf = "0.19";

// The one that rocroot's own package brings, or else the one on PATH.
std::optional<std::string> find_patchelf() {
  std::error_code ignored;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  const fs::path bundled = prefix / "libexec/rocroot/patchelf";
  if (bundled.is_absolute() && fs::is_regular_file(bundled, ignored)) return bundled;
  return find_program("patchelf");
}

std::string trusted_patchelf() {
  const auto program = find_patchelf();
  const Strings banner =
      program ? words(run_process({{*program, "--version"}, inherited_environment()}).out) : Strings();
  if (banner.size() < 2 || version_less(banner[1], oldest_trusted_patchelf)) {
    fail("the new RUNPATH does not fit in place, which takes patchelf {} or later; PATH has {}",
         oldest_trusted_patchelf, banner.size() < 2 ? "none" : banner[1] + ", which can damage libraries");
  }
  return *program;
}

void require_facts(const Content& edited, const FileFacts& expected, const TreePath& path) {
  if (!edited.facts || to_json(*edited.facts) != to_json(expected)) {
    fail("editing {} would have damaged it{}", shown(path),
         edited.facts && !edited.facts->damage.empty() ? ": " + edited.facts->damage : "");
  }
}

}  // namespace

void Workspace::commit_search_path(const TreePath& path, const std::string& search_path,
                                   const std::function<void(const File&)>& edit) {
  const Entry entry = tree_.at(path);
  const auto edited = edited_copy(*entry.content, path, edit);
  FileFacts expected = facts_of(entry);
  const std::string old = expected.elf->search_path().value_or("");
  // A file may have both tags on one string.
  if (edited->facts && edited->facts->elf && expected.elf->runpath)
    expected.elf->rpath = edited->facts->elf->rpath;
  if (expected.elf->rpath && !expected.elf->runpath) {
    expected.elf->rpath = search_path;
  } else {
    expected.elf->runpath = search_path;
  }
  require_facts(*edited, expected, path);
  with_context(fmt::format("editing {} would have damaged it", shown(path)), [&] {
    prove_loads_alike(open_content(*entry.content).bytes(), open_content(*edited).bytes());
  });
  record(ChangeAction::edited, path, old, search_path);
  tree_.put(path, Entry::file(edited, entry.mode));
}

bool Workspace::set_search_path_in_place(const TreePath& path, const std::string& search_path) {
  const Entry& entry = tree_.at(path);
  if (elf_of(entry)->search_path() == search_path) return true;
  const auto patch = patch_search_path(open_content(*entry.content).bytes(), search_path);
  if (!patch) return false;
  commit_search_path(path, search_path,
                     [&](const File& copy) { copy.write_at(patch->offset, patch->bytes); });
  return true;
}

void Workspace::set_search_path(const TreePath& path, const std::string& search_path) {
  if (set_search_path_in_place(path, search_path)) return;
  Strings argv{with_context(shown(path), trusted_patchelf), "--set-rpath", search_path};
  // An RPATH is inherited and a RUNPATH is not, so turning one into the other changes what loads.
  if (const ElfFacts& elf = *elf_of(tree_.at(path)); elf.rpath && !elf.runpath)
    argv.emplace_back("--force-rpath");
  commit_search_path(path, search_path, [&](const File& copy) {
    argv.push_back(copy.name());
    const ProcessResult result = run_process({argv, inherited_environment(), "", std::chrono::minutes(10)});
    if (!result.ok())
      fail("patchelf {} on {}: {}", result.ending(), shown(path), printable(trim(result.err)));
  });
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
