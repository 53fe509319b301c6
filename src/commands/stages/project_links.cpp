// Linking would take the whole build. So the libraries on the project's link lines are asked which symbols
// they lost, and only a file whose text has such a name is compiled, to see whether it really needs one.
#include "commands/stages/project_links.h"

#include "analysis/diff/library_pairs.h"
#include "base/containers.h"
#include "base/demangle.h"
#include "base/work_folder.h"
#include "commands/stages/probing.h"
#include "commands/stages/project_code.h"
#include "formats/compile_commands/database.h"
#include "model/api/api.h"
#include "model/api/public_interface.h"
#include "model/facts/host.h"
#include "probe/project/project.h"

namespace rocroot {
namespace {

using LibraryBySymbol = std::map<std::string, std::string, std::less<>>;

// The linker binds a new reference only to a symbol's default version.
void add_linkable_symbols(const Entry& library, const std::string& name, LibraryBySymbol& symbols) {
  for (const ExportGroup& group : elf_of(library)->exports) {
    if (group.hidden) continue;
    for (const std::string& symbol : group.names) symbols.try_emplace(symbol, name);
  }
}

// Where the link lines are not known, or name a library that is gone, the project may link to any.
LibraryBySymbol lost_symbols(const std::vector<LibraryPair>& pairs, const std::set<std::string>& linked,
                             const Tree& old, const Tree& fresh) {
  const auto is_linked = [&](const LibraryPair& pair) { return pair.old && linked.contains(pair.name); };
  const bool knows_links = any_of(pairs, is_linked);
  const bool links_stay =
      knows_links && all_of(pairs, [&](const LibraryPair& pair) { return pair.fresh || !is_linked(pair); });
  LibraryBySymbol before;
  LibraryBySymbol after;
  for (const LibraryPair& pair : pairs) {
    if (pair.old && (knows_links ? is_linked(pair) : !is_private_library(*pair.old)))
      add_linkable_symbols(old.at(*pair.old), pair.name, before);
    if (pair.fresh && (!links_stay || is_linked(pair)))
      add_linkable_symbols(fresh.at(*pair.fresh), pair.name, after);
  }
  std::erase_if(before, [&](const auto& each) {
    return after.contains(each.first) || is_cxx_library_symbol(each.first) || host_may_define({}, each.first);
  });
  return before;
}

// The lost symbols that each file refers to, but for those that some file defines or declares weak.
std::map<std::string, Strings> files_by_needed_symbol(const std::map<fs::path, std::string>& assembly,
                                                      const LibraryBySymbol& lost) {
  std::map<std::string, Strings> needed;
  Strings supplied;
  for (const auto& [file, text] : assembly) {
    for (const std::string_view line : split(text, '\n')) {
      // Comments and strings name no symbol.
      const Strings parts = words(line.substr(0, line.find_first_of("#\"")), " \t,()@$*+-:[]");
      for (const std::string& word : parts) {
        if (!lost.contains(word)) continue;
        add_once(needed[word], fs::proximate(file).native());
        if (line.starts_with(word) || parts[0] == ".weak" || parts[0] == ".comm") supplied.push_back(word);
      }
    }
  }
  for (const std::string& symbol : supplied) needed.erase(symbol);
  return needed;
}

Findings lost_libraries(const std::vector<LibraryPair>& pairs, const std::set<std::string>& linked,
                        const UserSources& sources) {
  Findings findings;
  for (const LibraryPair& pair : pairs) {
    if (pair.fresh || !linked.contains(pair.name)) continue;
    // One that came with a CMake target may be replaced by the same target.
    const std::string stem = lower(before(after(pair.name, "lib"), ".so"));
    for (const UserSource& source : sources) {
      for (const std::string& word : {stem, "-l" + stem, lower(pair.name)}) {
        if (!source.cmake_words.contains(word)) continue;
        findings.push_back(
            {.check = Check::project,
             .path = pair.name,
             .message = fmt::format("the project links to {}, which the new release lacks", pair.name),
             .hint = "stop linking to it, or ship it yourself",
             .subject = pair.name,
             .kind = "link-error",
             .where = {source.path, source.cmake_words.at(word)}});
      }
    }
  }
  return findings;
}

}  // namespace

Findings find_link_errors(const ProjectRule& rule, const UserSources& sources, const Tree& old,
                          const Tree& fresh, const RunOptions& options) {
  if (!status_of(database_file(rule.commands))) return {};
  const std::vector<LibraryPair> pairs = pair_libraries(old, fresh);
  const std::set<std::string> linked = libraries_linked_by(rule);
  Findings findings = lost_libraries(pairs, linked, sources);

  const LibraryBySymbol lost = lost_symbols(pairs, linked, old, fresh);
  std::set<std::string> lost_names;
  for (const auto& [symbol, library] : lost) {
    const std::string readable = demangled(symbol);
    lost_names.emplace(last_name_part(readable.substr(0, readable.find_first_of("(<["))));
  }
  std::set<fs::path> doubtful;
  bool is_in_header = false;
  for (const UserSource& source : sources) {
    const auto is_lost = [&](const auto& name) { return lost_names.contains(name.first); };
    if (!source.is_c_or_cxx() || !any_of(source.names, is_lost)) continue;
    doubtful.insert(fs::canonical(source.path));
    is_in_header = is_in_header || source.is_header;
  }
  if (doubtful.empty()) return findings;

  const WorkFolder work;
  Compiler compiler = compiler_in_copy(fresh, work.path() / "view", options);
  CompileSession session(compiler);
  const auto is_doubtful = [&](const fs::path& file) {
    return is_in_header || doubtful.contains(fs::weakly_canonical(file));
  };
  for (const auto& [symbol, files] :
       files_by_needed_symbol(host_assembly(session, rule, is_doubtful), lost)) {
    findings.push_back(
        {.check = Check::project,
         .path = lost.at(symbol),
         .message = fmt::format("{} is no longer in {}, and is needed by {}", demangled(symbol),
                                lost.at(symbol), join_some(files, 3)),
         .hint = "the project will not link; link to the library that has it now, or stop using it",
         .subject = symbol,
         .kind = "link-error"});
  }
  return findings;
}

}  // namespace rocroot
