#include "probe/compile/input_watch.h"

#include <ctime>
#include <set>

#include "base/containers.h"
#include "base/hash.h"
#include "base/listing.h"
#include "formats/headers/source_text.h"

namespace rocroot {
namespace {

constexpr std::string_view changed_meanwhile = "changed while it was in use";
constexpr uint64_t largest_source = uint64_t{1} << 30;

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

}  // namespace

std::string with_real_root(const std::string& path, Compiler& compiler) {
  if (!has(path, release_mark)) return path;
  return replace_all(path, release_mark, compiler.location().root.native());
}

InputWatch::InputWatch(Compiler& compiler) : compiler_(compiler) {
  // File systems stamp files with this clock, which lags behind the precise one.
  clock_gettime(CLOCK_REALTIME_COARSE, &began_);
}

// The origin of a tarball stands for all its files, and is part of every cache key.
bool InputWatch::is_packed(const std::string& path) const {
  return is_in_release(path) && !compiler_.origin().empty();
}

bool InputWatch::is_newer_than_watch(const std::string& path, const struct stat& status) {
  if (is_in_release(path) && compiler_.location().is_temporary) return false;
  return std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >= std::tie(began_.tv_sec, began_.tv_nsec);
}

InputWatch::Presence InputWatch::presence(const std::string& path) {
  if (path.empty() || path == release_mark) return Presence::folder;
  if (const Presence* known = lookup(presences_, path)) return *known;
  // One absent folder stands for all the names below it, which keeps the list of inputs short.
  if (presence(folder_of(path)) != Presence::folder) return Presence::absent;

  struct stat status {};
  Presence found = Presence::absent;
  if (stat(with_real_root(path, compiler_).c_str(), &status) == 0)
    found = S_ISDIR(status.st_mode) ? Presence::folder : Presence::file;
  presences_[path] = found;
  if (found == Presence::folder) return found;

  if (found == Presence::file && is_newer_than_watch(path, status)) {
    inputs_[path] = changed_meanwhile;
  } else {
    inputs_[path] = is_in_release(path) ? "" : fingerprint(path);
  }
  return found;
}

// A file that appeared during the run gets a mark that no later run gives it.
char InputWatch::presence_mark(const std::string& path) {
  if (is_packed(path) || presence(path) != Presence::file) return '-';
  return inputs_.at(path) == changed_meanwhile ? '?' : '+';
}

const InputWatch::FileText& InputWatch::text_of(const std::string& file) {
  if (const FileText* known = lookup(texts_, file)) return *known;
  FileText& text = texts_[file];
  if (presence(file) != Presence::file) return text;
  try {
    const std::string bytes = read_file(with_real_root(file, compiler_), largest_source);
    const Directives directives = read_directives(bytes);
    text = {sha256(bytes), directives.includes};
    append(text.included_names, directives.other_searches);
  } catch (const Error&) {
    inputs_[file] = changed_meanwhile;
  }
  return text;
}

// The file's own name is among them, since a macro may have spelled it.
Strings InputWatch::names_in(const std::string& file, const Search& search) {
  Strings names = text_of(file).included_names;
  for (const std::string& folder : search.folders) {
    if (file.starts_with(folder + "/")) names.push_back(file.substr(folder.size() + 1));
  }
  return names;
}

InputWatch::Search& InputWatch::search_of(const CompileTrace& trace) {
  Strings folders = trace.quote_folders;
  append(folders, trace.folders);
  append(folders, trace.absent_folders);
  return searches_.try_emplace(folders, Search{folders}).first->second;
}

const std::string& InputWatch::state_of_name(const std::string& name, Search& search) {
  if (const std::string* known = lookup(search.by_name, name)) return *known;
  std::string& state = search.by_name[name];
  if (name.starts_with('/')) state += presence_mark(name);
  for (const std::string& folder : search.folders) state += presence_mark(folder + "/" + name);
  return state;
}

const std::string& InputWatch::state_of_file(const std::string& file, Search& search) {
  if (const std::string* known = lookup(search.by_file, file)) return *known;
  std::string& state = search.by_file[file];
  if (is_packed(file)) return state;
  state = text_of(file).checksum;
  for (const std::string& name : names_in(file, search)) {
    state += presence_mark(folder_of(file) + "/" + name);
    state += state_of_name(name, search);
  }
  return state;
}

std::string InputWatch::digest_of(const CompileBasis& basis) {
  Search& search = search_of(basis.trace);
  std::string states;
  for (const std::string& file : basis.trace.files) states.append(state_of_file(file, search)).push_back(' ');
  for (const std::string& name : basis.release_names) states += state_of_name(name, search);
  return sha256(states);
}

std::optional<CompileBasis> InputWatch::record(const CompileTrace& trace) {
  const std::lock_guard lock(mutex_);
  CompileBasis basis{trace};
  std::set<std::string> release_names;
  for (const std::string& file : trace.files) {
    if (!is_packed(file)) continue;
    for (const std::string& name : names_in(file, search_of(trace))) release_names.insert(name);
  }
  append(basis.release_names, release_names);
  basis.digest = digest_of(basis);

  bool is_settled = true;
  for (const std::string& file : trace.files) {
    struct stat status {};
    const bool exists = stat(with_real_root(file, compiler_).c_str(), &status) == 0;
    if (exists && !is_newer_than_watch(file, status) && !text_of(file).checksum.empty()) continue;
    inputs_[file] = changed_meanwhile;
    is_settled = false;
  }
  if (!is_settled) return std::nullopt;
  return basis;
}

bool InputWatch::still_holds(const CompileBasis& basis) {
  const std::lock_guard lock(mutex_);
  return digest_of(basis) == basis.digest;
}

Inputs InputWatch::inputs() {
  const std::lock_guard lock(mutex_);
  Inputs outside = inputs_;
  std::erase_if(outside, [](const auto& input) { return is_in_release(input.first); });
  return outside;
}

}  // namespace rocroot
