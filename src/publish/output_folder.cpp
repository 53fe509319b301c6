#include "publish/output_folder.h"

#include <fcntl.h>

#include "base/containers.h"
#include "base/interrupt.h"
#include "base/listing.h"
#include "formats/manifest/manifest.h"
#include "publish/swaps.h"
#include "publish/verify.h"

namespace rocroot {
namespace {

constexpr size_t most_named_paths = 5;

File lock_output_folder(const fs::path& path) {
  make_folders(path);
  File lock(path, O_RDONLY | O_DIRECTORY);
  lock.lock("another build in " + path.native());
  return lock;
}

// What the output's manifest lists. Empty if the manifest is there and cannot be read, as after a power cut.
std::optional<Tree> listed_tree(const fs::path& output) {
  if (!status_of(output / manifest_path)) return Tree();
  try {
    return read_manifest(output / manifest_path, ManifestParts::entries).tree;
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::machine) throw;
    return std::nullopt;
  }
}

// Throws if something else than a folder is there.
bool folder_exists(const fs::path& folder) {
  const auto status = status_of(folder);
  if (status && !S_ISDIR(status->st_mode))
    refuse_to_lose(printable(folder.native()) + " is not a folder", folder.parent_path());
  return status.has_value();
}

void refuse_unlisted_paths(const fs::path& output, const Tree& listed, std::string_view why_unknown) {
  Strings foreign;
  for (const Listed& found : list_folder(output)) {
    const bool is_ours = found.path == own_folder || found.path == manifest_path || listed.find(found.path);
    if (!is_ours) foreign.push_back(printable(found.path));
  }
  if (foreign.empty()) return;
  refuse_to_lose(fmt::format("{} holds {}, {}", printable(output.native()),
                             join_some(foreign, most_named_paths), why_unknown),
                 output);
}

constexpr std::string_view not_in_manifest = "which its manifest does not list";

}  // namespace

OutputFolder::OutputFolder(const fs::path& path)
    : path_(path),
      lock_(lock_output_folder(path)),
      staging_(path),
      ledger_(Ledger::read(path / ledger_name)),
      unfinished_(Ledger::read(path / unfinished_ledger_name)) {}

bool OutputFolder::is_half_published(const std::string& output) const {
  return unfinished_.lists(manifest_file_of(output));
}

bool OutputFolder::is_own_file(const std::string& file) const {
  const auto status = status_of(path_ / file);
  if (!status || !S_ISREG(status->st_mode) || !(ledger_.lists(file) || unfinished_.lists(file))) return false;
  // A power cut can leave one of our files empty, and an empty file holds nothing to lose.
  if (status->st_size == 0) return true;
  const std::string sha256 = known_hashes_.sha256_of(path_ / file);
  return ledger_.lists(file, sha256) || unfinished_.lists(file, sha256);
}

void OutputFolder::check_way_is_clear(const std::string& output, const Strings& files) const {
  if (folder_exists(path_ / output)) {
    if (const auto listed = listed_tree(path_ / output))
      refuse_unlisted_paths(path_ / output, *listed, not_in_manifest);
  }
  for (const std::string& file : files) {
    if (status_of(path_ / file) && !is_own_file(file))
      refuse_to_lose(printable((path_ / file).native()) + " is not as rocroot wrote it", path_);
  }
}

// What was edited in the output that the draft will replace. Throws if a file was added to it.
Strings OutputFolder::differences_from_manifest(const Draft& draft) const {
  const fs::path output = path_ / draft.name;
  if (!folder_exists(output)) return {};
  const std::optional<Tree> listed = listed_tree(output);
  if (!listed) {
    refuse_unlisted_paths(output, draft.tree, "which its damaged manifest may not have listed");
    return {"its manifest was damaged"};
  }
  refuse_unlisted_paths(output, *listed, not_in_manifest);

  Strings differences;
  for (const Finding& finding : changes_since_manifest(output, *listed, known_hashes_))
    differences.push_back(finding.message);
  return differences;
}

void OutputFolder::require_as_drafted(const Draft& draft) {
  if (!status_of(path_ / draft.name)) return;
  const fs::path drafts = staging_.part("drafts");
  const auto require_file = [&](const std::string& file, const std::string& sha256,
                                std::optional<uint32_t> mode) {
    const auto status = status_of(drafts / file);
    const bool has_mode = status && (!mode || (status->st_mode & 07777) == *mode);
    if (has_mode && known_hashes_.sha256_of(drafts / file) == sha256) return;
    fail_with_hint(fmt::format("{} was edited while the build ran", printable((path_ / file).native())),
                   "nothing was published; build again");
  };
  for (const auto& [path, entry] : draft.tree) {
    if (entry.is_file()) require_file(draft.name + "/" + path.str(), entry.content->sha256, entry.mode);
  }
  for (const auto& [file, sha256] : draft.file_hashes) require_file(file, sha256, std::nullopt);
}

Strings OutputFolder::publish(const std::vector<Draft>& drafts) {
  Strings notes;
  Strings outdated_files;
  for (const Draft& draft : drafts) {
    // A build takes long enough for someone to have saved a file here since the first check.
    const Strings edits = differences_from_manifest(draft);
    if (!edits.empty())
      notes.push_back(
          fmt::format("this build undid changes to {}: {}; to keep a change, make it a step of the recipe",
                      (path_ / draft.name).native(), join_some(edits, 4 * most_named_paths)));

    for (const std::string& file : files_beside(draft.name)) {
      const bool is_replaced = draft.file_hashes.contains(file);
      if (!status_of(path_ / file)) continue;
      if (is_own_file(file)) {
        if (!is_replaced) outdated_files.push_back(file);
      } else if (is_replaced) {
        refuse_to_lose(printable((path_ / file).native()) + " is not as rocroot wrote it", path_);
      } else {
        notes.push_back(
            fmt::format("{} is not of this build, and was left because it is not as rocroot wrote it",
                        (path_ / file).native()));
      }
    }
  }
  if (!outdated_files.empty())
    notes.push_back(fmt::format("removed {}, which only an earlier build made", join(outdated_files)));

  for (const Draft& draft : drafts) require_as_drafted(draft);
  check_interrupt();
  finish_despite_interrupts();
  swap_in(drafts, outdated_files);
  if (pending_interrupt() != 0)
    notes.emplace_back("an interrupt came too late to stop the build, and its outputs were published");
  return notes;
}

void OutputFolder::swap_in(const std::vector<Draft>& drafts, const Strings& outdated_files) {
  Ledger while_swapping = unfinished_;
  Ledger new_ledger = ledger_;
  Ledger still_unfinished = unfinished_;
  for (const Draft& each : drafts) {
    Ledger lines;
    lines.add(manifest_file_of(each.name), known_hashes_.sha256_of(draft(each.name) / manifest_path));
    for (const auto& [file, sha256] : each.file_hashes) lines.add(file, sha256);
    while_swapping.add(lines);
    still_unfinished.remove_output(each.name);
    new_ledger.remove_output(each.name);
    if (!each.file_hashes.empty()) new_ledger.add(lines);
  }

  Swaps swaps(staging_.part("replaced"));
  while_swapping.write(path_ / unfinished_ledger_name);
  try {
    for (const Draft& each : drafts) {
      swaps.put(draft(each.name), path_ / each.name);
      for (const auto& [file, sha256] : each.file_hashes) swaps.put(draft(file), path_ / file);
    }
    for (const std::string& file : outdated_files) swaps.remove(path_ / file);
    new_ledger.write(path_ / ledger_name);
  } catch (const Error&) {
    if (swaps.take_back()) unfinished_.write(path_ / unfinished_ledger_name);
    throw;
  }
  still_unfinished.write(path_ / unfinished_ledger_name);
  ledger_ = new_ledger;
  unfinished_ = still_unfinished;
}

Strings OutputFolder::files_of_other_outputs(const Strings& outputs) const {
  Ledger others = ledger_;
  for (const std::string& output : outputs) others.remove_output(output);
  Strings files = others.files();
  std::erase_if(files, [&](const std::string& file) { return has(file, "/") || !status_of(path_ / file); });
  return files;
}

}  // namespace rocroot
