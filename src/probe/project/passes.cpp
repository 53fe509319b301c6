#include "probe/project/passes.h"

#include "base/containers.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/parallel.h"
#include "formats/headers/source_text.h"
#include "probe/figures.h"
#include "probe/project/back_end.h"

namespace rocroot {
namespace {

std::vector<Pass> list_passes(const ProjectUnits& project, PassGoal goal) {
  std::vector<Pass> passes;
  for (const ProjectUnit& unit : project.units) {
    const bool is_hip = unit.offload == Offload::hip;
    if (unit.has_host_pass) passes.push_back({.unit = &unit, .job = host_job(unit)});
    for (const Target& target : unit.targets) {
      Pass pass{.unit = &unit, .target = target, .job = unit.job, .goal = is_hip ? goal : PassGoal::errors};
      pass.job.flags.emplace_back(is_hip ? "--cuda-device-only" : "--offload-device-only");
      pass.job.flags.push_back("--offload-arch=" + target.str());
      passes.push_back(std::move(pass));
    }
  }
  return passes;
}

// This is the first stage to reject a builtin that the GPU lacks, which -fsyntax-only accepts.
Strings to_unoptimized_ir(const fs::path& output) {
  return {"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", output};
}

Strings as_in_the_build() { return {"-c", "-o", "/dev/null"}; }

// Assembly and __attribute__((error)) are judged only when code is generated.
bool may_fail_after_parsing(const std::string& file) {
  if (is_in_release(file) || path_below(file, "/usr")) return false;
  const Mapping text(file);
  const Tokens tokens = tokens_of(text.bytes());
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (contains(std::array{"asm", "__asm", "__asm__", "__error__"}, tokens[i - 1])) return true;
    if (tokens[i] == "error" && (tokens[i - 1] == "(" || (i > 1 && tokens[i - 2] == "gnu"))) return true;
  }
  return false;
}

class PassRunner {
 public:
  PassRunner(CompileSession& session, const HostRocm& old_rocm)
      : session_(session), old_rocm_(old_rocm), screen_(session) {}

  // Settles a pass that needs no compiler: one whose result is cached, or whose files are not there.
  void settle_at_once(Pass& pass) {
    if (!fs::is_directory(pass.job.directory)) {
      fail("its directory {} does not exist; make the database on this machine",
           printable(pass.job.directory.native()));
    }
    if (!fs::exists(pass.unit->file)) {
      const CompileError error{.kind = CompileErrorKind::missing_source,
                               .message = "the source does not exist"};
      pass.outcome = PassOutcome{.errors = {error}};
      session_.note_input(pass.unit->file);
      return;
    }
    if (pass.job.is_from_host && !fs::is_regular_file(pass.job.program))
      fail("its compiler {} is not on this machine; install it, or exclude the file",
           printable(pass.job.program));

    auto known = session_.recall<PassOutcome>(purpose_of(pass), pass.job);
    if (known && !known->code_object_hash.empty()) {
      auto bytes = load_cached_bytes(probe_cache, {"code object", known->code_object_hash});
      if (!bytes) return;
      pass.code_object = std::move(*bytes);
    }
    pass.was_cached = known.has_value();
    pass.outcome = std::move(known);
  }

  void compile(Pass& pass) {
    PassOutcome outcome;
    const TracedRun run = pass.job.is_from_host ? compile_with_own_compiler(pass, outcome)
                                                : compile_with_release(pass, outcome);
    Compiler& compiler = session_.compiler();
    append(outcome.errors, errors_of(run.process, pass.job, compiler));
    // Other errors may only follow from mixing two versions' headers.
    if (auto error = rocm_file_from_host(run.trace, compiler, old_rocm_)) outcome.errors = {*error};
    if (!outcome.errors.empty()) outcome.command = session_.command(pass.job, as_in_the_build());
    session_.remember(purpose_of(pass), pass.job, run, outcome);
    pass.outcome = std::move(outcome);
  }

 private:
  std::string purpose_of(const Pass& pass) const {
    return fmt::format("project goal {} of {} and {}", static_cast<int>(pass.goal),
                       join(old_rocm_.installations, " "), join(old_rocm_.shared_prefixes, " "));
  }

  TracedRun compile_with_release(Pass& pass, PassOutcome& outcome) {
    const fs::path output = session_.scratch_path();
    const bool is_for_gpu = !pass.target.empty();
    outcome.ran_back_end = pass.goal != PassGoal::errors;
    TracedRun run = session_.run_traced(
        pass.job, outcome.ran_back_end ? to_code_object(output) : to_unoptimized_ir(output));
    std::string made = take_output(output);

    const bool ends_in_bitcode = is_for_gpu && pass.unit->links_device_code_later;
    if (!outcome.ran_back_end && run.process.ok() && !ends_in_bitcode &&
        screen_.has_doubts(made, pass.job.flags, pass.target)) {
      outcome.ran_back_end = true;
      run.process = session_.run(pass.job, {"-S", "-Xclang", "-emit-obj", "-o", output});
      made = take_output(output);
    }
    if (!is_for_gpu || !outcome.ran_back_end || !run.process.ok()) return run;

    if (pass.goal != PassGoal::errors) outcome.kernels = read_figures(made, run.process.err, pass.target);
    if (!ends_in_bitcode) outcome.errors = undefined_symbol_errors(made);
    if (pass.goal == PassGoal::code_object) {
      outcome.code_object_hash = sha256(made);
      store_cached_bytes(probe_cache, {"code object", outcome.code_object_hash}, made);
      pass.code_object = std::move(made);
    }
    return run;
  }

  // Listing the headers is several times quicker than compiling, and most host files need no more.
  TracedRun compile_with_own_compiler(const Pass& pass, PassOutcome& outcome) {
    TracedRun run = session_.run_traced(pass.job, {"-M", "-MG"});
    // With -MG, missing headers are listed too.
    const size_t missing = std::erase_if(
        run.trace.files, [&](const std::string& file) { return !fs::exists(session_.real_path(file)); });
    // If preprocessing fails, the list is not written, so the result cannot be cached by it.
    if (!run.process.ok()) run.trace.folders.clear();
    outcome.uses_rocm = missing > 0 || !run.process.ok() || any_of(run.trace.files, is_in_release) ||
                        rocm_file_from_host(run.trace, session_.compiler(), old_rocm_);
    if (!outcome.uses_rocm) return run;

    // GCC gives many of its warnings only while it generates code.
    const auto makes_errors = [](const std::string& flag) { return flag.starts_with("-Werror"); };
    outcome.ran_back_end =
        any_of(pass.job.flags, makes_errors) || any_of(run.trace.files, may_fail_after_parsing);
    run.process = session_.run(pass.job, outcome.ran_back_end ? as_in_the_build() : Strings{"-fsyntax-only"});
    return run;
  }

  CompileSession& session_;
  const HostRocm& old_rocm_;
  BackEndScreen screen_;
};

// One pass that cannot be run does not stop the others.
void attempt_pass(Pass& pass, const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    check_interrupt();
    pass.why_not_run = error.message();
  }
}

}  // namespace

CompileJob host_job(const ProjectUnit& unit) {
  CompileJob job = unit.job;
  if (unit.offload == Offload::hip) job.flags.emplace_back("--cuda-host-only");
  if (unit.offload == Offload::openmp && !unit.targets.empty())
    append(job.flags, Strings{"--offload-host-only", "--offload-arch=" + unit.targets[0].str()});
  return job;
}

std::vector<Pass> run_passes(CompileSession& session, const ProjectUnits& project, PassGoal goal) {
  std::vector<Pass> passes = list_passes(project, goal);
  PassRunner runner(session, project.old_rocm);
  parallel_for(passes.size(),
               [&](size_t i) { attempt_pass(passes[i], [&] { runner.settle_at_once(passes[i]); }); });
  std::vector<Pass*> open;
  for (Pass& pass : passes) {
    if (!pass.outcome && pass.why_not_run.empty()) open.push_back(&pass);
  }
  if (open.empty()) return passes;

  Progress progress("compiling", ProgressUnit::items, open.size());
  parallel_for(open.size(), [&](size_t i) {
    attempt_pass(*open[i], [&] { runner.compile(*open[i]); });
    progress.advance();
  });
  return passes;
}

}  // namespace rocroot
