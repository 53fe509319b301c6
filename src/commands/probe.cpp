#include "commands/probe.h"

#include "analysis/judge/judge.h"
#include "base/containers.h"
#include "commands/stages/input.h"
#include "commands/stages/probing.h"
#include "probe/builtins/signatures.h"

namespace rocroot {
namespace {

CompilerLocation given_compiler(const std::string& name, Input* input, const fs::path& input_path) {
  const auto program = find_program(name);
  if (!program || !fs::is_regular_file(*program)) fail("--compiler: there is no program {}", printable(name));
  const bool has_tree = input && input->is_folder();
  return {fs::absolute(*program), has_tree ? fs::canonical(input_path) : fs::path()};
}

bool names_own_rules(const ProbeRequest& request) {
  return request.all || !request.builtins.empty() || request.rules.needs_compiler();
}

// The recipe's rules and those of all its outputs.
Requirements all_rules_of(const Recipe& recipe) {
  Requirements all = recipe.require;
  for (const OutputSpec& output : recipe.outputs) all.add(output.require);
  return all;
}

Requirements requested_rules(const ProbeRequest& request, Compiler& compiler, const Targets& targets) {
  Requirements require = request.rules;
  for (ScanRule& rule : require.scans) rule.targets = targets;
  for (KernelRule& rule : require.kernels) rule.targets = targets;
  for (ProjectRule& rule : require.projects) rule.targets = targets;
  for (const std::string& name : request.builtins)
    require.builtins.push_back({.any_of = {full_builtin_name(name)}, .targets = targets});
  if (request.all) {
    // A survey, not a gate: no target has them all.
    for (const std::string& name : all_builtins(compiler))
      require.builtins.push_back({.any_of = {name}, .targets = targets, .is_optional = true});
  }
  return require;
}

// Throws if the request leaves open what to probe, or for which GPUs.
void check_probe_request(const ProbeRequest& request, const Recipe* recipe) {
  constexpr std::string_view options = "--project, --builtin, --scan, --all or --kernel";
  if (!names_own_rules(request)) {
    if (!recipe || !all_rules_of(*recipe).needs_compiler()) fail("say what to probe: {}", options);
    if (!request.targets.empty())
      fail("the recipe's rules have their own targets; --targets goes with {}", options);
  }
  // A survey takes every GPU of the compiler's, and a project those of its commands.
  const bool needs_targets = !request.all && (!request.builtins.empty() || !request.rules.scans.empty() ||
                                              !request.rules.kernels.empty());
  const bool has_targets = !request.targets.empty() || (recipe && !recipe->targets.empty());
  if (needs_targets && !has_targets) fail("say which GPUs to probe for with --targets");
}

// A survey on a target that the compiler lacks has told the user nothing.
Findings unsurveyed_targets(const std::vector<ProbeCell>& cells, const Targets& targets) {
  Findings findings;
  for (const Target& target : targets) {
    const auto is_known = [&](const ProbeCell& cell) {
      return cell.target == target && cell.status != ProbeStatus::unknown_target;
    };
    if (cells.empty() || any_of(cells, is_known)) continue;
    findings.push_back({.check = Check::builtin,
                        .message = "the compiler does not know " + target.str(),
                        .hint = "use a release whose clang knows this GPU, or drop the target",
                        .target = target,
                        .kind = "unknown-target"});
  }
  return findings;
}

// Runs the request's rules or, if it has none, the recipe's.
RecipeProbes probe_with(Compiler& compiler, const ProbeRequest& request, const Recipe* recipe,
                        const Targets& targets, const RunOptions& options) {
  const Requirements require = recipe && !names_own_rules(request)
                                   ? all_rules_of(*recipe)
                                   : requested_rules(request, compiler, targets);
  ProbeResults results = run_probes(compiler, require, targets, options.update_records);
  if (request.all) append(results.checks.findings, unsurveyed_targets(results.tables.cells, targets));
  RecipeProbes probes;
  probes.add(results, "");
  return probes;
}

// As a build does it: each output's rules are run on that output.
RecipeProbes probe_recipe_and_outputs(Input& input, const Recipe& recipe, const RunOptions& options) {
  std::vector<const OutputSpec*> specs = chosen_outputs(recipe);
  std::erase_if(specs, [](const OutputSpec* spec) { return !spec->require.needs_compiler(); });
  const Outputs outputs =
      cut_outputs(recipe, input.manifest(), specs, input.staging(), options.host, Slimming::skipped);
  return probe_recipe(recipe, input.manifest(), outputs, input.work_folder(), options);
}

}  // namespace

ProbeResult run_probe(const ProbeRequest& request, const RunOptions& options) {
  if (request.input.empty() && request.compiler.empty()) fail("give an INPUT, or a compiler with --compiler");
  std::optional<Input> opened;
  Input* input =
      request.input.empty() ? nullptr : &opened.emplace(request.input, options, SdkWheels::are_the_release);
  const Recipe* recipe = input ? input->recipe() : nullptr;
  check_probe_request(request, recipe);

  const bool uses_own_compiler = input && request.compiler.empty();
  Compiler given([&] { return given_compiler(request.compiler, input, request.input); }, options.timeout);
  Compiler& compiler = uses_own_compiler ? input->compiler() : given;
  Targets targets = request.targets.empty() && recipe ? recipe->targets : request.targets;
  if (targets.empty() && request.all) targets = compiler.identity().processors;

  const RecipeProbes probes = uses_own_compiler && recipe && !names_own_rules(request)
                                  ? probe_recipe_and_outputs(*input, *recipe, options)
                                  : probe_with(compiler, request, recipe, targets, options);

  Policy policy{.strict = options.strict};
  if (recipe) {
    policy.unjudged_waivers = recipe->waivers;
    policy.why_unjudged = "a recipe's waivers are judged by its build";
  }
  ProbeResult result{.verdict = judge(probes.examinations, policy),
                     .release = {.targets = targets},
                     .probes = probes.tables};
  if (uses_own_compiler && !probes.clang.empty()) result.release.toolchain = input->toolchain();
  result.release.toolchain.clang = probes.clang;
  if (!request.rules.scans.empty() && probes.tables.uses.empty() && result.verdict.result != Result::error)
    result.notes.emplace_back("the scanned sources use no AMDGPU builtin");
  if (result.verdict.result == Result::pass) write_records(probes.records);
  return result;
}

}  // namespace rocroot
