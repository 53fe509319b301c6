// Finds the binaries and sources at the paths that the user gave, and reads their facts.
#include "source/user_binaries.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/listing.h"
#include "base/parallel.h"
#include "formats/headers/user_source.h"
#include "formats/wheel/metadata.h"
#include "model/packaging.h"
#include "model/tree/resolve.h"
#include "model/user_layer.h"
#include "source/intake.h"
#include "source/pinned_source.h"

namespace rocroot {
namespace {

void add_user_layer(Tree& all, const Tree& layer) {
  for (const auto& [path, entry] : moved_clear_of(layer, {&all})) all.put(path, entry);
}

// Hidden folders such as .git, and the files that CMake writes for itself, are not the user's code.
bool may_hold_sources(const std::string& folder) {
  const std::string name = fs::path(folder).filename();
  return !name.starts_with('.') && name != "CMakeFiles";
}

UserSources sources_at(const fs::path& path) {
  std::vector<fs::path> files;
  if (fs::is_directory(path)) {
    for (const Listed& each : list_folder(path, may_hold_sources)) {
      if (is_source_name(each.path) && fs::is_regular_file(path / each.path))
        files.push_back(path / each.path);
    }
  } else if (is_source_name(path.native())) {
    files.push_back(path);
  }
  UserSources sources(files.size());
  parallel_for_runs(files.size(), [&](size_t i) {
    sources[i] = read_user_source(files[i].lexically_normal(), Mapping(files[i].native()).bytes());
  });
  return sources;
}

}  // namespace

Tree read_user_files(const fs::path& path) {
  if (fs::is_directory(path)) return as_user_files(read_directory(path, {inspector()}));
  if (is_wheel_file(path)) return as_user_files(read_source({path}, {}).tree);
  return read_user_file(path);
}

Tree read_user_file(const fs::path& path) { return as_user_files(read_single_file(path, {inspector()})); }

Tree binaries_among(const Tree& files) {
  Tree binaries;
  for (const auto& [path, entry] : files.notable()) {
    if (!facts_of(entry).damage.empty() && !elf_of(entry))
      fail("{} is damaged: {}", shown(path), facts_of(entry).damage);
    const Resolution real = resolve(files, path);
    if (real.is_file() && elf_of(*real.entry)) binaries.put(path, entry);
  }
  // These tell the loader model that Python loads the binaries.
  for (const TreePath& folder : binaries.empty() ? std::vector<TreePath>() : dist_info_folders(files))
    binaries.put(folder, {});
  return binaries;
}

Tree read_user_binaries(const std::vector<fs::path>& paths) {
  Tree binaries;
  for (const fs::path& path : paths) {
    const Tree found = binaries_among(read_user_files(path));
    if (found.empty())
      fail("{} is not a dynamically linked program or library, or a folder or wheel that holds one",
           printable(path.native()));
    add_user_layer(binaries, found);
  }
  return binaries;
}

Tree read_binaries_of(const OutputSpec& spec) {
  Tree binaries = read_user_binaries(spec.used_by);
  for (const AddRule& rule : spec.add) add_user_layer(binaries, binaries_among(read_user_files(rule.path)));
  return binaries;
}

UserCode read_user_code(const std::vector<fs::path>& paths) {
  UserCode code;
  for (const fs::path& path : paths) {
    const UserCode found{binaries_among(read_user_files(path)), sources_at(path)};
    if (found.empty()) {
      fail("{} is, or holds, no dynamically linked program or library, and no C, C++, HIP or CMake source",
           printable(path.native()));
    }
    add_user_layer(code.binaries, found.binaries);
    append(code.sources, found.sources);
  }
  return code;
}

}  // namespace rocroot
