// Finds references that ld.so binds to another file than the one they were meant for.
//
// ld.so binds each reference to the first file in the process that defines the symbol. A reference is meant
// for the file that holds it, if that defines the symbol too, and otherwise for a library that the file names
// in NEEDED. So with
//
//     app -> libquery.so    defines llvm::runPass
//         -> libamd_comgr.so -> libLLVM.so    defines llvm::runPass, and calls it through its PLT
//
// libLLVM's own call runs libquery's code. These are harmless, and are not reported: a symbol that no file
// looks up, a weak one (all copies of an inline function are alike), one whose versions differ, one of the
// C and C++ runtimes (replacing malloc is done on purpose), and a clash between two files of the user's.
#include "analysis/diff/symbol_clash.h"

#include "base/containers.h"
#include "base/demangle.h"
#include "model/api/public_interface.h"
#include "model/facts/host.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

struct Clash {
  TreePath winner;  // its definitions are used
  TreePath loser;   // its definitions were meant
  std::set<std::string> symbols;
  bool strikes_user = false;  // it happens in the process of one of the user's binaries
};

// By the names of the two files, which stay the same from release to release.
using Clashes = std::map<std::pair<std::string, std::string>, Clash>;

std::string lasting_name(const TreePath& path) {
  const std::string_view name = without_build_suffix(path.name());
  return is_library_name(name) ? library_identity(name) : std::string(name);
}

// The group by which a file satisfies a reference to `symbol` at `version`, or null.
const ExportGroup* definition_in(const Module& module, const std::string& symbol,
                                 const std::string& version) {
  if (!module.elf) return nullptr;
  return first_where(module.elf->exports, [&](const ExportGroup& group) {
    const bool fits =
        group.version == version || (!group.hidden && (group.version.empty() || version.empty()));
    return fits && std::binary_search(group.names.begin(), group.names.end(), symbol);
  });
}

bool is_replaced_on_purpose(const std::string& symbol) {
  return is_tool_made(symbol) || is_cxx_library_symbol(symbol) ||
         host_may_define({"libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"}, symbol);
}

class ClashFinder {
 public:
  // Without `knows_lookups`, each file is taken to look up all of its own symbols.
  explicit ClashFinder(bool knows_lookups) : knows_lookups_(knows_lookups) {}

  void examine(const Process& process, bool is_users) {
    for (size_t index = 0; index < process.loaded.size(); ++index) {
      if (!process.loaded[index].module->elf) continue;
      examine_own_references(process, index, is_users);
      examine_imports(process, index, is_users);
    }
  }

  Clashes take() { return std::move(clashes_); }

 private:
  // Whether this pair of files is met for the first time. Large libraries meet in many processes.
  bool is_first_meeting(const Module& earlier, const Module& later, bool is_users) {
    return met_.emplace(earlier.entry, later.entry, is_users).second;
  }

  void examine_own_references(const Process& process, size_t index, bool is_users) {
    const Module& module = *process.loaded[index].module;
    for (const Process::Loaded& earlier : std::span(process.loaded).first(index)) {
      if (!is_first_meeting(*earlier.module, module, is_users)) continue;
      for (const ExportGroup& group : module.elf->exports) {
        if (group.weak || (knows_lookups_ && !group.interposable)) continue;
        for (const std::string& symbol : group.names)
          note_if_defined(*earlier.module, module, symbol, group.version, is_users);
      }
    }
  }

  void examine_imports(const Process& process, size_t index, bool is_users) {
    const Process::Loaded& importer = process.loaded[index];
    const auto needed = process.bindings_of(importer);
    for (size_t earlier = 0; earlier < process.loaded.size(); ++earlier) {
      // The linker saw the file's own NEEDED entries, and chose among them as ld.so does.
      if (earlier == index || contains(needed, Binding(earlier))) continue;
      const Module& winner = *process.loaded[earlier].module;
      for (const Binding& binding : needed) {
        const size_t* meant = std::get_if<size_t>(&binding);
        if (!meant || *meant < earlier) continue;
        const Module& loser = *process.loaded[*meant].module;
        if (!imports_met_.emplace(importer.module->entry, winner.entry, loser.entry, is_users).second)
          continue;
        note_imports(*importer.module->elf, winner, loser, is_users);
      }
    }
  }

  void note_imports(const ElfFacts& importer, const Module& winner, const Module& loser, bool is_users) {
    for (const ImportGroup& group : importer.imports) {
      for (const std::string& symbol : group.names) {
        const ExportGroup* meant = definition_in(loser, symbol, group.version);
        if (meant && !meant->weak) note_if_defined(winner, loser, symbol, group.version, is_users);
      }
    }
  }

  void note_if_defined(const Module& winner, const Module& loser, const std::string& symbol,
                       const std::string& version, bool is_users) {
    const ExportGroup* definition = definition_in(winner, symbol, version);
    if (!definition || definition->weak || is_replaced_on_purpose(symbol)) return;
    if (winner.entry->is_users() && loser.entry->is_users()) return;
    const std::pair names(lasting_name(winner.path), lasting_name(loser.path));
    Clash& clash = clashes_.try_emplace(names, Clash{winner.path, loser.path}).first->second;
    clash.symbols.insert(symbol);
    clash.strikes_user = clash.strikes_user || is_users;
  }

  const bool knows_lookups_;
  Clashes clashes_;
  std::set<std::tuple<const Entry*, const Entry*, bool>> met_;
  std::set<std::tuple<const Entry*, const Entry*, const Entry*, bool>> imports_met_;
};

std::vector<TreePath> process_roots(const ComparedRelease& release, bool only_users) {
  std::vector<TreePath> roots;
  for (const auto& [path, entry] : release.tree.notable()) {
    if (!elf_of(entry)) continue;
    if (entry.is_users() || (!only_users && !is_private_library(path))) roots.push_back(path);
  }
  return roots;
}

Clashes find_clashes(ComparedRelease& release, const std::vector<TreePath>& roots) {
  ClashFinder finder(release.knows_symbol_bindings());
  for (const TreePath& root : roots) finder.examine(release.load(root), release.tree.at(root).is_users());
  return finder.take();
}

Finding clash_finding(const Clash& clash, bool is_new) {
  Strings names;
  for (const std::string& symbol : clash.symbols) names.push_back(demangled(symbol));
  return {.check = Check::symbol_clash,
          .is_used = clash.strikes_user && is_new,
          .path = clash.loser.str(),
          .message = fmt::format("{} also defines {}, and takes over the calls that are meant for {}{}",
                                 clash.winner.name(), join_some(names, 3), clash.loser.name(),
                                 is_new ? "" : ", as in the old release"),
          .hint = "hide one copy of these symbols, with a version script or -Wl,--exclude-libs",
          .subject = lasting_name(clash.winner)};
}

}  // namespace

CheckResults check_symbol_clashes(Comparison& comparison) {
  if (!comparison.fresh.knows_symbol_bindings()) {
    return {
        .coverage = {{.check = Check::symbol_clash,
                      .left_out = fmt::format("the new manifest holds no '{}' facts", weak_symbol_facts)}}};
  }
  const bool only_users = comparison.scope.only_users;
  const std::vector<TreePath> roots = process_roots(comparison.fresh, only_users);
  CheckResults results{.coverage = {{Check::symbol_clash, roots.size(), "there is no binary to load"}}};
  const Clashes clashes = find_clashes(comparison.fresh, roots);
  if (clashes.empty()) return results;

  const Clashes old_clashes = find_clashes(comparison.old, process_roots(comparison.old, only_users));
  for (const auto& [names, clash] : clashes) {
    const bool is_new = !old_clashes.contains(names);
    if (is_new || clash.strikes_user) results.findings.push_back(clash_finding(clash, is_new));
  }
  return results;
}

}  // namespace rocroot
