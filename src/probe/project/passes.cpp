#include "probe/project/passes.h"

#include "base/containers.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/parallel.h"
#include "probe/figures.h"

namespace rocroot {
namespace {

std::vector<Pass> list_passes(const ProjectUnits& project, bool measures_kernels) {
  std::vector<Pass> passes;
  for (const ProjectUnit& unit : project.units) {
    if (unit.has_host_pass) {
      Pass pass{.unit = &unit, .job = unit.job};
      if (unit.is_hip) pass.job.flags.emplace_back("--cuda-host-only");
      passes.push_back(std::move(pass));
    }
    for (const Target& target : unit.targets) {
      Pass pass{.unit = &unit, .target = target, .job = unit.job, .measures_kernels = measures_kernels};
      append(pass.job.flags, Strings{"--cuda-device-only", "--offload-arch=" + target.str()});
      passes.push_back(std::move(pass));
    }
  }
  return passes;
}

class PassRunner {
 public:
  PassRunner(CompileSession& session, const HostRocm& old_rocm) : session_(session), old_rocm_(old_rocm) {}

  // Settles a pass that needs no compiler: one whose result is cached, or whose files are not there.
  void settle_at_once(Pass& pass) {
    if (!fs::is_directory(pass.job.directory)) {
      pass.why_not_run = fmt::format("its directory {} does not exist; make the database on this machine",
                                     printable(pass.job.directory.native()));
    } else if (!fs::exists(pass.unit->file)) {
      const CompileError error{.kind = CompileErrorKind::missing_source,
                               .message = "the source does not exist"};
      pass.outcome = PassOutcome{.errors = {error}};
      session_.note_absent(pass.unit->file);
    } else {
      pass.outcome = session_.recall<PassOutcome>(purpose_of(pass), pass.job);
      pass.was_cached = pass.outcome.has_value();
    }
  }

  // Compiles the file just as its build would, up to where the pass stops.
  void compile(Pass& pass) {
    try {
      if (pass.job.is_from_host) {
        compile_with_own_compiler(pass);
      } else {
        compile_with_release(pass);
      }
    } catch (const Error& error) {
      check_interrupt();
      pass.why_not_run = error.message();
    }
  }

  void conclude(Pass& pass, const TracedRun& run, const Strings& shown_action, PassOutcome outcome = {}) {
    outcome.errors = errors_of(run.process, pass.job, session_.compiler());
    // Other errors may only follow from mixing two versions' headers.
    if (auto error = rocm_file_from_host(run.trace, old_rocm_)) outcome.errors = {*error};
    if (!outcome.errors.empty()) outcome.command = session_.command(pass.job, shown_action);
    session_.remember(purpose_of(pass), pass.job, run, outcome);
    pass.outcome = std::move(outcome);
  }

 private:
  std::string purpose_of(const Pass& pass) const {
    return fmt::format("project {} of {} and {}", pass.measures_kernels ? "kernels" : "errors",
                       join(old_rocm_.installations), join(old_rocm_.shared_prefixes));
  }

  static Strings action_of(const Pass& pass, const fs::path& output) {
    if (pass.measures_kernels) return to_code_object(output);
    return pass.unit->is_hip ? to_unoptimized_ir(output) : Strings{"-fsyntax-only"};
  }

  void compile_with_release(Pass& pass) {
    const fs::path output = pass.measures_kernels ? session_.scratch_path() : "/dev/null";
    const TracedRun run = session_.run_traced(pass.job, action_of(pass, output));
    PassOutcome outcome;
    if (pass.measures_kernels && run.process.ok())
      outcome.kernels = read_figures(take_output(output), run.process.err, pass.target);
    conclude(pass, run, action_of(pass, "/dev/null"), outcome);
  }

  // Listing the headers is several times quicker than compiling, and most host files need no more.
  void compile_with_own_compiler(Pass& pass) {
    if (!fs::is_regular_file(pass.job.program)) {
      fail("its compiler {} is not on this machine; install it, or exclude the file",
           printable(pass.job.program));
    }
    TracedRun run = session_.run_traced(pass.job, {"-M", "-MG"});
    // With -MG, missing headers are listed too.
    const size_t missing = std::erase_if(run.trace.files, [&](const std::string& file) {
      return !fs::exists(with_real_root(file, session_.compiler()));
    });
    // If preprocessing fails, the list is not written, so the result cannot be cached by it.
    if (!run.process.ok()) run.trace.folders.clear();
    const bool may_use_rocm = missing > 0 || !run.process.ok() || any_of(run.trace.files, is_in_release) ||
                              rocm_file_from_host(run.trace, old_rocm_);
    const Strings action = action_of(pass, "");
    if (may_use_rocm) run.process = session_.run(pass.job, action);
    conclude(pass, run, action, {.uses_rocm = may_use_rocm});
  }

  CompileSession& session_;
  const HostRocm& old_rocm_;
};

}  // namespace

Strings to_unoptimized_ir(const fs::path& output) {
  return {"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", output};
}

std::vector<Pass> run_passes(CompileSession& session, const ProjectUnits& project, bool measures_kernels) {
  std::vector<Pass> passes = list_passes(project, measures_kernels);
  PassRunner runner(session, project.old_rocm);
  parallel_for(passes.size(), [&](size_t i) { runner.settle_at_once(passes[i]); });
  std::vector<Pass*> open;
  for (Pass& pass : passes) {
    if (!pass.outcome && pass.why_not_run.empty()) open.push_back(&pass);
  }
  if (open.empty()) return passes;

  Progress progress("compiling", ProgressUnit::items, open.size());
  parallel_for(open.size(), [&](size_t i) {
    runner.compile(*open[i]);
    progress.advance();
  });
  return passes;
}

}  // namespace rocroot
