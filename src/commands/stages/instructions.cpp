#include "commands/stages/instructions.h"

#include <set>

#include "commands/stages/examine.h"
#include "commands/stages/kernels.h"
#include "model/tree/glob.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

// A name with no folder is looked for in all of them.
std::set<TreePath> files_of_rule(const Tree& tree, const InstructionRule& rule) {
  std::set<TreePath> files;
  for (const TreePath& path : Glob(has(rule.file, "/") ? rule.file : "**/" + rule.file).find(tree)) {
    if (const Resolution found = resolve(tree, path); found.is_file()) files.insert(found.path);
  }
  return files;
}

// Of each source file's code objects, the runtime loads only the closest to the GPU.
std::vector<const GpuCode*> code_loaded_on(const Target& gpu, const std::vector<GpuCode>& code) {
  std::map<std::pair<std::string_view, uint64_t>, Targets> offered;
  for (const GpuCode& object : code) offered[{object.file, object.unit}].push_back(object.target);
  std::vector<const GpuCode*> loaded;
  for (const GpuCode& object : code) {
    if (contains(closest_codes(offered.at({object.file, object.unit}), gpu), object.target))
      loaded.push_back(&object);
  }
  return loaded;
}

bool any_code_of(const GpuCode& object, bool (*test)(const Instructions&)) {
  return any_of(object.functions, test) || any_of(object.kernels, [&](const Kernel& kernel) {
           return kernel.instructions && test(*kernel.instructions);
         });
}

Finding lacking_instruction(const InstructionRule& rule, const Target& gpu, const std::string& message,
                            const std::string& hint) {
  return {.check = Check::instructions,
          .path = rule.file,
          .message = message,
          .hint = hint,
          .subject = rule.uses,
          .target = gpu,
          .where = rule.where};
}

CheckResults check_on_gpu(const InstructionRule& rule, const Target& gpu, const KernelInventory& inventory) {
  const std::vector<const GpuCode*> loaded = code_loaded_on(gpu, inventory.code);
  CheckResults results{.coverage = {{.check = Check::instructions, .examined = 1, .was_asked_for = true}}};
  std::string gap = loaded.empty() && !inventory.not_read.empty() ? inventory.not_read[0] : "";
  for (const GpuCode* object : loaded) {
    if (any_code_of(*object, [](const Instructions& code) { return !code.used.empty(); })) return results;
    if (any_code_of(*object, [](const Instructions& code) { return code.undecoded > 0; }))
      gap = fmt::format("some of the code of {} for {} is no instruction that LLVM knows", rule.file, gpu);
    if (!object->not_decoded.empty()) gap = fmt::format("{}: {}", gpu, object->not_decoded);
  }
  if (!gap.empty()) {
    results.coverage[0].left_out = gap;
  } else if (loaded.empty()) {
    results.findings.push_back(lacking_instruction(rule, gpu,
                                                   fmt::format("{} has no code for {}", rule.file, gpu),
                                                   "build it for this GPU, or narrow the rule's `targets`"));
  } else {
    results.findings.push_back(lacking_instruction(
        rule, gpu, fmt::format("{} has no {} for {}", rule.file, rule.uses, gpu),
        "look for a guard that leaves this GPU out; `rocroot kernels --uses` shows the GPUs that have it"));
  }
  return results;
}

CheckResults check_rule(const InstructionRule& rule, const Tree& tree,
                        const std::function<std::string()>& find_llvm) {
  const std::set<TreePath> files = files_of_rule(tree, rule);
  if (files.empty())
    return {
        {lacking_instruction(rule, Target(), "no file matches " + rule.file, "correct the rule's `file`")}};
  GpuDecoder decoder(rule.uses, find_llvm);
  const KernelInventory inventory =
      read_tree_kernels(tree, {rule.targets, KernelQuery::Depth::instructions}, decoder,
                        [&](const TreePath& path) { return files.contains(path); });
  CheckResults results{inventory.damage};
  for (const Target& gpu : rule.targets) results.add(check_on_gpu(rule, gpu, inventory));
  return results;
}

}  // namespace

Examinations check_instructions(const Recipe& recipe, const Tree& whole, const Outputs& outputs,
                                ReleaseLlvm llvm) {
  const auto find_llvm = llvm == ReleaseLlvm::may_run ? release_llvm_finder(whole) : nullptr;
  Examinations examinations;
  const auto check_output = [&](InstructionRule rule, const Output& output) {
    const Targets& built_for = output.spec->targets;
    std::erase_if(rule.targets,
                  [&](const Target& gpu) { return !built_for.empty() && !contains(built_for, gpu); });
    if (rule.targets.empty()) return;
    examinations.push_back(
        {check_rule(rule, output.manifest.tree, find_llvm), output_label(recipe, *output.spec)});
  };

  for (const InstructionRule& rule : recipe.require.instructions) {
    const size_t before = examinations.size();
    for (const Output& output : outputs) {
      if (files_of_rule(whole, rule).empty() && !files_of_rule(output.manifest.tree, rule).empty())
        check_output(rule, output);
    }
    if (examinations.size() == before) examinations.push_back({check_rule(rule, whole, find_llvm)});
  }
  for (const Output& output : outputs) {
    for (const InstructionRule& rule : output.spec->require.instructions) check_output(rule, output);
  }
  return examinations;
}

CheckResults check_instructions(const Requirements& require, const Tree& tree) {
  CheckResults results;
  for (const InstructionRule& rule : require.instructions) results.add(check_rule(rule, tree, nullptr));
  return results;
}

}  // namespace rocroot
