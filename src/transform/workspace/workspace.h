// A tree being changed, and the record of every change. Normalization, steps and outputs all work here.
#pragma once

#include <functional>
#include <map>

#include "base/staging.h"
#include "formats/elf/edit.h"
#include "formats/elf/search_path.h"
#include "model/change.h"
#include "model/finding.h"
#include "transform/workspace/link_index.h"

namespace rocroot {

class Workspace {
 public:
  Workspace(Tree tree, Staging& staging) : tree_(std::move(tree)), staging_(&staging) {}

  const Tree& tree() const { return tree_; }
  std::vector<Change> changes;
  Findings findings;
  // Who the next changes are recorded as made by.
  std::string actor;

  std::string read(const TreePath& path) const;
  // Gives a file new bytes. `from` and `to` say what changed in it.
  void write(const TreePath& path, std::string_view bytes, uint32_t mode, std::string from = "",
             std::string to = "");
  void put(const TreePath& path, const Entry& entry);
  // Makes `to` a second entry like the one at `from`. A folder is copied without what it holds.
  void copy(const TreePath& from, const TreePath& to);
  // Makes `path` a relative link to `target`, both from the root.
  void link(const TreePath& path, const TreePath& target);
  void set_mode(const TreePath& path, uint32_t mode);
  void erase(const TreePath& path);
  // Also removes the links that led to, or through, what goes.
  void erase_with_links(const std::vector<TreePath>& paths);
  // Renames entries, and folders with all they hold. Links keep leading where they led.
  void move(const std::map<TreePath, TreePath>& moves);
  // The entry as it would be under another name. Facts depend on that, as when x.cmake.in becomes x.cmake.
  Entry renamed(const Entry& entry, const TreePath& from, const TreePath& to) const;
  // Swaps in a tree cut from this one, as an output does. That is not a change to any file.
  void narrow_to(Tree tree);

  // The ELF edits are made on a copy, which is parsed again and must differ in nothing else.
  // They return false, and change nothing, if the edit cannot be made in place.
  bool set_search_path_in_place(const TreePath& path, const std::string& search_path);
  bool replace_in_kpack_reference(const TreePath& path, std::string_view old, std::string_view replacement);
  // These two make the file longer where the text does not fit. The first keeps the kind of tag that the file
  // has.
  void set_search_path(const TreePath& path, const std::string& search_path);
  void edit_search_paths(const std::map<TreePath, SearchPathEdit>& edits);

 private:
  std::shared_ptr<const Content> adopt(const TreePath& path, File file) const;
  std::shared_ptr<const Content> edited_copy(const Content& original, const TreePath& path,
                                             const std::function<void(const File&)>& edit) const;
  std::shared_ptr<const Content> with_search_path(const TreePath& path, const SearchPathEdit& edit) const;
  void commit_search_path(const TreePath& path, std::shared_ptr<const Content> edited);
  void record(ChangeAction action, const TreePath& path, std::string from = "", std::string to = "");
  // Tree::put, for an entry that may be a link.
  void place(const TreePath& path, const Entry& entry);
  std::set<TreePath> links_touching(const std::vector<TreePath>& paths);

  Tree tree_;
  Staging* staging_;
  std::optional<LinkIndex> link_index_;  // made on first use
};

}  // namespace rocroot
