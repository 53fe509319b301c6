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
// An input whose fingerprint never matches, so that no build counts as up to date.
constexpr std::pair unseen_files{"<files that macros name>", "unknown"};
constexpr uint64_t largest_source = uint64_t{1} << 30;

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

}  // namespace

InputWatch::InputWatch(Compiler& compiler, std::function<std::string(const std::string&)> real_path)
    : compiler_(compiler), real_path_(std::move(real_path)) {
  // File systems stamp files with this clock, which lags behind the precise one.
  clock_gettime(CLOCK_REALTIME_COARSE, &began_);
}

// The origin of a tarball stands for all its files, and is part of every cache key.
bool InputWatch::is_packed(const std::string& path) const {
  return is_in_release(path) && !compiler_.origin().empty();
}

bool InputWatch::is_newer_than_watch(const std::string& path, const struct stat& status) {
  if (is_in_release(path) && compiler_.location().is_temporary) return false;
  // Some file systems round times down, by as much as two seconds.
  if (status.st_ctim.tv_nsec == 0) return status.st_ctim.tv_sec + 2 > began_.tv_sec;
  return std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >= std::tie(began_.tv_sec, began_.tv_nsec);
}

InputWatch::Presence InputWatch::presence(const std::string& path) {
  if (!has(path, "/")) return Presence::folder;
  if (const Presence* known = lookup(presences_, path)) return *known;
  // One absent folder stands for all the names below it, which keeps the list of inputs short.
  if (presence(folder_of(path)) != Presence::folder) return Presence::absent;

  struct stat status {};
  Presence found = Presence::absent;
  if (stat(real_path_(path).c_str(), &status) == 0)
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

// Two names for one file matter to `#pragma once`, and GCC lists some files only by where their links lead.
// So the state of a file is the way to it with links followed, which stays the same when a checkout moves.
const std::string& InputWatch::state_of_path(const std::string& path) {
  static const std::string absent = "-";
  if (is_packed(path) || presence(path) != Presence::file) return absent;
  const auto [state, is_new] = path_states_.try_emplace(path, changed_meanwhile);
  if (is_new && inputs_.at(path) != changed_meanwhile) {
    const fs::path start =
        is_in_release(path) ? compiler_.location().root : fs::path(path).lexically_normal();
    std::error_code vanished;
    state->second = fs::canonical(real_path_(path), vanished).lexically_relative(start).native() + "\n";
  }
  return state->second;
}

const std::string& InputWatch::state_of_gcc_folder(const std::string& folder) {
  const auto [state, is_new] = path_states_.try_emplace(folder + "/");
  if (!is_new) return state->second;
  inputs_[folder] = fingerprint(folder);
  if (presence(folder) != Presence::folder) return state->second;
  for (const Listed& version : list_folder(folder, [](const std::string& /*path*/) { return false; }))
    state->second += version.path + "\n";
  return state->second;
}

const InputWatch::FileText& InputWatch::text_of(const std::string& file) {
  if (const FileText* known = lookup(texts_, file)) return *known;
  FileText& text = texts_[file];
  if (presence(file) != Presence::file) return text;
  try {
    const std::string bytes = read_file(real_path_(file), largest_source);
    const Directives directives = read_directives(bytes);
    text = {sha256(bytes), directives.includes, directives.has_hidden_search};
    append(text.included_names, directives.other_searches);
  } catch (const Error&) {
    inputs_[file] = changed_meanwhile;
  }
  return text;
}

InputWatch::Search& InputWatch::search_of(const CompileTrace& trace) {
  Strings folders = trace.quote_folders;
  append(folders, trace.folders);
  append(folders, trace.ignored_folders);
  return searches_.try_emplace(folders, Search{folders}).first->second;
}

const std::string& InputWatch::state_of_name(const std::string& name, Search& search) {
  if (const std::string* known = lookup(search.by_name, name)) return *known;
  std::string& state = search.by_name[name];
  if (name.starts_with('/')) state += state_of_path(name);
  for (const std::string& folder : search.folders) state += state_of_path(folder + "/" + name);
  return state;
}

const std::string& InputWatch::state_of_file(const std::string& file, Search& search) {
  if (const std::string* known = lookup(search.by_file, file)) return *known;
  std::string& state = search.by_file[file];
  if (is_packed(file)) return state;
  state = text_of(file).checksum;
  for (const std::string& name : text_of(file).included_names) {
    state += state_of_path(folder_of(file) + "/" + name);
    state += state_of_name(name, search);
  }
  return state;
}

std::string InputWatch::digest_of(const CompileBasis& basis) {
  Search& search = search_of(basis.trace);
  std::string states;
  for (const std::string& file : basis.trace.files) states.append(state_of_file(file, search)).push_back(' ');
  for (const std::string& name : basis.release_names) states += state_of_name(name, search);
  for (const std::string& name : basis.trace.forced_includes)
    states += state_of_path(basis.trace.directory + "/" + name) + state_of_name(name, search);
  for (const std::string& folder : basis.trace.gcc_folders) states += state_of_gcc_folder(folder);
  return sha256(states);
}

std::optional<CompileBasis> InputWatch::record(const CompileTrace& trace) {
  const std::lock_guard lock(mutex_);
  CompileBasis basis{trace};
  std::set<std::string> release_names;
  for (const std::string& file : trace.files) {
    const FileText& text = text_of(file);
    if (text.has_hidden_search) basis.has_hidden_search = true;
    if (is_packed(file)) release_names.insert(text.included_names.begin(), text.included_names.end());
  }
  append(basis.release_names, release_names);
  basis.digest = digest_of(basis);
  if (basis.has_hidden_search) inputs_.insert(unseen_files);

  bool is_settled = true;
  for (const std::string& file : trace.files) {
    struct stat status {};
    const bool exists = stat(real_path_(file).c_str(), &status) == 0;
    if (exists && !is_newer_than_watch(file, status) && !text_of(file).checksum.empty()) continue;
    inputs_[file] = changed_meanwhile;
    is_settled = false;
  }
  if (!is_settled) return std::nullopt;
  return basis;
}

bool InputWatch::still_holds(const CompileBasis& basis) {
  const std::lock_guard lock(mutex_);
  if (basis.has_hidden_search) inputs_.insert(unseen_files);
  return digest_of(basis) == basis.digest;
}

void InputWatch::note(const std::string& file) {
  const std::lock_guard lock(mutex_);
  presence(file);
}

Inputs InputWatch::inputs() {
  const std::lock_guard lock(mutex_);
  Inputs outside = inputs_;
  std::erase_if(outside, [](const auto& input) { return is_in_release(input.first); });
  return outside;
}

}  // namespace rocroot
