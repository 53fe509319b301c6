#include "output/materialize.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

struct PendingCopy {
  std::string from;  // empty for an empty file
  std::string to;
  uint32_t mode;
};

// Modes are always set outright, so that the umask does not show.
void make_folder(const std::string& path) {
  if (mkdir(path.c_str(), 0755) != 0 || chmod(path.c_str(), 0755) != 0) fail_errno("create the folder", path);
}

void write_copy(const PendingCopy& copy) {
  File file(copy.to, O_WRONLY | O_CREAT | O_EXCL);
  if (!copy.from.empty()) copy_file(copy.from, file);
  file.set_mode(copy.mode);
  file.close();
}

}  // namespace

void Materializer::write(const Tree& tree, const fs::path& folder) { place(tree, folder, false); }

void Materializer::link(const Tree& tree, const fs::path& folder) {
  Materializer().place(tree, folder, true);
}

void Materializer::place(const Tree& tree, const fs::path& folder, bool by_links) {
  make_folder(folder);
  std::map<std::pair<const Content*, uint32_t>, std::string> first_names;
  std::vector<PendingCopy> copies;
  std::vector<PendingCopy> hard_links;
  for (const auto& [path, entry] : tree) {
    check_interrupt();
    const std::string to = folder.native() + "/" + path.str();
    if (entry.excluded && !entry.is_directory()) continue;
    if (entry.is_directory()) {
      make_folder(to);
    } else if (entry.is_link()) {
      if (symlink(entry.target.c_str(), to.c_str()) != 0) fail_errno("create the link", to);
    } else if (const auto [first, is_first] = first_names.try_emplace({entry.content.get(), entry.mode}, to);
               !is_first) {
      hard_links.push_back({first->second, to, entry.mode});
    } else if (const std::string* moved = lookup(moved_, entry.content->location);
               moved || !entry.content->staged) {
      copies.push_back({moved ? *moved : entry.content->location, to, entry.mode});
    } else if (by_links && ::link(entry.content->location.c_str(), to.c_str()) != 0) {
      copies.push_back({entry.content->location, to, entry.mode});
    } else {
      if (!by_links) rename_path(entry.content->location, to);
      if (chmod(to.c_str(), entry.mode) != 0) fail_errno("set the mode of", to);
      moved_[entry.content->location] = to;
    }
  }
  parallel_for(copies.size(), [&](size_t i) { write_copy(copies[i]); });
  for (const PendingCopy& each : hard_links) {
    // Not every file system has hard links.
    if (::link(each.from.c_str(), each.to.c_str()) != 0) write_copy(each);
  }
}

}  // namespace rocroot
