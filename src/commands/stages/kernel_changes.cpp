#include "commands/stages/kernel_changes.h"

#include <set>

#include "base/hash.h"
#include "base/work_folder.h"
#include "commands/stages/kernels.h"
#include "commands/stages/probing.h"
#include "model/tree/resolve.h"
#include "probe/kernels.h"
#include "probe/project/project.h"

namespace rocroot {
namespace {

// A slower kernel breaks nothing, so this is one warning, which --strict turns into a gate. Its subject
// changes with any loss, so that a baseline hides only the very losses that it was made with.
Finding worse_kernels_warning(const std::vector<WorseKernel>& worse) {
  Hasher losses;
  for (const WorseKernel& each : worse)
    losses.add(fmt::format("{} {} {}\n", each.name, each.target, each.loss()));
  return {.check = Check::kernel_resources,
          .weight = Weight::warning,
          .message = fmt::format("worse: {} may be slower", counted(worse.size(), "kernel")),
          .hint = "time the first of them on a GPU; --strict makes this an error",
          .subject = losses.finish().substr(0, 12),
          .kind = "worse"};
}

KernelComparison compare_inventories(const KernelInventory& old, const KernelInventory& fresh) {
  KernelComparison comparison{sum_up(match_kernels(old.code, fresh.code))};
  Findings& findings = comparison.results.findings;
  findings = old.damage;
  for (Finding& finding : findings) finding.message = "in the old build, " + finding.message;
  append(findings, fresh.damage);
  if (!comparison.changes.worse.empty()) findings.push_back(worse_kernels_warning(comparison.changes.worse));

  Strings gaps;
  for (const KernelInventory* side : {&old, &fresh}) {
    append(gaps, side->not_read);
    append(gaps, decoding_gaps(side->code));
  }
  for (const std::string& gap : gaps) add_once(comparison.changes.not_checked, gap);
  const char* empty_side = old.code.empty() ? "the old build has none" : "the new build has none";
  comparison.results.coverage.push_back(
      {.check = Check::kernel_resources,
       .examined = comparison.changes.compared,
       .if_none =
           fmt::format("no kernel could be compared: {}",
                       old.code.empty() || fresh.code.empty() ? empty_side : "none is in both for one GPU"),
       .was_asked_for = true});
  return comparison;
}

Requirements rules_with_kernels(const Recipe& recipe) {
  Requirements all = recipe.require;
  for (const OutputSpec& output : recipe.outputs) all.add(output.require);
  return {.kernels = all.kernels, .projects = all.projects};
}

struct CompiledKernels {
  KernelInventory inventory;
  std::set<std::string> failed_files;
  Findings errors;
};

void add_project_kernels(CompileSession& session, const ProjectRule& rule, GpuDecoder& decoder,
                         CompiledKernels& compiled) {
  const auto read_object = [&](const ProjectCodeObject& object) {
    const Content content = content_in_memory(object.bytes);
    compiled.inventory.add(
        read_kernels({{object.source, &content}}, {.depth = KernelQuery::Depth::instructions}, decoder));
  };
  const ProjectResults project = compile_project(session, rule, read_object);
  append(compiled.errors, project.checks.findings);
  for (const Coverage& coverage : project.checks.coverage) {
    if (!coverage.left_out.empty()) fail("{}", coverage.left_out);
  }
  if (project.summary.linked_later > 0) {
    compiled.inventory.not_read.push_back(
        fmt::format("{} whose kernels are made only when the program is linked",
                    counted(project.summary.linked_later, "file")));
  }
  for (const FailedPass& failure : project.summary.failures) compiled.failed_files.insert(failure.file);
}

CompiledKernels compile_kernels_with(const Tree& release, const Requirements& rules,
                                     const RunOptions& options) {
  const WorkFolder work;
  Compiler compiler = compiler_in_copy(release, work.path() / "view", options);
  CompileSession session(compiler);
  GpuDecoder decoder("", release_llvm_finder(release));
  CompiledKernels compiled;
  for (const ProjectRule& rule : rules.projects) add_project_kernels(session, rule, decoder, compiled);
  for (const KernelRule& rule : rules.kernels) {
    const KernelResults measured = measure_kernels(session, rule);
    append(compiled.inventory.code, as_gpu_code(measured.usage));
    append(compiled.errors, measured.findings);
    if (!measured.findings.empty()) compiled.failed_files.insert(rule.name);
  }
  return compiled;
}

// What --against names may be an output or a manifest, which has no compiler to run.
CompiledKernels compile_with_old_release(const Recipe& recipe, const Tree& given, const Requirements& rules,
                                         const RunOptions& options) {
  const auto clang = find_clang(given);
  if (clang && resolve(given, *clang).entry->content->has_bytes())
    return compile_kernels_with(given, rules, options);
  const WorkFolder work;
  Staging staging(work.path() / "files");
  return compile_kernels_with(prepare(recipe, staging, options.fetch).whole.tree, rules, options);
}

KernelInventory built_kernels(const Tree& tree, const Targets& targets) {
  GpuDecoder decoder("", release_llvm_finder(tree));
  return read_tree_kernels(tree, {targets, KernelQuery::Depth::instructions}, decoder);
}

}  // namespace

KernelComparison compare_built_kernels(const Tree& old, const Tree& fresh, const Targets& targets) {
  return compare_inventories(built_kernels(old, targets), built_kernels(fresh, targets));
}

void check_has_kernels_to_compile(const Recipe& recipe) {
  if (!rules_with_kernels(recipe).needs_compiler()) {
    fail_with_hint("--kernels compiles your project, and the recipe names none",
                   "add it under require.projects, or compare two builds with `rocroot diff --kernels`");
  }
}

KernelChanges compare_compiled_kernels(const Recipe& recipe, const Tree& old, RecipeTrial& trial,
                                       const RunOptions& options) {
  const Requirements rules = rules_with_kernels(recipe);
  CompiledKernels before =
      with_context("the old release", [&] { return compile_with_old_release(recipe, old, rules, options); });
  CompiledKernels now = compile_kernels_with(trial.whole.tree, rules, options);
  std::set<std::string> failed = before.failed_files;
  failed.insert(now.failed_files.begin(), now.failed_files.end());
  for (KernelInventory* side : {&before.inventory, &now.inventory})
    std::erase_if(side->code, [&](const GpuCode& code) { return failed.contains(code.file); });

  KernelComparison comparison = compare_inventories(before.inventory, now.inventory);
  const bool has_new_errors = failed.size() > before.failed_files.size();
  if (!failed.empty()) {
    Coverage& coverage = comparison.results.coverage.back();
    coverage.left_out =
        fmt::format("kernels were not compared in {}, which the {} release cannot compile",
                    join_some({failed.begin(), failed.end()}, 3), has_new_errors ? "new" : "old");
    // New errors fail the bump, which says more than that the comparison is not whole.
    coverage.was_asked_for = !has_new_errors;
  }
  // The trial may have stopped short of the back end, and so have missed them.
  const auto has_failures = [](const ProjectSummary& project) { return !project.failures.empty(); };
  if (has_new_errors && !any_of(trial.probes.tables.projects, has_failures))
    append(comparison.results.findings, now.errors);
  trial.examinations.push_back({comparison.results});
  return comparison.changes;
}

}  // namespace rocroot
