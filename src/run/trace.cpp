#include "run/trace.h"

#include "base/containers.h"
#include "phantom/events.h"

namespace rocroot {
namespace {

constexpr size_t most_file_misses = 2000;

std::string file_name_of(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

class TraceReader {
 public:
  explicit TraceReader(fs::path working_folder) : working_folder_(std::move(working_folder)) {}

  void read_events(std::string_view events) {
    for (const std::string_view event : split(events, '\0')) {
      if (!event.empty()) read_event(static_cast<PhantomEvent>(event[0]), std::string(event.substr(1)));
    }
  }

  // With LD_DEBUG=libs,files, ld.so names each library that is asked for, and then each path that it tries.
  void read_loader_log(std::string_view log) {
    for (const std::string_view numbered : split(log, '\n')) {
      const std::string_view line = trim(after(numbered, ":\t"));
      const bool is_needed = has(line, ";  needed by ");
      if (line.starts_with("file=") && (is_needed || has(line, ";  dynamically loaded by "))) {
        end_search();
        search_ = {is_needed ? Miss::Kind::needed_library : Miss::Kind::opened_library,
                   std::string(before(after(line, "="), " [")),
                   std::string(before(after(after(line, ";  "), " by "), " ["))};
        if (has(search_->name, "/")) tried_ = {search_->name};
      } else if (line.starts_with("trying file=")) {
        tried_.emplace_back(after(line, "="));
      } else if (has(line, ": version lookup error: ") && line.ends_with("(fatal)")) {
        add_once(trace_.lacking_versions, fmt::format("{}: {}", before(line, ": error: "),
                                                      before(after(line, "lookup error: "), " (fatal)")));
      }
    }
    end_search();
  }

  // As a program starts, ld.so tells of a lacking version only here: "PROGRAM: LIBRARY: version `V' not found
  // (…)".
  void read_output(ProcessResult process) {
    for (const std::string_view line : split(process.err, '\n')) {
      const std::string_view start = before(line, ": version `");
      if (start == line || !has(line, "' not found (required by ") || !has(start, ": ")) continue;
      add_once(trace_.lacking_versions, line.substr(start.rfind(": ") + 2));
    }
    trace_.process = std::move(process);
  }

  Trace finish() {
    std::erase_if(trace_.misses, [&](const Miss& miss) {
      return miss.is_library() && library_names_.contains(file_name_of(miss.name));
    });
    return std::move(trace_);
  }

 private:
  const std::string& real_path(const std::string& path) {
    const auto [known, is_new] = real_paths_.try_emplace(path);
    std::error_code error;
    if (is_new) known->second = fs::weakly_canonical(working_folder_ / path, error);
    if (error) known->second = path;
    return known->second;
  }

  void add_found(std::set<std::string>& paths, const std::string& path) {
    paths.insert(real_path(path));
    // Those were the earlier steps of a search that has now succeeded.
    const std::string ending = "/" + file_name_of(path);
    std::erase_if(trace_.misses,
                  [&](const Miss& miss) { return !miss.is_library() && miss.name.ends_with(ending); });
    trace_.last_file = real_path(path);
    if (path.ends_with(".co") || path.ends_with(".hsaco")) last_code_file_ = trace_.last_file;
  }

  void add_miss(Miss::Kind kind, const std::string& path) {
    const std::string name = has(path, "/") ? real_path(path) : path;
    trace_.absent.insert(name);
    trace_.misses.push_back({kind, name});
    // Only the last ones can be a cause, and Python makes thousands.
    if (trace_.misses.size() > 2 * most_file_misses) {
      const auto old_end = trace_.misses.end() - most_file_misses;
      trace_.misses.erase(std::remove_if(trace_.misses.begin(), old_end, std::not_fn(&Miss::is_library)),
                          old_end);
    }
  }

  void read_event(PhantomEvent event, const std::string& text) {
    switch (event) {
      case event_opened:
        return add_found(trace_.opened, text);
      case event_started:
        return add_found(trace_.started, text);
      case event_missed:
        return add_miss(Miss::Kind::file, text);
      case event_not_started:
        return add_miss(Miss::Kind::program, text);
      case event_kernel:
        ++trace_.parts.back().kernels;
        trace_.parts.back().launching_calls.insert(trace_.parts.back().last_call);
        last_code_file_.clear();
        return;
      case event_own_kernel:
        ++trace_.parts.back().own_kernels;
        return;
      case event_library:
        trace_.parts.push_back({text});
        return;
      case event_call:
        // A kernel may reach the GPU only while its caller waits for it.
        if (text != "hipDeviceSynchronize") trace_.parts.back().last_call = text;
        return;
      case event_refused_launch:
      case event_refused_code: {
        std::string file(after(text, " "));
        // A code object in memory has just been read from its file, if it has one.
        if (file.empty()) file = std::exchange(last_code_file_, "");
        return add_once(trace_.refusals,
                        Refusal{event == event_refused_launch, std::string(before(text, " ")),
                                file.empty() ? "" : real_path(file)});
      }
      // Every process tells its stack. A shell that waits for another has a short one.
      case event_stack:
        if (text.size() > trace_.stack.size()) trace_.stack = text;
    }
  }

  // ld.so stops at the first file that is there.
  void end_search() {
    if (search_ && !tried_.empty() && !has(tried_.back(), "$")) {
      const bool was_found = status_of(real_path(tried_.back())).has_value();
      if (was_found) {
        const bool is_needed = search_->kind == Miss::Kind::needed_library;
        trace_.loaded.emplace(
            real_path(tried_.back()),
            LoadedFile{file_name_of(search_->name), is_needed ? real_path(search_->asker) : ""});
        library_names_.insert(file_name_of(search_->name));
        tried_.pop_back();
      } else {
        add_once(trace_.misses, *search_);
      }
      for (const std::string& path : tried_) {
        if (!has(path, "/glibc-hwcaps/")) trace_.absent.insert((working_folder_ / path).lexically_normal());
      }
    }
    search_.reset();
    tried_.clear();
  }

  fs::path working_folder_;
  Trace trace_;
  std::map<std::string, std::string> real_paths_;
  std::set<std::string> library_names_;  // of all that were found
  std::string last_code_file_;
  std::optional<Miss> search_;  // the library that ld.so is looking for
  Strings tried_;
};

}  // namespace

Trace read_trace(const fs::path& folder, const fs::path& working_folder, ProcessResult process) {
  TraceReader reader(working_folder);
  std::set<fs::path> logs;
  for (const fs::directory_entry& log : fs::directory_iterator(folder / "loader")) logs.insert(log.path());
  for (const fs::path& log : logs) reader.read_loader_log(read_file(log, UINT64_MAX));
  reader.read_events(read_file(folder / "events", UINT64_MAX));
  reader.read_output(std::move(process));
  return reader.finish();
}

}  // namespace rocroot
