#include "transform/workspace/workspace.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/hash.h"
#include "formats/inspect/inspector.h"
#include "model/tree/resolve.h"

namespace rocroot {

void Workspace::record(ChangeAction action, const TreePath& path, std::string from, std::string to) {
  changes.push_back({actor, action, path.str(), std::move(from), std::move(to)});
}

std::string Workspace::read(const TreePath& path) const { return read_content(*tree_.at(path).content); }

std::shared_ptr<const Content> Workspace::adopt(const TreePath& path, File file) const {
  Content content = staged_content(std::move(file));
  if (const Entry* replaced = tree_.find(path); replaced && replaced->is_file()) {
    content.source = replaced->content->source;
    content.origin = replaced->content->origin;
  }
  const OpenContent opened = open_content(content);
  const std::string_view bytes = opened.bytes();
  if (inspector().wants(path, bytes.substr(0, Inspector::head_size)))
    content.facts = inspector().read(path, bytes);
  return std::make_shared<const Content>(std::move(content));
}

std::shared_ptr<const Content> Workspace::edited_copy(const Content& original, const TreePath& path,
                                                      const std::function<void(const File&)>& edit) const {
  File copy = staging_->create();
  copy_content(original, copy);
  edit(copy);
  Content edited = *adopt(path, std::move(copy));
  edited.source = original.source;
  edited.origin = original.origin;
  return std::make_shared<const Content>(std::move(edited));
}

void Workspace::write(const TreePath& path, std::string_view bytes, uint32_t mode, std::string from,
                      std::string to) {
  const Entry* existing = tree_.find(path);
  if (existing && existing->is_file() && existing->mode == mode && existing->content->sha256 == sha256(bytes))
    return;
  File file = staging_->create();
  file.write_at(0, bytes);
  record(existing ? ChangeAction::edited : ChangeAction::added, path, std::move(from), std::move(to));
  tree_.put(path, Entry::file(adopt(path, std::move(file)), mode));
}

void Workspace::place(const TreePath& path, const Entry& entry) {
  if (link_index_ && entry.is_link()) link_index_->add(path, entry.target);
  tree_.put(path, entry);
}

std::set<TreePath> Workspace::links_touching(const std::vector<TreePath>& paths) {
  if (!link_index_) link_index_.emplace(tree_);
  return link_index_->links_touching(tree_, paths);
}

void Workspace::narrow_to(Tree tree) {
  tree_ = std::move(tree);
  link_index_.reset();
}

void Workspace::put(const TreePath& path, const Entry& entry) {
  const Entry* existing = tree_.find(path);
  if (existing && *existing == entry) return;
  const ChangeAction action = entry.is_link() ? ChangeAction::linked : ChangeAction::added;
  record(action, path, existing ? existing->target : "", entry.target);
  place(path, entry);
}

void Workspace::copy(const TreePath& from, const TreePath& to) {
  const size_t changes_before = changes.size();
  put(to, renamed(tree_.at(from), from, to));
  if (changes.size() > changes_before) changes.back().copy_of = from.str();
}

void Workspace::link(const TreePath& path, const TreePath& target) {
  put(path, Entry::link(target.relative_to(path.parent())));
}

void Workspace::set_mode(const TreePath& path, uint32_t mode) {
  Entry entry = tree_.at(path);
  if (entry.mode == mode) return;
  record(ChangeAction::mode, path, fmt::format("{:04o}", entry.mode), fmt::format("{:04o}", mode));
  entry.mode = mode;
  tree_.put(path, std::move(entry));
}

void Workspace::erase(const TreePath& path) {
  const Entry* entry = tree_.find(path);
  if (!entry) return;  // it went with its folder
  record(ChangeAction::removed, path, entry->target);
  tree_.erase(path);
}

void Workspace::erase_with_links(const std::vector<TreePath>& paths) {
  std::set<TreePath> working = links_touching(paths);
  std::erase_if(working, [&](const TreePath& link) { return !resolve(tree_, link); });
  for (const TreePath& path : paths) erase(path);
  // Decided before any is removed, so that the order does not matter.
  std::erase_if(working, [&](const TreePath& link) { return static_cast<bool>(resolve(tree_, link)); });
  for (const TreePath& link : working) erase(link);
}

Entry Workspace::renamed(const Entry& entry, const TreePath& from, const TreePath& to) const {
  if (!entry.is_file() || !entry.content->has_bytes() || inspector().kind_of(from) == inspector().kind_of(to))
    return entry;
  return Entry::file(edited_copy(*entry.content, to, [](const File& /*copy*/) {}), entry.mode);
}

void Workspace::move(const std::map<TreePath, TreePath>& moves) {
  const auto moved = [&](const TreePath& path) {
    for (TreePath folder = path; !folder.is_root(); folder = folder.parent()) {
      if (const TreePath* to = lookup(moves, folder)) return *to / path.below(folder);
    }
    return path;
  };
  // Where each affected link will be, and what it must lead to there.
  struct Relink {
    TreePath link;
    TreePath target;
  };
  std::vector<TreePath> sources;
  for (const auto& [from, to] : moves) sources.push_back(from);
  std::vector<Relink> relinks;
  for (const TreePath& link : links_touching(sources)) {
    const Resolution next = resolve(tree_, link.parent(), tree_.at(link).target, LastLink::keep);
    if (next) relinks.push_back({moved(link), moved(next.path)});
  }

  for (const auto& [from, to] : moves) {
    std::vector<std::pair<TreePath, Entry>> entries{{from, tree_.at(from)}};
    append(entries, tree_.below(from));
    tree_.erase(from);
    for (const auto& [path, entry] : entries) place(moved(path), renamed(entry, path, moved(path)));
    record(ChangeAction::moved, to, from.str());
  }

  // Links to folders first, since other links may pass through them and then need no change.
  std::stable_partition(relinks.begin(), relinks.end(), [&](const Relink& each) {
    const Entry* target = tree_.find(each.target);
    return target && target->is_directory();
  });
  for (const auto& [path, target] : relinks) {
    const Entry* entry = tree_.find(path);
    if (!entry || !entry->is_link()) continue;
    const Resolution next = resolve(tree_, path.parent(), entry->target, LastLink::keep);
    if (!next || next.path != target) link(path, target);
  }
}

}  // namespace rocroot
