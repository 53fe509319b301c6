// Repairs the links whose meaning is clear, and removes those that can never work.
//
// An absolute link is made relative if Prefixes shows that it means an entry of the tree. A relative link
// that leads nowhere is repaired if its path is right but starts from the wrong level, as when
// bin/clang -> lib/llvm/bin/clang was written from the tree's root.
#include <set>

#include "base/containers.h"
#include "base/error.h"
#include "formats/build_files/places.h"
#include "model/tree/resolve.h"
#include "transform/normalize/normalize.h"

namespace rocroot {
namespace {

using LinkStatus = Resolution::Status;

class LinkRepair {
 public:
  explicit LinkRepair(Workspace& workspace)
      : workspace_(workspace), tree_(workspace.tree()), prefixes_(workspace.tree()) {}

  void run() {
    // One repair can let another link resolve, or be repaired. No chain is longer than the kernel follows.
    for (size_t round = 0; round < most_links_followed; ++round) {
      if (!repair_what_has_one_meaning()) break;
    }
    remove_broken_links();
    remove_directory_cycles();
  }

 private:
  bool repair_what_has_one_meaning() {
    bool repaired = false;
    for (const TreePath& link : tree_.links()) {
      if (repaired_.contains(link) || !is_where_chain_breaks(link)) continue;
      const auto target = meaning_of(link);
      if (!target || *target == link) continue;
      workspace_.link(link, *target);
      repaired_.insert(link);
      repaired = true;
    }
    return repaired;
  }

  // A link that only leads to, or through, a broken link is not itself at fault.
  bool is_where_chain_breaks(const TreePath& link) const {
    const Resolution next = resolve(tree_, link.parent(), tree_.at(link).target, LastLink::keep);
    return !next && all_of(next.links, [&](const TreePath& other) { return bool(resolve(tree_, other)); });
  }

  std::optional<TreePath> meaning_of(const TreePath& link) const {
    const std::string& target = tree_.at(link).target;
    if (target.starts_with('/')) return prefixes_.locate(target);

    Strings names = words(fs::path(target).lexically_normal().native(), "/");
    const bool climbs = !names.empty() && names.front() == "..";
    std::erase_if(names, [](const std::string& name) { return name == ".." || name == "."; });
    // "../../lib" says too little to tell which lib was meant.
    if (names.empty() || (climbs && names.size() == 1)) return std::nullopt;

    // By the real entry, since several names for one file are one meaning.
    std::map<TreePath, TreePath> meanings;
    for (TreePath folder = link; !folder.is_root();) {
      folder = folder.parent();
      const Resolution named = resolve(tree_, folder, join(names, "/"), LastLink::keep);
      const Resolution real = named ? resolve(tree_, named.path) : Resolution();
      if (real) meanings.try_emplace(real.path, named.path);
    }
    return meanings.size() == 1 ? std::optional(meanings.begin()->second) : std::nullopt;
  }

  // A link to another product, or out of the tree, may lead somewhere. The checks report those.
  bool leads_nowhere(const Resolution& end) const {
    if (end.status == LinkStatus::absolute) return is_on_build_machine(tree_.at(end.links.back()).target);
    return end.status == LinkStatus::dangling;
  }

  void remove_broken_links() {
    std::vector<TreePath> dangling;
    std::vector<TreePath> endless;
    for (const TreePath& link : tree_.links()) {
      const Resolution end = resolve(tree_, link);
      if (leads_nowhere(end)) dangling.push_back(link);
      if (end.status == LinkStatus::loop) endless.push_back(link);
    }
    for (const TreePath& link : dangling) remove(link, Check::link_dangling, "leads nowhere");
    for (const TreePath& link : endless) remove(link, Check::link_loop, "never ends");
  }

  void remove_directory_cycles() {
    const std::vector<TreePath> cycles = directory_cycles(tree_);
    if (cycles.empty()) return;
    std::map<TreePath, TreePath> meanings;
    for (const TreePath& link : tree_.links()) {
      if (const Resolution end = resolve(tree_, link)) meanings[link] = end.path;
    }
    for (const TreePath& link : cycles) remove(link, Check::link_loop, "makes a directory cycle");
    // Links that passed through a removed link now dangle, though their meaning was clear.
    for (const auto& [link, target] : meanings) {
      if (tree_.find(link) && !resolve(tree_, link)) workspace_.link(link, target);
    }
  }

  void remove(const TreePath& link, Check check, std::string_view why) {
    const Entry& entry = tree_.at(link);
    workspace_.findings.push_back(
        {.check = check,
         .weight = Weight::warning,
         .path = link.str(),
         .message = fmt::format("{} -> {} {}, and was removed", shown(link), printable(entry.target), why),
         .hint = "the fault is in the release; a link step can put the right link there",
         .subject = entry.target});
    workspace_.erase(link);
  }

  Workspace& workspace_;
  const Tree& tree_;
  Prefixes prefixes_;
  std::set<TreePath> repaired_;
};

}  // namespace

void repair_links(Workspace& workspace) { LinkRepair(workspace).run(); }

}  // namespace rocroot
