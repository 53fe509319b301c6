#include "commands/stages/running.h"

#include "base/containers.h"
#include "base/hash.h"
#include "base/listing.h"
#include "commands/stages/examine.h"
#include "model/cache_sections.h"
#include "model/gpu/target_files.h"
#include "publish/materialize.h"
#include "run/first_calls.h"

namespace rocroot {
namespace {

// Runs that all passed.
struct PassedRuns {
  RunTable table;
  Findings warnings;
  Inputs inputs;

  static void fields(auto& self, auto& field) {
    field("warnings", self.warnings);
    RunTable::fields(self.table, field);
    field("inputs", self.inputs);
  }
};

// The recipe's own rule is for the outputs that hold its command, or else for all that hold a library to
// call.
bool applies_to(const RunRule& rule, const Output& output, const Outputs& outputs) {
  const auto holds_command = [&](const Output& each) {
    return !rule.command.empty() && program_in_tree(each.manifest.tree, rule.command[0]);
  };
  if (any_of(outputs, holds_command)) return holds_command(output);
  return !libraries_with_calls({output.manifest.tree}).empty();
}

std::vector<RunRule> rules_of_output(const Recipe& recipe, const Output& output, const Outputs& outputs) {
  std::vector<RunRule> rules = output.spec->require.runs;
  for (RunRule rule : recipe.require.runs) {
    const Targets& own = output.spec->targets;
    if (rule.targets == recipe.targets) rule.targets = own;
    std::erase_if(rule.targets, [&](const Target& target) { return !contains(own, target); });
    if (!rule.targets.empty() && applies_to(rule, output, outputs)) rules.push_back(std::move(rule));
  }
  return rules;
}

Strings key_of_runs(const Output& output, const std::vector<RunRule>& rules, const Strings& environment,
                    const RunOptions& options) {
  Hasher tree;
  for (const auto& [path, entry] : output.manifest.tree)
    tree.add_field(fmt::format("{}\n{} {}", path.str(), entry.mode,
                               entry.is_file() ? sha256_of(*entry.content) : entry.target));
  Strings key{"runs",
              tree.finish(),
              fs::absolute(options.host / "."),
              options.host,
              std::to_string(options.timeout.count()),
              join(output.manifest.require.host_libraries),
              join(environment)};
  for (const RunRule& rule : rules) {
    append(key,
           Strings{sha256_of_fields(rule.command), join(rule.libraries), join_targets(rule.targets),
                   fs::absolute(rule.folder / "."), fmt::format("{}:{}", rule.where.file, rule.where.line)});
  }
  return key;
}

RunResults run_output(const Output& output, const std::vector<RunRule>& rules, const Tree& release,
                      const fs::path& folder, const RunOptions& options) {
  if (const Strings& lacking = output.manifest.rocm_from_host; !lacking.empty()) {
    const std::string reason = fmt::format(
        "it takes {} from elsewhere; `run --with RELEASE` starts it on one", join_some(lacking, 2));
    return {{.coverage = {{.check = Check::run, .left_out = reason}}}};
  }
  // A build gives the same answer in any shell.
  const Strings variables{"PATH=" + environment("PATH").value_or("/usr/bin:/bin")};
  const Strings key = key_of_runs(output, rules, variables, options);
  const auto is_unchanged = [](const auto& file) { return fingerprint(file.first) == file.second; };
  if (auto passed = load_cached<PassedRuns>(build_cache, key);
      passed && all_of(passed->inputs, is_unchanged)) {
    for (Finding& finding : passed->warnings) finding.weight = Weight::warning;
    return {{passed->warnings, {{Check::run, passed->table.cells.size()}}}, passed->table, passed->inputs};
  }

  const Strings& host_libraries = output.manifest.require.host_libraries;
  const Scene scene{.input = install_for_runs(output.manifest.tree, output.spec->targets, folder / "output"),
                    .release = &release,
                    .host = find_host_system(options.host, host_libraries),
                    .host_libraries = host_libraries,
                    .scratch = fs::canonical(folder),
                    .timeout = options.timeout};
  RunResults results = make_runs(scene, rules, variables);
  fs::remove_all(scene.input.folder);
  const auto is_complete = [](const Coverage& coverage) {
    return coverage.examined > 0 && coverage.left_out.empty();
  };
  const auto is_warning = [](const Finding& finding) { return finding.weight == Weight::warning; };
  if (all_of(results.checks.findings, is_warning) && !results.table.cells.empty() &&
      all_of(results.checks.coverage, is_complete))
    store_cached(build_cache, key, PassedRuns{results.table, results.checks.findings, results.inputs});
  return results;
}

// pip moves what NAME.data/purelib and platlib hold to the top, and makes scripts executable.
void put_as_pip_does(Tree& tree, const TreePath& path, Entry entry) {
  const auto parts = split(path.str(), '/');
  const bool is_wheel_data = parts.size() > 2 && parts[0].ends_with(".data") && has(parts[0], "-");
  if (!is_wheel_data) return tree.put(path, std::move(entry));
  const bool is_script = parts[1] == "scripts";
  if (is_script && entry.is_file()) entry.mode = 0755;
  tree.put(TreePath(is_script ? "bin" : "") / after(after(path.str(), "/"), "/"), std::move(entry));
}

}  // namespace

RecipeRuns run_outputs(const Recipe& recipe, const Tree& release, const Outputs& outputs,
                       const fs::path& folder, const RunOptions& options) {
  RecipeRuns runs;
  const auto ask_for = [&](const std::vector<RunRule>& rules) {
    for (const RunRule& rule : rules) {
      const Coverage none{Check::run, 0, "no output holds a ROCm library or a program to run", "",
                          !rule.is_optional};
      runs.examinations.push_back({{.coverage = {none}}});
    }
  };
  // With --output, the one that the recipe's own rules are for may not be among them.
  if (outputs.size() == recipe.outputs.size()) ask_for(recipe.require.runs);
  for (const Output& output : outputs) {
    ask_for(output.spec->require.runs);
    const std::vector<RunRule> rules = rules_of_output(recipe, output, outputs);
    if (rules.empty()) continue;
    RunResults results = run_output(output, rules, release, folder / "runs", options);
    const std::string label = output_label(recipe, *output.spec);
    for (RunCell& cell : results.table.cells) cell.output = label;
    append(runs.table.cells, results.table.cells);
    for (const std::string& note : results.table.notes)
      runs.table.notes.push_back(label.empty() ? note : fmt::format("in {}, {}", label, note));
    runs.examinations.push_back({results.checks, label});
    runs.inputs.insert(results.inputs.begin(), results.inputs.end());
  }
  return runs;
}

Installed install_for_runs(const Tree& tree, const Targets& targets, const fs::path& folder) {
  Installed installed;
  for (const auto& [path, entry] : tree) {
    const bool is_unused = path.str().ends_with(".a") || serves_only_other_targets(path, targets);
    if (entry.is_directory() || !is_unused) put_as_pip_does(installed.tree, path, entry);
  }
  make_folders(folder.parent_path());
  write_copy(installed.tree, folder);
  installed.folder = fs::canonical(folder);
  return installed;
}

}  // namespace rocroot
