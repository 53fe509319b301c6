#include "commands/stages/project_upgrade.h"

#include <set>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/work_folder.h"
#include "commands/stages/project_code.h"
#include "probe/project/explain.h"

namespace rocroot {
namespace {

std::vector<FailedPass> failures_in(const ProbeTables& tables) {
  std::vector<FailedPass> failures;
  for (const ProjectSummary& project : tables.projects) append(failures, project.failures);
  return failures;
}

std::vector<FailedPass> failures_on_old_release(const Recipe& old, const RunOptions& options) {
  Requirements projects{.projects = projects_of(old)};
  for (ProjectRule& rule : projects.projects) {
    rule.records.clear();
    rule.limits.clear();
  }
  try {
    const WorkFolder work;
    Staging staging(work.path() / "files");
    const Prepared prepared = prepare(old, staging, options.fetch);
    Compiler compiler = compiler_in_copy(prepared.whole.tree, work.path() / "view", options);
    return failures_in(run_probes(compiler, projects, {}, false).tables);
  } catch (const Error& error) {
    check_interrupt();
    log("the project could not be compiled against the old release, so all its errors are shown: " +
        error.message());
    return {};
  }
}

Finding old_errors_warning(const Strings& causes) {
  return {.check = Check::project,
          .weight = Weight::warning,
          .message = fmt::format("not shown: {} that the old release gives too, which may hide others",
                                 counted(causes.size(), "compile error")),
          .hint = "`rocroot probe` on the recipe shows them",
          .kind = "old-errors"};
}

}  // namespace

void keep_new_project_errors(RecipeTrial& trial, const Recipe& old, const Differences& changes,
                             const RunOptions& options) {
  const std::vector<FailedPass> failures = failures_in(trial.probes.tables);
  if (failures.empty()) return;
  const std::set<std::string> new_ones = new_causes(failures, failures_on_old_release(old, options));

  Strings old_ones;
  for (Examination& examination : trial.examinations) {
    for (Finding& finding : examination.results.findings) {
      if (finding.check != Check::project) continue;
      if (new_ones.contains(finding.subject)) {
        explain_by_changes(finding, changes);
      } else {
        add_once(old_ones, finding.subject);
        trial.policy.baseline.push_back(finding);
      }
    }
  }
  if (!old_ones.empty())
    trial.examinations.push_back({.results = {.findings = {old_errors_warning(old_ones)}}});
}

}  // namespace rocroot
