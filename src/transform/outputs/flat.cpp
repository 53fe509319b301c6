// Lays an output out flat: each library in the root under its SONAME, and no links. Where a link was the
// way to a library, something else takes its place:
//  - a name that some file has as a NEEDED entry becomes a copy;
//  - a name that is given to dlopen becomes a small library that forwards to the real one;
//  - a plug-in, which is found by its folder, stays in that folder.
// Each file that loads another of the output is then edited to search the root.
// A wheel cannot hold links either, and gets the same treatment with every file left in its folder.
// The user's own files always stay as they are.
#include "analysis/analysis.h"
#include "base/containers.h"
#include "formats/elf/forwarder.h"
#include "transform/outputs/shape.h"

namespace rocroot {
namespace {

// Libraries find the files under share from their own folder, as ../share, which a flat output cannot offer.
Finding out_of_reach_when_flat(const TreePath& library, const RuntimeRule& rule) {
  return {.check = Check::dlopen_missing,
          .weight = Weight::note,
          .path = library.str(),
          .message = fmt::format("{} looks for {} above its own folder, so in a flat output {}",
                                 shown(library), rule.pattern, rule.without),
          .hint = "if you need that, use `layout: tree`",
          .subject = rule.pattern,
          .kind = "flat"};
}

class Flattener {
 public:
  enum class Folders { merged, kept };

  Flattener(Workspace& workspace, const Manifest& output, Folders folders)
      : workspace_(workspace),
        nested_{.needs = output.needs, .tree = workspace.tree(), .is_product = output.is_product},
        keeps_folders_(folders == Folders::kept) {}

  void run() {
    Analysis analysis(nested_);
    for (const auto& [path, entry] : nested_.tree) {
      if (!elf_of(entry)) continue;
      note_dependencies(analysis, path);
      note_runtime_needs(analysis, path);
    }
    for (const auto& [path, entry] : nested_.tree) place(path);
    workspace_.narrow_to(flat_);
    for (const auto& [path, origin] : origins_) {
      if (keeps_folders_ || !elf_of(flat_.at(path)) || flat_.at(path).is_users()) continue;
      if (load_others_.contains(origin) && !elf_of(flat_.at(path))->is_static_pie) aim_at_root(path);
      aim_at_kpacks(path);
    }
    for (const auto& [name, soname] : forwarded_names_) forward(name, soname);
  }

 private:
  void note_dependencies(Analysis& analysis, const TreePath& path) {
    for (const Dependency& dependency : analysis.loader.module_at(path)->dependencies) {
      if (has(dependency.name, "/") || analysis.find_library(escape_glob(dependency.name)).empty()) continue;
      needed_names_.insert(dependency.name);
      load_others_.insert(path);
    }
  }

  void note_runtime_needs(Analysis& analysis, const TreePath& path) {
    for (const RuntimeNeed& need : analysis.runtime_needs(*analysis.loader.module_at(path))) {
      if (need.in_tree().empty()) continue;
      if (!need.rule.is_path()) {
        // A pattern with a wildcard matches no name here. It stands for the SONAME, which is there anyway.
        opened_names_.insert(need.rule.pattern);
        load_others_.insert(path);
        continue;
      }
      opened_paths_.insert(need.found.begin(), need.found.end());
      if (!keeps_folders_ && need.rule.pattern.starts_with("share/") && !need.rule.without.empty())
        workspace_.findings.push_back(out_of_reach_when_flat(path, need.rule));
    }
  }

  void place(const TreePath& path) {
    const Resolution real = resolve(nested_.tree, path);
    if (!real.is_file()) return;
    if (real.entry->is_users()) {
      put(path, {.path = path, .entry = &nested_.tree.at(path)});
      return;
    }
    const std::string name(path.name());
    const TreePath folder = keeps_folders_ ? path.parent() : TreePath();
    const ElfFacts* library = library_of(real.path, *real.entry);
    const bool is_found_by_path = opened_paths_.contains(path);
    if (is_found_by_path) put(keeps_folders_ ? path : without_top_folder(path), real);
    if (!library) {
      if (!is_found_by_path) put(keeps_folders_ ? path : flat_path(path), real);
      return;
    }

    const TreePath soname = (keeps_folders_ ? real.path.parent() : folder) / soname_of(real.path, *library);
    if (!opened_paths_.contains(real.path) || opened_names_.contains(name)) put(soname, real);
    if (needed_names_.contains(name)) {
      put(folder / name, real);
    } else if (opened_names_.contains(name)) {
      forwarded_names_.try_emplace(soname.sibling(name), soname);
    }
  }

  void put(const TreePath& path, const Resolution& real) {
    if (const TreePath* earlier = lookup(origins_, path)) {
      const Entry& there = flat_.at(path);
      if (there.is_file() && real.is_file() &&
          (*earlier == real.path || sha256_of(*there.content) == sha256_of(*real.entry->content)))
        return;
      workspace_.findings.push_back({.check = Check::duplicate_library,
                                     .weight = Weight::error,
                                     .path = path.str(),
                                     .message = fmt::format("{} and {} would both be {} in a flat folder",
                                                            shown(*earlier), shown(real.path), shown(path)),
                                     .hint = "exclude one of them from this output",
                                     .subject = real.path.str()});
      return;
    }
    origins_[path] = real.path;
    // Content of its own, so that no two names become hard links.
    Entry entry = *real.entry;
    if (entry.is_file()) entry.content = std::make_shared<const Content>(*entry.content);
    flat_.put(path, std::move(entry));
    if (path != real.path)
      workspace_.changes.push_back({workspace_.actor, ChangeAction::moved, path.str(), real.path.str()});
  }

  void forward(const TreePath& name, const TreePath& soname) {
    if (workspace_.tree().find(name)) return;
    const Entry library = workspace_.tree().at(soname);
    if (const auto forwarder = forwarding_library(open_content(*library.content).bytes(), soname.name())) {
      workspace_.write(name, *forwarder, library.mode, "", "forwards to " + soname.str());
    } else {
      workspace_.put(name, Entry::file(std::make_shared<const Content>(*library.content), library.mode));
    }
  }

  // Later entries of the old path do no harm, and leaving them saves copying gigabytes.
  void aim_at_root(const TreePath& path) {
    const std::string entry = origin_entry(path, {});
    const std::string search_path = elf_of(flat_.at(path))->search_path().value_or("");
    const auto first = from_origin(before(search_path, ":"));
    if (!first || path.parent().lexically(*first) != TreePath()) workspace_.set_search_path(path, entry);
  }

  // "../.kpack/" becomes "././kpack/": the same length, so that it can be edited in place.
  void aim_at_kpacks(const TreePath& path) {
    const auto& reference = facts_of(flat_.at(path)).kpack_reference;
    if (!reference) return;
    for (const std::string& search_path : reference->search_paths) {
      const std::string old = search_path.substr(0, search_path.rfind('/') + 1);
      std::string replacement = TreePath("kpack").relative_to(path.parent()) + "/";
      while (replacement.size() + 2 <= old.size()) replacement.insert(0, "./");
      if (replacement.size() < old.size()) replacement += '/';
      if (replacement != old) workspace_.replace_in_kpack_reference(path, old, replacement);
    }
  }

  Workspace& workspace_;
  const Manifest nested_;  // the output as it was selected
  const bool keeps_folders_;
  std::set<std::string> needed_names_;
  std::set<std::string> opened_names_;
  std::set<TreePath> opened_paths_;
  std::set<TreePath> load_others_;  // the files that load another file of the output

  Tree flat_;
  std::map<TreePath, TreePath> origins_;          // from a path in flat_ to the one in nested_
  std::map<TreePath, TreePath> forwarded_names_;  // to the library's SONAME
};

}  // namespace

void flatten(Workspace& workspace, const Manifest& output) {
  workspace.actor = "layout";
  Flattener(workspace, output, Flattener::Folders::merged).run();
}

void replace_links(Workspace& workspace, const Manifest& output) {
  workspace.actor = "layout";
  Flattener(workspace, output, Flattener::Folders::kept).run();
}

}  // namespace rocroot
