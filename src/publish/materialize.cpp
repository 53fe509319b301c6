#include "publish/materialize.h"

#include <fcntl.h>
#include <unistd.h>

#include <deque>

#include "base/containers.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/parallel.h"
#include "model/tree/resolve.h"
#include "publish/earlier_output.h"

namespace rocroot {
namespace {

struct FileToWrite {
  std::string path;  // on the disk
  const Entry* entry = nullptr;
  const TreePath* tree_path = nullptr;
  bool is_reused = false;
};

struct HardLink {
  FileToWrite file;
  std::string first_name;
};

struct FilesToWrite {
  std::vector<FileToWrite> first_names;
  std::vector<HardLink> hard_links;
};

// Modes are always set outright, so that the umask does not show.
void set_mode(const std::string& path, uint32_t mode) {
  if (chmod(path.c_str(), mode) != 0) fail_errno("set the mode of", path);
}

void make_folder(const std::string& path) {
  if (mkdir(path.c_str(), 0755) != 0) fail_errno("create the folder", path);
  set_mode(path, 0755);
}

// Makes the folders and symbolic links, and returns the files.
FilesToWrite write_skeleton(const Tree& tree, const fs::path& folder) {
  make_folder(folder);
  FilesToWrite files;
  std::unordered_map<const Content*, size_t> first_name_of;
  for (const auto& [path, entry] : tree) {
    check_interrupt();
    std::string on_disk = folder.native() + "/" + path.str();
    if (entry.is_directory()) {
      make_folder(on_disk);
      continue;
    }
    if (entry.is_link()) {
      if (symlink(entry.target.c_str(), on_disk.c_str()) != 0) fail_errno("create the link", on_disk);
      continue;
    }
    const auto [first, is_first] = first_name_of.try_emplace(entry.content.get(), files.first_names.size());
    if (is_first || files.first_names[first->second].entry->mode != entry.mode) {
      files.first_names.push_back({std::move(on_disk), &entry, &path});
    } else {
      files.hard_links.push_back({{std::move(on_disk), &entry}, files.first_names[first->second].path});
    }
  }
  return files;
}

void link_unchanged_files(std::vector<FileToWrite>& files, const fs::path& earlier_output,
                          KnownHashes& known) {
  if (!status_of(earlier_output)) return;
  EarlierOutput earlier(earlier_output, known);
  Progress progress("checking " + printable(earlier_output.native()), ProgressUnit::items, files.size());
  parallel_for_runs(files.size(), [&](size_t i) {
    FileToWrite& file = files[i];
    file.is_reused = earlier.link_file(*file.tree_path, *file.entry, file.path);
    progress.advance();
  });
}

// A reused file keeps its time, and make or ninja would miss that a path now leads to it. That path may be
// its own, another hard link, a symbolic link, or pass through a link to a folder.
void touch_files_at_new_paths(const Tree& tree, const FilesToWrite& files, const fs::path& earlier_output,
                              KnownHashes& known) {
  std::map<const Content*, const FileToWrite*> reused;
  for (const FileToWrite& file : files.first_names) {
    if (file.is_reused) reused[file.entry->content.get()] = &file;
  }
  if (reused.empty()) return;
  const auto check = [&](const TreePath& path, const Entry& entry) {
    const auto file = reused.find(entry.content.get());
    if (file == reused.end()) return;
    struct stat was {};
    struct stat now {};
    const bool is_new_path = stat((earlier_output / path.str()).c_str(), &was) != 0;
    // Nothing can have been built from a new name of a file that has stayed.
    if (is_new_path && path != *file->second->tree_path) return;
    if (!is_new_path && stat(file->second->path.c_str(), &now) == 0 && now.st_ino == was.st_ino) return;
    known.touch(file->second->path);
    reused.erase(file);
  };
  for (const auto& [path, entry] : tree) {
    if (entry.is_file()) check(path, entry);
    const Resolution real = entry.is_link() ? resolve(tree, path) : Resolution();
    if (real.is_file()) check(path, *real.entry);
    std::error_code absent;
    if (!real.is_directory() ||
        fs::equivalent(earlier_output / path.str(), earlier_output / real.path.str(), absent))
      continue;
    for (const auto& [held, held_entry] : tree.below(real.path))
      check(path / held.below(real.path), held_entry);
  }
}

// Called once the first names are on the disk.
void finish_files(const FilesToWrite& files) {
  parallel_for_runs(files.first_names.size(), [&](size_t i) {
    const FileToWrite& file = files.first_names[i];
    if (!file.is_reused) set_mode(file.path, file.entry->mode);
  });
  for (const auto& [file, first_name] : files.hard_links) {
    if (::link(first_name.c_str(), file.path.c_str()) == 0) continue;
    // Not every file system has hard links.
    File copy(file.path, O_WRONLY | O_CREAT | O_EXCL);
    copy_file(first_name, copy);
    copy.set_mode(file.entry->mode);
    copy.close();
  }
}

}  // namespace

void Materializer::write(const Tree& tree, const fs::path& folder, const fs::path& earlier_output) {
  FilesToWrite files = write_skeleton(tree, folder);
  link_unchanged_files(files.first_names, earlier_output, known_);
  touch_files_at_new_paths(tree, files, earlier_output, known_);

  std::vector<ContentCopy> copies;
  std::deque<Content> moved_contents;
  for (const FileToWrite& file : files.first_names) {
    check_interrupt();
    if (file.is_reused) continue;
    const Content& content = *file.entry->content;
    const auto* staged = std::get_if<Staged>(&content.place);
    if (!staged || staged->packed_at) {
      copies.push_back({&content, file.path});
    } else if (const std::string* moved_to = lookup(moved_, staged->path)) {
      moved_contents.push_back({.size = content.size, .place = Staged{*moved_to}});
      copies.push_back({&moved_contents.back(), file.path});
    } else {
      rename_path(staged->path, file.path);
      moved_[staged->path] = file.path;
    }
  }
  copy_contents(copies);
  finish_files(files);

  parallel_for_runs(files.first_names.size(), [&](size_t i) {
    const FileToWrite& file = files.first_names[i];
    if (!file.is_reused) known_.note(file.path, file.entry->content->sha256);
  });
  for (const HardLink& each : files.hard_links) known_.note_new_name(each.file.path);
}

void write_copy(const Tree& tree, const fs::path& folder) {
  const FilesToWrite files = write_skeleton(tree, folder);
  std::vector<ContentCopy> copies;
  for (const FileToWrite& file : files.first_names) copies.push_back({file.entry->content.get(), file.path});
  copy_contents(copies);
  finish_files(files);
}

}  // namespace rocroot
