#include "transform/outputs/select.h"

#include "analysis/checks/audit.h"
#include "base/containers.h"
#include "model/facts/library_names.h"
#include "model/gpu/target_files.h"
#include "model/layout.h"
#include "model/user_layer.h"
#include "transform/outputs/licences.h"

namespace rocroot {
namespace {

Finding left_out_note(const TreePath& library, const RuntimeNeed& need) {
  const std::string name = need.rule.is_path() ? need.rule.pattern : linker_name(need.in_tree()[0].name());
  return {.check = Check::dlopen_missing,
          .weight = Weight::note,
          .path = library.str(),
          .message = fmt::format("{} is left out, which {} opens at run time; without it, {}",
                                 printable(name), shown(library), need.rule.without),
          .hint = "if you need that, add it to the output's closure",
          .subject = need.rule.pattern,
          .kind = "optional"};
}

bool searches_installed_rocm(const Entry& entry) {
  static const Globs prefixes = [] {
    Strings patterns = layout_data().texts("usual-prefixes");
    for (std::string& pattern : patterns) pattern = pattern.substr(1) + "/**";
    return make_globs(patterns);
  }();
  const ElfFacts* elf = elf_of(entry);
  const Strings entries = words(elf ? elf->search_path().value_or("") : "", ":");
  const auto is_installed_rocm = [](const std::string& folder) {
    const auto path = folder.starts_with('/') && folder.size() < TreePath::longest
                          ? TreePath().lexically(folder.substr(1))
                          : std::nullopt;
    return path && any_of(prefixes, [&](const Glob& prefix) { return prefix.matches(*path); });
  };
  return !entries.empty() && all_of(entries, is_installed_rocm);
}

Finding installed_rocm_note(const TreePath& binary, const ElfFacts& elf) {
  return {.check = Check::runpath_absolute,
          .weight = Weight::note,
          .path = binary.str(),
          .message = fmt::format("{} searches only {}, so it does not find this output by itself",
                                 shown(binary), printable(*elf.search_path())),
          .hint = "`add`, in place of `used-by`, ships it with a search path that does",
          .subject = *elf.search_path()};
}

class Selector {
 public:
  Selector(Analysis& whole, const OutputSpec& spec, const Tree& users)
      : whole_(whole), spec_(spec), users_(users) {}

  Selection run() {
    std::vector<TreePath> roots;
    for (const NameRule& rule : spec_.closure) append(roots, find_roots(rule));
    if (!users_.empty()) append(roots, roots_of_users());
    selection_.reasons = closure_of(whole_, roots, spec_.targets);
    for (const GlobRule& rule : spec_.include) include(rule);
    if (spec_.starts_from_everything()) {
      selection_.tree = whole_.tree;
    } else {
      add_licences(whole_.manifest, selection_.reasons);
      for (const auto& [path, reason] : selection_.reasons.members)
        selection_.tree.put(path, whole_.tree.at(path));
    }
    leave_out();
    report_runtime_needs_left_out();
    return std::move(selection_);
  }

 private:
  std::vector<TreePath> find_roots(const NameRule& rule) {
    const std::string& name = rule.any_of[0];
    std::vector<TreePath> found = whole_.entries_for(rule, true);
    if (found.empty()) found = whole_.find_library(name, true);
    const bool is_library = !found.empty();
    if (!is_library) found = whole_.find_file(name);
    if (found.empty()) {
      selection_.findings.push_back(
          {.check = Check::required,
           .path = name,
           .message = fmt::format("{}, a root of the closure, is missing", printable(name)),
           .hint = "use a release that has it, or take it out of the closure",
           .subject = name,
           .where = rule.where});
    }
    for (const TreePath& path : found) require(path, is_library, rule.where);
    return found;
  }

  void require(const TreePath& path, bool is_library, const Where& where) {
    const Resolution real = resolve(whole_.tree, path);
    const ElfFacts* elf = library_of(real.path, *real.entry);
    std::string name = path.str();
    // What has no library's name, such as a program, is then required as a file.
    if (spec_.flat && !elf) is_library = false;
    if (spec_.flat) name = elf ? soname_of(real.path, *elf) : flat_path(path).str();
    if (name.empty() || (spec_.flat && real.is_directory())) return;
    std::vector<NameRule>& rules = is_library ? selection_.roots.libraries : selection_.roots.files;
    rules.push_back({{escape_glob(name)}, "", where});
  }

  std::vector<TreePath> roots_of_users() {
    Manifest joined = with_user_files(whole_.manifest, users_, OwnLibraries::found_anywhere);
    append(joined.require.host_libraries, spec_.require.host_libraries);
    joined.targets = spec_.targets;
    // The user's code need not run on every GPU that the release is built for.
    joined.toolchain.release_targets.clear();
    Analysis analysis(joined);
    const auto is_users = [&](const TreePath& path) {
      return joined.tree.find(path) && joined.tree.find(path)->is_users();
    };
    std::vector<TreePath> roots;
    for (const auto& [path, reason] : analysis.required().members) {
      if (!is_users(reason.parent) || !resolve(whole_.tree, path).is_file()) continue;
      roots.push_back(path);
      require(path, true, spec_.where);
    }
    const auto concerns_users = [](Check check) {
      return check == Check::needed_missing || check == Check::needed_unreachable ||
             check == Check::symbol_unresolved || check == Check::device_code ||
             check == Check::device_code_partial;
    };
    for (Finding& finding : run_audit(analysis, {}, concerns_users).findings) {
      if (!is_users(TreePath(finding.path))) continue;
      finding.where = spec_.where;
      selection_.findings.push_back(std::move(finding));
    }
    for (const auto& [path, entry] : users_.notable()) {
      if (spec_.add.empty() && searches_installed_rocm(entry))
        selection_.findings.push_back(installed_rocm_note(path, *elf_of(entry)));
    }
    return roots;
  }

  void report_idle(const GlobRule& rule, std::string_view key, Weight weight) {
    selection_.findings.push_back(
        {.check = Check::stale_step,
         .weight = weight,
         .path = rule.glob.str(),
         .message = fmt::format("{}: {} matches nothing", key, printable(rule.glob.str())),
         .hint = "update or delete the pattern",
         .subject = std::string(key),
         .where = rule.where});
  }

  void include(const GlobRule& rule) {
    const auto paths = rule.glob.find_covered(whole_.tree);
    if (paths.empty()) {
      report_idle(rule, "include", Weight::error);
      return;
    }
    const Closure::Reason reason{{}, "matches the include " + rule.glob.str()};
    auto& members = selection_.reasons.members;
    for (const TreePath& path : paths) {
      // A link is no use without what it leads to.
      const Resolution real = resolve(whole_.tree, path);
      members.try_emplace(path, reason);
      for (const TreePath& link : real.links)
        members.try_emplace(link, Closure::Reason{path, "is on the way from that link"});
      if (real.is_file()) members.try_emplace(real.path, Closure::Reason{path, "is what that link leads to"});
    }
    // The pattern llvm/bin/* goes through the link llvm, so that link is kept too.
    const std::string& pattern = rule.glob.str();
    const std::string_view plain = std::string_view(pattern).substr(0, pattern.find_first_of("*?[\\"));
    const std::string_view folder = plain.substr(0, plain.rfind('/') + 1);
    for (const TreePath& link : resolve(whole_.tree, {}, folder).links) members.try_emplace(link, reason);
  }

  void leave_out() {
    Tree& tree = selection_.tree;
    std::vector<TreePath> unwanted;
    for (const GlobRule& rule : spec_.exclude) {
      const auto paths = rule.glob.find(whole_.tree);
      if (paths.empty()) report_idle(rule, "exclude", Weight::warning);
      append(unwanted, paths);
    }
    if (spec_.has_own_targets) {
      for (const auto& [path, entry] : tree) {
        if (!entry.is_directory() && serves_only_other_targets(path, spec_.targets)) unwanted.push_back(path);
      }
    }
    for (const TreePath& path : unwanted) tree.erase(path);
    std::vector<TreePath> orphans = tree.links();
    std::erase_if(orphans,
                  [&](const TreePath& link) { return resolve(tree, link) || !resolve(whole_.tree, link); });
    for (const TreePath& link : orphans) tree.erase(link);
    // The folders that this has emptied.
    for (const TreePath& path : unwanted) {
      for (TreePath folder = path.parent(); !folder.is_root() && tree.below(folder).empty();
           folder = folder.parent())
        tree.erase(folder);
    }
    if (tree.empty() && spec_.add.empty() && selection_.findings.empty() && !whole_.tree.empty()) {
      selection_.findings.push_back({.check = Check::required,
                                     .message = fmt::format("the output {} would hold nothing", spec_.name),
                                     .hint = "check its closure, include and exclude",
                                     .where = spec_.where});
    }
  }

  // This is for the optional needs. The audit reports an essential one that is missing, as an error.
  void report_runtime_needs_left_out() {
    if (spec_.keeps_everything()) return;
    for (const auto& [path, entry] : selection_.tree.notable()) {
      if (!elf_of(entry)) continue;
      for (const RuntimeNeed& need : whole_.runtime_needs(*whole_.loader.module_at(path))) {
        if (!need.rule.without.empty() && is_left_out(need))
          selection_.findings.push_back(left_out_note(path, need));
      }
    }
  }

  bool is_left_out(const RuntimeNeed& need) const {
    std::vector<TreePath> wanted = need.in_tree();
    std::erase_if(wanted, [&](const TreePath& path) {
      return whole_.tree.at(path).is_directory() || serves_only_other_targets(path, spec_.targets);
    });
    return !wanted.empty() && need.rule.serves_any_of(spec_.targets) &&
           !any_of(wanted, [&](const TreePath& path) { return selection_.tree.find(path) != nullptr; });
  }

  Analysis& whole_;
  const OutputSpec& spec_;
  const Tree& users_;
  Selection selection_;
};

}  // namespace

Selection select_output(Analysis& whole, const OutputSpec& spec, const Tree& users) {
  return Selector(whole, spec, users).run();
}

}  // namespace rocroot
