#include "audit/audit.h"
#include "base/containers.h"
#include "device/target.h"

namespace rocroot {
namespace {

void check_rules(Audit& audit, const std::vector<NameRule>& rules, bool are_libraries) {
  std::set<Strings> reported;
  for (const NameRule& rule : rules) {
    if (!audit.analysis.meeting(rule, are_libraries).empty() || !reported.insert(rule.any_of).second)
      continue;
    const std::string& first = rule.any_of[0];
    const std::string name = first.substr(first.rfind('/') + 1);
    const auto similar =
        are_libraries
            ? audit.analysis.find_library(has(name, ".so") ? std::string(before(name, ".so")) + ".so*" : name)
            : std::vector<TreePath>();
    const std::string names = join(rule.any_of, " or ");
    audit.findings.push_back(
        {.check = "required",
         .path = first,
         .message = fmt::format("{} is missing{}", printable(names),
                                similar.empty() ? "" : "; the tree has " + shown(similar[0])),
         .hint = rule.profile.empty()
                     ? "use a release that has it, name its successor with any-of, or drop the requirement"
                     : fmt::format("the {} profile requires it; use a release that has it, or waive it",
                                   rule.profile),
         .subject = names,
         .where = rule.where});
  }
}

// A consumer's sandbox holds what each matching name leads to, under that name.
Manifest staged_copy(const Manifest& whole, const StagedSubset& subset) {
  Manifest staged{.targets = whole.targets,
                  .require = {.libraries = whole.require.libraries,
                              .files = whole.require.files,
                              .host_libraries = whole.require.host_libraries},
                  .needs = whole.needs};
  for (const std::string& pattern : subset.globs) {
    for (const TreePath& path : Glob(pattern).find_covered(whole.tree)) {
      const Resolution real = resolve(whole.tree, path);
      if (real.is_file()) staged.tree.put(path, *real.entry);
    }
  }
  return staged;
}

}  // namespace

void check_required(Audit& audit) {
  check_rules(audit, audit.analysis.manifest.require.libraries, true);
  check_rules(audit, audit.analysis.manifest.require.files, false);
}

void check_staged_subsets(Audit& audit) {
  const Manifest& whole = audit.analysis.manifest;
  for (const StagedSubset& subset : whole.require.subsets) {
    const Manifest staged = staged_copy(whole, subset);
    Analysis analysis(staged);
    // What fails in the whole tree is reported there.
    std::set<std::pair<TreePath, std::string>> known;
    for (const LoadFault& fault : audit.analysis.survey().libraries)
      known.emplace(fault.path, fault.lacking[0]);
    const auto report = [&](std::string check, const TreePath& staged_path, const std::string& name) {
      const TreePath path = resolve(whole.tree, staged_path).path;
      if (!known.emplace(path, name).second) return;
      audit.findings.push_back(
          {.check = std::move(check),
           .path = path.str(),
           .message = fmt::format("{} needs {}, which is not among the files that {} stages", shown(path),
                                  printable(name), subset.consumer),
           .hint = "the consumer's globs need a new entry; until then it fails in its sandbox",
           .subject = name,
           .kind = "staged"});
    };
    for (const LoadFault& fault : analysis.survey().libraries) {
      if (fault.used) report("needed-missing", fault.path, fault.lacking[0]);
    }
    for (const auto& [path, reason] : analysis.required().members) {
      const Module* module = analysis.loader.module_at(path);
      if (!module) continue;
      const auto in_whole = audit.analysis.runtime_needs(*audit.analysis.loader.module_at(path));
      const auto in_subset = analysis.runtime_needs(*module);
      for (size_t i = 0; i < std::min(in_whole.size(), in_subset.size()); ++i) {
        if (in_subset[i].is_essential && in_subset[i].found.empty() && !in_whole[i].found.empty())
          report("dlopen-missing", path, in_subset[i].pattern);
      }
    }
  }
}

}  // namespace rocroot
