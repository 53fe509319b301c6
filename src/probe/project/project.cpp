#include "probe/project/project.h"

#include <set>

#include "base/containers.h"
#include "base/parallel.h"
#include "probe/project/causes.h"
#include "probe/project/stale_definitions.h"

namespace rocroot {
namespace {

ProjectSummary summarize_project(const ProjectUnits& project, const std::vector<Pass>& passes) {
  ProjectSummary summary{.excluded = project.excluded};
  std::set<fs::path> files;
  std::set<fs::path> checked;
  std::set<fs::path> not_run;
  std::set<fs::path> linked_later;
  for (const Pass& pass : passes) {
    files.insert(pass.unit->file);
    if (!pass.target.empty()) add_once(summary.targets, pass.target);
    if (!pass.outcome) not_run.insert(pass.unit->file);
    if (!pass.outcome || !pass.outcome->uses_rocm) continue;
    checked.insert(pass.unit->file);
    ++summary.compiles;
    if (pass.was_cached) ++summary.cached;
    if (pass.outcome->ran_back_end) ++summary.in_full;
    if (pass.unit->links_device_code_later && !pass.target.empty() && !pass.outcome->ran_back_end)
      linked_later.insert(pass.unit->file);
  }
  summary.checked = checked.size();
  summary.linked_later = linked_later.size();
  summary.passed_over = project.in_other_languages;
  for (const fs::path& file : files) {
    if (!checked.contains(file) && !not_run.contains(file)) ++summary.passed_over;
  }
  return summary;
}

Coverage coverage_of(const ProjectSummary& summary, const std::vector<Pass>& passes) {
  Coverage coverage{.check = Check::project, .examined = summary.checked, .was_asked_for = true};
  const auto is_not_run = [](const Pass& pass) { return !pass.outcome; };
  if (const Pass* first = first_where(passes, is_not_run)) {
    const size_t count = std::count_if(passes.begin(), passes.end(), is_not_run);
    coverage.left_out = fmt::format("{} could not be done, such as that of {}: {}", counted(count, "compile"),
                                    printable(shown_path(first->unit->file)), first->why_not_run);
  } else if (summary.checked == 0) {
    // Not `if_none`, which another project of the same recipe would make up for.
    coverage.left_out = fmt::format("no file in {} uses ROCm ({} passed over, {} excluded)",
                                    printable(summary.commands), summary.passed_over, summary.excluded);
  }
  return coverage;
}

// Sources are named from the folder of the records, so that those hold on any machine. A kernel that a file
// defines under several sets of flags is measured under the first.
std::vector<KernelUsage> kernels_of(const std::vector<Pass>& passes, const ProjectRule& rule) {
  const fs::path folder = rule.records.empty() ? rule.folder : rule.records.parent_path();
  const fs::path base = fs::absolute(folder / ".").lexically_normal();
  std::vector<KernelUsage> kernels;
  std::set<std::tuple<std::string, std::string, Target>> seen;
  for (const Pass& pass : passes) {
    if (!pass.outcome) continue;
    for (KernelUsage kernel : pass.outcome->kernels) {
      kernel.source = pass.unit->file.lexically_relative(base);
      if (seen.emplace(kernel.source, kernel.kernel, kernel.target).second) kernels.push_back(kernel);
    }
  }
  return kernels;
}

// With the definitions that were dropped from its commands.
std::pair<ProjectUnits, Strings> plan_project(CompileSession& session, const CompileDatabase& database,
                                              const ProjectRule& rule) {
  std::vector<CommandLine> lines = parse_command_lines(database.commands);
  const OldRocm old(lines);
  const Strings dropped = drop_stale_definitions(lines, old.places(), session);
  return {plan_units(lines, old, rule), dropped};
}

ProjectResults run_project(CompileSession& session, const ProjectRule& rule, PassGoal goal,
                           const std::function<void(const ProjectCodeObject&)>& take) {
  if (!session.compiler().has_tree()) fail("a project needs a ROCm tree, not just a compiler");
  const CompileDatabase database = read_compile_database(rule.commands);
  const auto [project, dropped] = plan_project(session, database, rule);
  std::vector<Pass> passes = run_passes(session, project, goal);
  const fs::path base = fs::absolute(rule.folder / ".").lexically_normal();
  for (Pass& pass : passes) {
    if (!pass.code_object.empty())
      take({pass.unit->file.lexically_relative(base), pass.target, std::move(pass.code_object)});
  }
  ProjectCauses causes = group_by_cause(passes, rule.where);

  ProjectResults results{.summary = summarize_project(project, passes),
                         .kernels = kernels_of(passes, rule),
                         .inputs = database.inputs};
  results.summary.commands = database_file(rule.commands).lexically_normal();
  results.summary.ran_back_end = goal != PassGoal::errors;
  results.summary.dropped_definitions = dropped;
  results.summary.failures = std::move(causes.failures);
  results.checks = {std::move(causes.findings), {coverage_of(results.summary, passes)}};
  return results;
}

}  // namespace

ProjectResults check_project(CompileSession& session, const ProjectRule& rule) {
  return run_project(session, rule, rule.measures_kernels() ? PassGoal::figures : PassGoal::errors, {});
}

std::map<fs::path, std::string> host_assembly(CompileSession& session, const ProjectRule& rule,
                                              const std::function<bool(const fs::path&)>& is_wanted) {
  std::vector<ProjectUnit> units =
      plan_project(session, read_compile_database(rule.commands), rule).first.units;
  std::erase_if(units, [&](const ProjectUnit& unit) { return !unit.has_host_pass || !is_wanted(unit.file); });
  Strings texts(units.size());
  parallel_for(units.size(), [&](size_t i) {
    const fs::path output = session.scratch_path();
    session.run(host_job(units[i]), {"-S", "-g0", "-fno-lto", "-o", output});
    texts[i] = take_output(output);
  });
  std::map<fs::path, std::string> by_file;
  for (size_t i = 0; i < units.size(); ++i) by_file[units[i].file] += texts[i];
  return by_file;
}

ProjectResults compile_project(CompileSession& session, const ProjectRule& rule,
                               const std::function<void(const ProjectCodeObject&)>& take) {
  return run_project(session, rule, PassGoal::code_object, take);
}

}  // namespace rocroot
