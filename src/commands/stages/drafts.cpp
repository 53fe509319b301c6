#include "commands/stages/drafts.h"

#include <fcntl.h>

#include "base/containers.h"
#include "base/hash.h"
#include "base/in_parallel.h"
#include "commands/stages/summary.h"
#include "formats/archive/tar_writer.h"
#include "formats/manifest/manifest.h"
#include "formats/wheel/zip_writer.h"
#include "model/cache_sections.h"
#include "publish/materialize.h"
#include "publish/pins.h"

namespace rocroot {
namespace {

void write_own_manifest(const fs::path& output, std::string_view json) {
  make_folders(output / own_folder);
  fs::permissions(output / own_folder, fs::perms(0755));
  File file(output / manifest_path, O_WRONLY | O_CREAT | O_EXCL);
  file.write_at(0, json);
  file.set_mode(0644);
  file.close();
}

// Returns the manifest's content.
Content write_folder(const Output& output, OutputFolder& folder, Materializer& materializer) {
  const std::string& name = output.spec->name;
  const fs::path draft = folder.draft(name);
  Content manifest;
  // Making folders and renaming keep only one core busy.
  in_parallel([&] { materializer.write(output.manifest.tree, draft, folder.path() / name); },
              [&] { manifest = content_in_memory(manifest_json(output.manifest)); });
  write_own_manifest(draft, open_content(manifest).bytes());
  folder.known_hashes().note(draft / manifest_path, manifest.sha256);
  return {.size = manifest.size, .sha256 = manifest.sha256};
}

// If the archive that is already there was made of the same tree, it is not compressed again.
ArchiveDigests draft_archive(const Tree& tree, const OutputSpec& spec, OutputFolder& folder) {
  const std::string name = archive_file_of(spec.name, *spec.archive);
  const fs::path earlier = folder.path() / name;
  KnownHashes& known = folder.known_hashes();
  // A product is downloaded far more often than it is packed.
  const Packing packing{*spec.archive, spec.add.empty() ? Effort::quick : Effort::small, archive_time()};
  const Strings key{"archive of", archive_identity(tree, packing)};
  if (const auto cached = load_cached<ArchiveDigests>(build_cache, key)) {
    const auto status = status_of(earlier);
    const bool may_be_it = status && S_ISREG(status->st_mode) && status->st_nlink == 1;
    if (may_be_it && known.sha256_of(earlier) == cached->sha256 && known.link(earlier, folder.draft(name)))
      return *cached;
  }
  File file(folder.draft(name), O_WRONLY | O_CREAT | O_EXCL, 0666);
  ArchiveDigests digests = write_archive(tree, folder.draft(spec.name), packing, file);
  file.close();
  known.note(folder.draft(name), digests.sha256);
  // A file that is shared with the earlier output may have been edited while it was packed.
  folder.require_as_drafted({spec.name, tree});
  store_cached(build_cache, key, digests);
  return digests;
}

ArchiveSummary write_archive_and_pins(const Output& output, const Content& manifest, OutputFolder& folder) {
  const OutputSpec& spec = *output.spec;
  const std::string archive_file = archive_file_of(spec.name, *spec.archive);
  const std::string pins_file = pins_file_of(spec.name);

  Tree tree = output.manifest.tree;
  if (spec.archive_manifest)
    tree.put(TreePath(manifest_path), Entry::file(std::make_shared<Content>(manifest), 0644));
  const ArchiveDigests digests = draft_archive(tree, spec, folder);
  replace_file(folder.draft(pins_file),
               format_pins(spec.name, archive_file, spec.archive_url, digests, tree));
  return {folder.path() / archive_file, digests.sha256, digests.size, digests.git_tree_sha1,
          folder.path() / pins_file};
}

ArchiveSummary draft_wheel(const Output& output, Staging& staging, OutputFolder& folder) {
  const fs::path path = folder.path() / output.wheel_file;
  if (status_of(path) && !is_own_wheel(path))
    refuse_to_lose(printable(path.native()) + " is there already", folder.path());
  File file(folder.draft(output.wheel_file), O_WRONLY | O_CREAT | O_EXCL, 0666);
  write_wheel(output.manifest.tree, archive_time(), staging, file);
  const uint64_t size = file.size();
  file.close();
  return {path, sha256_of_file(folder.draft(output.wheel_file)), size};
}

// Several recipes may share a folder, so these are not this build's to remove.
Strings notes_on_other_archives(const OutputFolder& folder, const Outputs& outputs) {
  Strings built;
  for (const Output& output : outputs) built.push_back(output.spec->name);
  const Strings others = folder.files_of_other_outputs(built);
  if (others.empty()) return {};
  return {
      fmt::format("{} also holds {}, which this build did not make", folder.path().native(), join(others))};
}

}  // namespace

void check_way_is_clear(OutputFolder& folder, const OutputSpecs& specs) {
  for (const OutputSpec* spec : specs) {
    if (spec->is_wheel) continue;
    folder.known_hashes().load(folder.path() / spec->name);
    folder.check_way_is_clear(spec->name, files_of(*spec));
  }
}

Published publish_outputs(const RecipeTrial& trial, Staging&& staging, OutputFolder& folder) {
  Published published;
  std::vector<size_t> folders;
  for (const Output& output : trial.outputs) {
    const std::string& name = output.spec->is_wheel ? output.wheel_file : output.spec->name;
    if (!output.spec->is_wheel) folders.push_back(published.outputs.size());
    OutputSummary& summary = published.outputs.emplace_back(
        summarize(output, (folder.path() / name).lexically_normal(), trial.release_bytes));
    if (output.spec->is_wheel) summary.archive = draft_wheel(output, staging, folder);
  }

  Materializer materializer(folder.known_hashes());
  std::vector<Draft> drafts;
  std::vector<Content> manifests;
  for (const size_t index : folders) {
    const Output& output = trial.outputs[index];
    manifests.push_back(write_folder(output, folder, materializer));
    drafts.push_back({output.spec->name, output.manifest.tree});
  }
  const auto write_archives = [&] {
    for (size_t i = 0; i < folders.size(); ++i) {
      const Output& output = trial.outputs[folders[i]];
      const OutputSpec& spec = *output.spec;
      if (!spec.archive) continue;
      const ArchiveSummary archive = write_archive_and_pins(output, manifests[i], folder);
      const std::string pins_file = pins_file_of(spec.name);
      drafts[i].file_hashes = {{archive_file_of(spec.name, *spec.archive), archive.sha256},
                               {pins_file, folder.known_hashes().sha256_of(folder.draft(pins_file))}};
      published.outputs[folders[i]].archive = archive;
    }
  };
  // Deleting can wait a second for the disk, and compressing hides that.
  in_parallel([&] { staging.clear(); }, write_archives);

  published.notes = folder.publish(drafts);
  for (const Output& output : trial.outputs) {
    if (output.spec->is_wheel)
      rename_path(folder.draft(output.wheel_file), folder.path() / output.wheel_file);
  }
  append(published.notes, notes_on_other_archives(folder, trial.outputs));
  return published;
}

Strings files_of(const OutputSpec& spec) {
  if (!spec.archive) return {};
  return {archive_file_of(spec.name, *spec.archive), pins_file_of(spec.name)};
}

uint64_t archive_time() {
  const std::string epoch = environment("SOURCE_DATE_EPOCH").value_or("0");
  const auto seconds = parse_number(epoch);
  constexpr uint64_t latest_in_tar = 077777777777;
  if (!seconds || *seconds > latest_in_tar)
    fail("SOURCE_DATE_EPOCH must be a number of seconds since 1970, not '{}'", printable(epoch));
  return *seconds;
}

}  // namespace rocroot
