// The source is a project of one file, whose command is made up here in one of two ways: with the release's
// HIP headers and device libraries, or bare, without them. Bare is much quicker, and works on a tree that has
// none. It fails for a source that needs them, so it can never hide a fault of theirs.
#include "probe/kernels.h"

#include "base/containers.h"
#include "formats/headers/source_text.h"
#include "probe/project/passes.h"

namespace rocroot {
namespace {

// One for each target.
std::vector<PassOutcome> compile_kernels(CompileSession& session, const KernelRule& rule,
                                         const Targets& targets, bool bare) {
  const fs::path source = fs::absolute(rule.source);
  CompileJob job{.directory = fs::current_path(),
                 .flags = device_flags(Target(), bare),
                 .source = source,
                 .checkout = checkout_of({fs::current_path(), source.parent_path()})};
  for (const fs::path& folder : rule.include_folders) append(job.flags, Strings{"-I", fs::absolute(folder)});
  append(job.flags, rule.flags);
  if (!bare && session.compiler().has_tree()) append(job.flags, release_flags());
  const ProjectUnits project{.units = {{.file = source,
                                        .job = job,
                                        .offload = Offload::hip,
                                        .links_device_code_later = has_relocatable_device_code(job.flags),
                                        .has_host_pass = false,
                                        .targets = targets}}};

  std::vector<PassOutcome> outcomes;
  for (const Pass& pass : run_passes(session, project, PassGoal::figures)) {
    if (!pass.outcome) fail("{}: {}", rule.name, pass.why_not_run);
    outcomes.push_back(*pass.outcome);
  }
  return outcomes;
}

// If both ways fail, the errors are those of the one with HIP's headers, which a user's build would print.
std::vector<PassOutcome> compile_either_way(CompileSession& session, const KernelRule& rule) {
  const bool is_bare_first = read_directives(read_file(rule.source, uint64_t{1} << 30)).includes.empty();
  std::vector<PassOutcome> outcomes = compile_kernels(session, rule, rule.targets, is_bare_first);
  Targets failed;
  std::vector<PassOutcome*> failures;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].errors.empty()) continue;
    failed.push_back(rule.targets[i]);
    failures.push_back(&outcomes[i]);
  }
  const std::vector<PassOutcome> second = compile_kernels(session, rule, failed, !is_bare_first);
  for (size_t i = 0; i < second.size(); ++i) {
    if (is_bare_first || second[i].errors.empty()) *failures[i] = second[i];
  }
  return outcomes;
}

}  // namespace

KernelResults measure_kernels(CompileSession& session, const KernelRule& rule) {
  const std::vector<PassOutcome> outcomes = compile_either_way(session, rule);
  KernelResults results;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].errors.empty()) {
      append(results.usage, outcomes[i].kernels);
      continue;
    }
    const CompileError& first = outcomes[i].errors[0];
    results.findings.push_back(
        {.check = Check::kernel_resources,
         .message = fmt::format("{} does not compile for {}", rule.name, rule.targets[i]),
         .hint = "correct the source, or give it the 'flags' and 'include' folders that its build uses",
         .subject = rule.name,
         .target = rule.targets[i],
         .kind = "no-compile",
         .detail = first.words.empty() ? first.message : first.words,
         .command = outcomes[i].command,
         .where = rule.where});
  }
  for (KernelUsage& kernel : results.usage) kernel.source = rule.name;
  return results;
}

}  // namespace rocroot
