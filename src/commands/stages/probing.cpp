#include "commands/stages/probing.h"

#include "base/containers.h"
#include "base/hash.h"
#include "commands/stages/examine.h"
#include "model/layout.h"
#include "publish/materialize.h"

namespace rocroot {

CompilerLocation compiler_of_tree(const Tree& tree, const fs::path& root, bool is_temporary) {
  const auto clang = find_clang(tree);
  if (!clang)
    fail("the tree has no clang to probe; it was looked for at {}",
         join_some(layout_data().texts("clang"), 2));
  const fs::path real_root = fs::canonical(root);
  return {real_root / clang->str(), real_root, is_temporary};
}

std::string origin_of(const Tree& tree) {
  Hasher hasher;
  for (const auto& [path, entry] : tree) {
    hasher.add_field(path.str());
    hasher.add_field(
        fmt::format("{:o} {}", entry.mode, entry.is_file() ? sha256_of(*entry.content) : entry.target));
  }
  return hasher.finish();
}

Compiler compiler_in_copy(const Tree& tree, const fs::path& folder, const RunOptions& options,
                          bool is_for_drivers) {
  const auto locate = [&tree, folder, is_for_drivers] {
    write_copy(compiler_part_of(tree, is_for_drivers), folder);
    return compiler_of_tree(tree, folder, true);
  };
  return {locate, options.timeout, origin_of(tree)};
}

void RecipeProbes::add(const ProbeResults& results, const std::string& output) {
  examinations.push_back({results.checks, output});
  tables.add(results.tables);
  inputs.insert(results.inputs.begin(), results.inputs.end());
  append(records, results.records);
  if (!results.clang.empty()) clang = results.clang;
}

RecipeProbes probe_recipe(const Recipe& recipe, const Manifest& whole, const Outputs& outputs,
                          const fs::path& folder, const RunOptions& options) {
  RecipeProbes probes;
  const auto probe_tree = [&](const Tree& tree, const Requirements& require, const Targets& targets,
                              const std::string& label) {
    const fs::path view = folder / fmt::format("view-{}", probes.examinations.size());
    Compiler compiler = compiler_in_copy(tree, view, options, !require.smoke.empty());
    const ProbeResults results = run_probes(compiler, require, targets, options.update_records);
    probes.add(results, label);
    return results.tables;
  };

  if (recipe.require.needs_compiler())
    probes.of_whole = probe_tree(whole.tree, recipe.require, recipe.targets, "");
  for (const Output& output : outputs) {
    const OutputSpec& spec = *output.spec;
    if (!spec.require.needs_compiler()) continue;
    probes.by_output[spec.name] =
        probe_tree(output.manifest.tree, spec.require, spec.targets, output_label(recipe, spec));
  }
  return probes;
}

Manifest with_probes(Manifest manifest, const RecipeProbes& probes, const std::string& output) {
  ProbeTables tables = probes.of_whole;
  if (const ProbeTables* own = lookup(probes.by_output, output)) tables.add(*own);
  // These hold paths of this machine, which would make the manifest differ from one build to the next.
  for (ProbeCell& cell : tables.cells) {
    cell.detail.clear();
    cell.command.clear();
  }
  append(manifest.probes, tables.cells);
  append(manifest.kernels, tables.kernels);
  return manifest;
}

Examination skipped_probes(const Requirements& require, const std::string& reason) {
  Examination examination;
  for (const Check check : probe_checks(require))
    examination.results.coverage.push_back({.check = check, .left_out = reason});
  return examination;
}

}  // namespace rocroot
