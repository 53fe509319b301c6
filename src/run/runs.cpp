// A run that fails says nothing about the input until a control has passed: HIP's own first calls, from the
// same files on the same GPU. If those fail too, and nothing in the input accounts for it, the phantom is at
// fault.
#include "run/runs.h"

#include <mutex>

#include "base/containers.h"
#include "base/demangle.h"
#include "base/listing.h"
#include "base/log.h"
#include "base/parallel.h"
#include "model/gpu/gemm.h"
#include "run/causes.h"
#include "run/first_calls.h"

namespace rocroot {
namespace {

// A command, or a group of libraries, on one GPU.
struct RunJob {
  const RunRule* rule = nullptr;
  Target target;
  CalledLibraries libraries;

  std::vector<RunCell> cells;
  Findings findings;
  std::string obstacle;  // why it could not be run
  std::vector<Trace> traces;
};

// What became of a command, or of one library's first calls.
struct Outcome {
  std::string name;
  std::string path;  // for findings
  std::string call;  // the first call that failed, or that launched no kernel
  uint64_t kernels = 0;
  bool has_failed = false;
};

std::string last_words(const Scene& scene, const Trace& trace) {
  constexpr size_t most_lines = 8;
  constexpr size_t longest_line = 300;
  Strings lines = words(trace.process.err, "\r\n");
  lines.erase(lines.begin(), lines.end() - std::min(lines.size(), most_lines));
  for (std::string& line : lines) {
    for (const Installed* installed : scene.installed())
      line = replace_all(line, installed->folder.native() + "/", "");
    line.resize(std::min(line.size(), longest_line));
  }
  return join(lines, "\n");
}

std::string where_it_was(const Scene& scene, const Trace& trace) {
  constexpr size_t most_frames = 10;
  Strings frames;
  for (const std::string& frame : words(trace.stack, "\n")) {
    const std::string function(before(demangled(std::string(after(frame, " "))), "("));
    const std::string text =
        fmt::format("  {}{}{}", function, function.empty() ? "" : " in ", before(frame, " "));
    if (frames.size() < most_frames && (frames.empty() || frames.back() != text)) frames.push_back(text);
  }
  return fmt::format("It had launched {}, and had last opened {}. It was in:\n{}",
                     counted(trace.parts.back().kernels, "kernel"), shown_path(scene, trace.last_file),
                     join(frames, "\n"));
}

Finding failure_finding(const Scene& scene, const RunJob& job, const Outcome& outcome, const Trace& trace,
                        const std::optional<Cause>& cause) {
  const auto& [name, path, call, kernels, has_failed] = outcome;
  std::string event = has_failed ? trace.process.ending() : "launches no kernel";
  if (has_failed && !job.libraries.empty() && trace.process.signal == 0)
    event = call.empty() ? "does not load" : "fails";
  if (!call.empty()) event += " in " + call;
  const char* hint = "it must use the GPU; a program that finds none may turn to the CPU without a word";
  if (has_failed) hint = "kernels compute nothing here, so it must not check their results";
  if (!job.libraries.empty())
    hint = "`rocroot audit` may say what it lacks; waive this if you do not use the library";
  Finding finding{.check = Check::run,
                  .path = path,
                  .message = fmt::format("{} {} on {}", printable(name), event, job.target),
                  .hint = hint,
                  .target = job.target,
                  .kind = has_failed ? "failed" : "no-kernel",
                  .detail = last_words(scene, trace),
                  .where = job.rule->where};
  if (trace.process.timed_out) {
    finding.kind = "timeout";
    finding.hint =
        "give it less work or a longer --timeout; it hangs here if it waits for what a kernel writes";
  } else if (cause) {
    finding.message += ": " + cause->text;
    finding.kind = cause->kind;
    finding.subject = cause->subject;
    finding.hint = cause->hint;
  }
  if (trace.process.timed_out || !trace.stack.empty())
    finding.detail += (finding.detail.empty() ? "" : "\n") + where_it_was(scene, trace);
  return finding;
}

class Runner {
 public:
  Runner(const Scene& scene, Strings environment) : scene_(scene), environment_(std::move(environment)) {
    for (const Installed* installed : scene.installed()) {
      const CalledLibraries libraries = libraries_with_calls(*installed);
      if (!hip_ && !libraries.empty() && libraries[0].is_hip()) hip_ = libraries[0];
    }
  }

  void run(RunJob& job) {
    if (job.rule->command.empty()) return call_libraries(job);
    const Launch launch = launch_of_command(scene_, *job.rule, job.target, environment_);
    const Trace& trace = job.traces.emplace_back(run_on_phantom(launch, scene_.host, scene_.scratch));
    const std::string program = fs::path(job.rule->command[0]).filename();
    conclude(job, {job.rule->name(), program, "", trace.parts[0].kernels, !trace.process.ok()}, trace);
    add_faults(job, program, trace, launch.command[0]);
  }

 private:
  // The user's variables are left out, since these calls are a test of the input alone.
  Trace call(const CalledLibraries& group, const Target& target) const {
    const Launch launch{first_calls_command(group, hip_ ? &*hip_ : nullptr, scene_, target),
                        with_installed_rocm(scene_, {"PATH=/usr/bin:/bin"}), scene_.scratch, target,
                        scene_.timeout};
    return run_on_phantom(launch, scene_.host, scene_.scratch);
  }

  // A failure ends the process, so the libraries that were not reached get another.
  void call_libraries(RunJob& job) {
    CalledLibraries waiting;
    for (const CalledLibrary& library : job.libraries) {
      if (can_be_called(library, scene_, job.target)) {
        waiting.push_back(library);
      } else {
        job.cells.push_back({library.title, job.target, CheckState::skipped});
      }
    }
    while (!waiting.empty()) {
      const Trace& trace = job.traces.emplace_back(call(waiting, job.target));
      const size_t reached = trace.parts.size() - 1;
      // With none reached, the library that is opened first did not load.
      const auto first = reached == 0 ? waiting.end() - 1 : waiting.begin();
      const auto end = first + std::max<size_t>(reached, 1);
      for (auto library = first; library != end; ++library) {
        const TracePart& part = trace.parts[reached == 0 ? 0 : library - first + 1];
        const bool has_failed = library + 1 == end && !trace.process.ok();
        const std::string call =
            has_failed ? part.last_call : first_idle_call(*library, part, scene_, job.target);
        conclude(job,
                 {library->title, library->path, call, library->is_hip() ? part.own_kernels : part.kernels,
                  has_failed},
                 trace);
      }
      add_faults(job, (end - 1)->path, trace, "");
      waiting.erase(first, end);
    }
  }

  // Null if there is no HIP runtime to make one with.
  const Trace* control_on(const Target& target) {
    if (!hip_) return nullptr;
    std::unique_lock lock(mutex_);
    Control& control = controls_[target];
    lock.unlock();
    std::call_once(control.once, [&] { control.trace = call({*hip_}, target); });
    return &control.trace;
  }

  void conclude(RunJob& job, const Outcome& outcome, const Trace& trace) {
    CheckState status = CheckState::passed;
    if (outcome.has_failed || outcome.kernels == 0 || !outcome.call.empty()) {
      const std::string obstacle = find_obstacle_or_fault(job, outcome, trace);
      status = obstacle.empty() ? CheckState::failed : CheckState::skipped;
      if (job.obstacle.empty()) job.obstacle = obstacle;
    }
    job.cells.push_back({outcome.name, job.target, status, outcome.kernels});
  }

  // Returns why the input is not to blame, or else adds a finding.
  std::string find_obstacle_or_fault(RunJob& job, const Outcome& outcome, const Trace& trace) {
    if (std::string obstacle = host_obstacle(scene_, trace); !obstacle.empty()) return obstacle;
    if (!outcome.call.empty() && has(trace.process.err, outcome.call + " is not defined"))
      return fmt::format("the first calls of {} need {}, which these libraries do not have", outcome.name,
                         outcome.call);
    const Trace* control = control_on(job.target);
    const bool control_has_failed =
        control && (!control->process.ok() || control->parts.back().own_kernels == 0);
    std::optional<Cause> cause =
        cause_of_failure(scene_, job.target, trace, control_has_failed ? nullptr : control);
    // A run that has launched kernels has shown by itself that the runtime starts.
    const bool has_launched = any_of(trace.parts, [](const TracePart& part) { return part.kernels > 0; });
    if (control_has_failed && !has_launched && !(cause && cause->is_proof)) {
      if (std::string obstacle = host_obstacle(scene_, *control); !obstacle.empty()) return obstacle;
      cause = cause_of_failure(scene_, job.target, *control, nullptr);
      if (!cause || !cause->is_proof) {
        return fmt::format(
            "the phantom cannot start this runtime as {}, which says nothing about the input\n{}", job.target,
            last_words(scene_, *control) +
                (control->process.signal != 0 ? "\nit " + control->process.ending() : ""));
      }
    }
    job.findings.push_back(failure_finding(scene_, job, outcome, trace, cause));
    return "";
  }

  // What is wrong even in a run that succeeds.
  void add_faults(RunJob& job, const std::string& path, const Trace& trace,
                  const std::string& command) const {
    RunCell& cell = job.cells.back();
    const bool has_passed = cell.status == CheckState::passed;
    const auto add = [&](const Cause& cause, const std::string& message) {
      const Weight weight = cause.kind == "from-host" ? Weight::warning : Weight::error;
      if (has_passed && weight == Weight::error) cell.status = CheckState::failed;
      job.findings.push_back({.check = Check::run,
                              .weight = weight,
                              .path = path,
                              .message = message,
                              .hint = cause.hint,
                              .subject = cause.subject,
                              .target = job.target,
                              .kind = cause.kind,
                              .where = job.rule->where});
    };
    for (const Cause& cause : files_from_outside(scene_, trace, command))
      add(cause, fmt::format("{}, in the run on {}", cause.text, job.target));
    if (!has_passed) return;
    for (const Cause& cause : refusals_in(scene_, job.target, trace))
      add(cause, fmt::format("{} carries on after an error on {}: {}", printable(cell.name), job.target,
                             cause.text));
  }

  struct Control {
    std::once_flag once;
    Trace trace;
  };

  const Scene& scene_;
  Strings environment_;
  std::optional<CalledLibrary> hip_;
  std::mutex mutex_;
  std::map<Target, Control> controls_;
};

std::vector<RunJob> plan_jobs(const Scene& scene, const RunRule& rule) {
  std::vector<CalledLibraries> groups{{}};
  if (rule.command.empty()) {
    CalledLibraries libraries = libraries_to_call(scene);
    std::erase_if(libraries, [&](const CalledLibrary& library) {
      return !any_wildcard_match(rule.libraries, library.identity);
    });
    groups = group_by_process(libraries);
  }
  std::vector<RunJob> jobs;
  for (const CalledLibraries& group : groups) {
    for (const Target& target : rule.targets) jobs.push_back({&rule, real_gpu_for(target), group});
  }
  return jobs;
}

// Only a command shows what a product needs: the first calls make one product of matrices, of any kind.
Strings notes_on_gemm(const Scene& scene, const std::vector<RunJob>& jobs) {
  std::set<std::string> opened;
  for (const RunJob& job : jobs) {
    if (job.rule->command.empty()) continue;
    if (job.cells[0].status != CheckState::passed) return {};
    opened.insert(job.traces[0].opened.begin(), job.traces[0].opened.end());
  }
  std::vector<std::pair<GemmKind, uint64_t>> files;
  std::vector<GemmKind> used;
  uint64_t all = 0;
  uint64_t unopened = 0;
  for (const auto& [path, entry] : scene.input.tree) {
    const auto kind = entry.is_file() ? gemm_kind_of(path.name()) : std::nullopt;
    if (!kind) continue;
    files.emplace_back(*kind, entry.content->size);
    all += entry.content->size;
    if (opened.contains(scene.input.folder / path.str())) {
      used.push_back(*kind);
    } else {
      unopened += entry.content->size;
    }
  }
  if (opened.empty() || unopened == 0) return {};
  const std::string note =
      fmt::format("{} of the {} of Tensile data was never opened", format_size(unopened), format_size(all));
  if (used.empty()) return {note};
  const GemmChoice choice = gemm_choice_covering(used);
  uint64_t saved = 0;
  for (const auto& [kind, size] : files) saved += choice.keeps(kind) ? 0 : size;
  if (saved == 0)
    return {fmt::format("{}, though all of it is of the kinds in use: `{}`", note, choice.line())};
  return {
      fmt::format("{}; `{}` covers the rest, and leaves out {}", note, choice.line(), format_size(saved))};
}

void add_outside_files(Inputs& inputs, const Scene& scene, const Trace& trace, time_t start) {
  Strings paths{"/etc/ld.so.cache"};
  for (const auto& [path, loaded] : trace.loaded) paths.push_back(path);
  for (const auto* more : {&trace.opened, &trace.started, &trace.absent}) append(paths, *more);
  for (const std::string& path : paths) {
    const bool is_ours = path.starts_with(scene.scratch.native()) || scene.input.path_in_tree(path);
    if (is_ours || !path.starts_with('/') || path.starts_with("/dev/") || inputs.contains(path)) continue;
    const auto status = status_of(path);
    if (status && S_ISDIR(status->st_mode)) continue;
    inputs[path] = status && status->st_ctime >= start ? "changed while it was in use" : fingerprint(path);
  }
}

}  // namespace

RunResults make_runs(const Scene& scene, const std::vector<RunRule>& rules, const Strings& environment) {
  RunResults results;
  std::vector<RunJob> jobs;
  for (const RunRule& rule : rules) append(jobs, plan_jobs(scene, rule));
  const time_t start = time(nullptr);
  Runner runner(scene, environment);
  Progress progress("running on phantom GPUs", ProgressUnit::items, jobs.size());
  parallel_for(jobs.size(), [&](size_t i) {
    runner.run(jobs[i]);
    progress.advance();
  });

  // A library that fails takes those that call it along, and one finding says so.
  std::set<Strings> causes;
  for (const RunJob& job : jobs) {
    append(results.table.cells, job.cells);
    for (const Finding& finding : job.findings) {
      const Strings cause{job.libraries.empty() ? finding.path : "", finding.target, finding.kind,
                          finding.subject};
      if (finding.subject.empty() || causes.insert(cause).second) results.checks.findings.push_back(finding);
    }
    const size_t made =
        count_where(job.cells, [](const RunCell& cell) { return cell.status != CheckState::skipped; });
    results.checks.coverage.push_back(
        {Check::run, made, "no library is built for these GPUs", job.obstacle, !job.rule->is_optional});
    for (const Trace& trace : job.traces) add_outside_files(results.inputs, scene, trace, start);
  }
  // The libraries in the order of their table, and then the commands.
  std::stable_sort(
      results.table.cells.begin(), results.table.cells.end(),
      [](const RunCell& a, const RunCell& b) { return place_of_title(a.name) < place_of_title(b.name); });
  results.table.notes = notes_on_gemm(scene, jobs);
  return results;
}

}  // namespace rocroot
