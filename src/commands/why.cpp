#include "commands/why.h"

#include "base/containers.h"
#include "commands/stages/input.h"
#include "source/user_binaries.h"
#include "transform/outputs/licences.h"
#include "transform/outputs/select.h"

namespace rocroot {
namespace {

std::optional<Chain> chain_to(const Closure& closure, const std::vector<TreePath>& names,
                              const std::string& output) {
  const TreePath* member =
      first_where(names, [&](const TreePath& path) { return closure.members.contains(path); });
  if (!member) return std::nullopt;
  Chain chain{output};
  // From the member back to a root. No chain is longer than the closure, even if links form a cycle.
  TreePath at = *member;
  while (closure.members.contains(at) && chain.links.size() <= closure.members.size()) {
    const Closure::Reason& reason = closure.members.at(at);
    chain.links.push_back({at.str(), reason.why});
    at = reason.parent;
  }
  std::reverse(chain.links.begin(), chain.links.end());
  return chain;
}

std::vector<TreePath> entries_named(const Analysis& analysis, const std::string& typed) {
  std::vector<TreePath> names = Glob(typed).find(analysis.tree);
  if (names.empty()) names = analysis.find_library(typed, true);
  if (names.empty()) fail("{} is not in the tree", printable(typed));
  return names;
}

// With nothing required, the answer starts from the programs and libraries that nothing else pulls in.
std::vector<TreePath> outermost_binaries(Analysis& analysis, const std::vector<TreePath>& sought) {
  std::set<TreePath> pulled_in;
  for (const TreePath& path : sought) pulled_in.insert(resolve(analysis.tree, path).path);
  std::vector<TreePath> binaries;
  for (const auto& [path, entry] : analysis.tree.notable()) {
    if (!elf_of(entry)) continue;
    binaries.push_back(path);
    const Process process = analysis.loader.load(*analysis.loader.module_at(path));
    for (const Process::Loaded& each : std::span(process.loaded).subspan(1))
      pulled_in.insert(each.module->path);
  }
  std::erase_if(binaries, [&](const TreePath& path) { return pulled_in.contains(path); });
  return binaries;
}

}  // namespace

WhyResult run_why(const fs::path& path, const std::string& typed, const Strings& root_names,
                  const RunOptions& options) {
  Input input(path, options);
  Analysis analysis(input.manifest());
  const std::vector<TreePath> names = entries_named(analysis, typed);
  WhyResult answer;
  const auto explain = [&](Closure closure, const std::string& output) {
    add_licences(analysis.manifest, closure);
    if (auto chain = chain_to(closure, names, output)) answer.chains.push_back(std::move(*chain));
  };

  std::vector<TreePath> roots;
  for (const std::string& name : root_names) append(roots, entries_named(analysis, name));
  bool has_roots = !roots.empty() || !analysis.required().members.empty();
  if (input.recipe() && roots.empty()) {
    for (const OutputSpec& spec : input.recipe()->outputs) {
      const Selection selection = select_output(analysis, spec, read_binaries_of(spec));
      has_roots = has_roots || spec.has_roots();
      if (any_of(names, [&](const TreePath& name) { return selection.tree.find(name); }))
        explain(selection.reasons, spec.name);
    }
  }
  if (!has_roots) roots = outermost_binaries(analysis, names);
  if (answer.chains.empty())
    explain(roots.empty() ? analysis.required() : closure_of(analysis, roots, analysis.manifest.targets), "");
  if (answer.chains.empty()) {
    answer.notes.push_back(fmt::format("nothing {} pulls in {}",
                                       has_roots ? "that is required" : "in the tree", names[0].str()));
    answer.result = Result::fail;
  }
  return answer;
}

}  // namespace rocroot
