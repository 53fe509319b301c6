// Finds what each of the user's binaries and sources uses of the old release, and holds changes against that.
#include "analysis/diff/used_by.h"

#include "base/containers.h"
#include "model/api/public_interface.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

bool imports(const ElfFacts& elf, const std::string& symbol, const std::optional<std::string>& version) {
  return any_of(elf.imports, [&](const ImportGroup& group) {
    if (version && !group.version.empty() && group.version != *version) return false;
    return std::binary_search(group.names.begin(), group.names.end(), symbol);
  });
}

bool includes_or_enters(const UserSource& file, const std::string& header_or_folder) {
  return any_of(file.includes, [&](const std::string& included) {
    return included == header_or_folder || included.starts_with(header_or_folder + "/");
  });
}

bool is_left_to_compiler(const Difference& change) {
  using enum DifferenceKind;
  const std::array in_headers{header_removed, header_broken, api_removed, api_changed, include_removed};
  return contains(in_headers, change.kind) && effect_of(change) == Effect::source;
}

}  // namespace

UsedBy::UsedBy(Comparison& comparison) : comparison_(comparison) {
  for (const auto& [path, entry] : comparison.old.tree.notable()) {
    if (entry.is_users() && elf_of(entry)) binaries_.push_back(study_binary(path));
  }
  for (const UserSource& file : comparison.scope.users.sources) sources_.push_back(study_source(file));
  find_included_headers();
}

std::set<TreePath> UsedBy::loaded_with(const std::vector<TreePath>& roots) {
  std::set<TreePath> paths;
  if (roots.empty()) return paths;
  for (const auto& [path, reason] : closure_of(comparison_.old.analysis, roots, {}).members)
    paths.insert(path);
  return paths;
}

UsedBy::Binary UsedBy::study_binary(const TreePath& path) {
  Binary binary{.name = std::string(path.name()), .elf = &comparison_.old.elf_at(path)};
  const Process process = comparison_.old.load(path);
  const auto bindings = process.bindings_of(process.loaded[0]);
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (bindings[i] == Binding(NotLoaded::not_found))
      binary.missing_libraries.push_back(process.loaded[0].module->dependencies[i].name);
    const Module* library = process.module_of(bindings[i]);
    if (library && !library->entry->is_users()) binary.libraries.linked.insert(library->path);
  }
  binary.libraries.loaded = loaded_with({path});
  for (const Process::Loaded& each : process.loaded) binary.lookup_order.push_back(each.module);
  return binary;
}

UsedBy::Source UsedBy::study_source(const UserSource& file) {
  Source source{&file, comparison_.symbols_used_by(file)};
  for (const auto& [symbol, line] : source.symbols)
    source.libraries.linked.insert(*comparison_.exporter_of(symbol)->old);
  std::vector<TreePath> roots(source.libraries.linked.begin(), source.libraries.linked.end());
  for (const auto& [text, line] : file.strings) {
    if (const LibraryPair* opened = comparison_.library_named(text)) roots.push_back(*opened->old);
  }
  source.libraries.loaded = loaded_with(roots);
  // Such a binary links to none of them, so only the name that it opens matters, and not their SONAMEs.
  if (file.kind == UserSource::Kind::binary) source.libraries.linked.clear();
  return source;
}

void UsedBy::find_included_headers() {
  if (!comparison_.old.api) return;
  std::set<std::string> direct;
  std::set<std::string> own_files;
  for (const Source& source : sources_) own_files.insert(fs::path(source.file->path).filename());
  // A header of the user's that was not given may include any of the release's.
  const auto is_unknown = [&](const std::string& header) {
    return !own_files.contains(fs::path(header).filename()) &&
           !comparison_.old.api->headers().contains(header);
  };
  for (const Source& source : sources_) {
    direct.insert(source.file->includes.begin(), source.file->includes.end());
    may_include_any_ = may_include_any_ || any_of(source.file->quoted_includes, is_unknown);
  }
  for (const std::string& header : direct) {
    may_include_any_ = may_include_any_ || is_unread_header(header);
    for (const ApiPair& reading : comparison_.readings)
      old_headers_.merge(included_from(reading.old.headers(), header));
    new_headers_.merge(included_from(comparison_.fresh.api->headers(), header));
  }
}

Difference UsedBy::weigh(Candidate candidate) const {
  Difference& change = candidate.change;
  if (!candidate.use) {
    set_breaking(change, false);
    return std::move(change);
  }
  const Use& use = *candidate.use;
  for (const Binary& binary : binaries_) {
    if (reaches(use, binary)) change.needed_by.push_back(binary.name);
  }
  for (const Source& source : sources_) {
    const std::optional<int> line = line_reached(change, use, source);
    const UserSource& file = *source.file;
    if (!line || contains(change.needed_by, file.path)) continue;
    change.needed_by.push_back(file.path);
    if (file.kind != UserSource::Kind::binary)
      change.used_at.push_back(*line > 0 ? fmt::format("{}:{}", file.path, *line) : file.path);
  }
  set_breaking(change, !use.is_only_listed && (!change.needed_by.empty() || reaches_anyone(use)));
  return std::move(change);
}

// Whether it counts for users of whom nothing is known but, perhaps, a recipe.
bool UsedBy::reaches_anyone(const Use& use) const {
  const DiffScope& scope = comparison_.scope;
  if (scope.only_users || use.is_private) return false;
  if (!scope.recipe) return true;
  return any_is_in(use.paths, scope.recipe->shipped) || any_is_in(use.paths, scope.recipe->required);
}

bool UsedBy::reaches(const Use& use, const LibraryUse& libraries) {
  return (use.linked && libraries.linked.contains(*use.linked)) || any_is_in(use.loaded, libraries.loaded);
}

bool UsedBy::reaches(const Use& use, const Binary& binary) const {
  if (reaches(use, binary.libraries)) return true;
  const SymbolUse& symbols = use.symbols;
  if (symbols.library && !binary.libraries.loaded.contains(*symbols.library)) return false;
  return any_of(symbols.any_of, [&](const std::string& symbol) {
    return imports(*binary.elf, symbol, symbols.version) && gets_from_old_release(binary, symbol) &&
           !binds_elsewhere(binary, symbol, symbols);
  });
}

// Where several libraries export a name with no version, ld.so takes the first that it loaded.
bool UsedBy::binds_elsewhere(const Binary& binary, const std::string& symbol, const SymbolUse& use) {
  if (!use.library || !use.version.value_or("").empty()) return false;
  for (const Module* module : binary.lookup_order) {
    if (module->elf && exports_symbol(*module->elf, symbol)) return module->path != *use.library;
  }
  return false;
}

// A binary that was built for the new release imports the same names, from libraries that the old one lacks.
bool UsedBy::gets_from_old_release(const Binary& binary, const std::string& symbol) const {
  return any_of(binary.libraries.loaded, [&](const TreePath& path) {
    const Entry* entry = comparison_.old.tree.find(path);
    return entry && elf_of(*entry) && !entry->is_users() && exports_symbol(*elf_of(*entry), symbol);
  });
}

std::optional<int> UsedBy::line_reached(const Difference& change, const Use& use,
                                        const Source& source) const {
  const UserSource& file = *source.file;
  if (comparison_.scope.compiles_sources && file.is_c_or_cxx() && is_left_to_compiler(change))
    return std::nullopt;
  if (const Where* place = first_where(use.places, [&](const Where& each) { return each.file == file.path; }))
    return place->line;
  if (const int* line = lookup(file.cmake_words, lower(use.cmake_word))) return *line;

  // Bindings and calls through dlsym hold their own copy of the types, which no rebuild brings up to date.
  const UserSource::Words& copied = file.is_c_or_cxx() ? file.strings : source.symbols;
  const SymbolUse& symbols = use.symbols;
  if (!symbols.library || source.libraries.loaded.contains(*symbols.library)) {
    for (const std::string& symbol : symbols.any_of) {
      if (source.symbols.contains(symbol) && copied.contains(symbol)) return copied.at(symbol);
    }
  }
  if (file.kind == UserSource::Kind::bindings && use.names.is_copied_by_bindings && !use.names.is_field) {
    for (const std::string& name : use.names.any_of) {
      if (file.names.contains(name) && is_distinctive_name(name)) return file.names.at(name);
    }
  }

  if (effect_of(change) == Effect::rebuild) return std::nullopt;
  // The link check compiles the files that name a lost symbol.
  if (comparison_.scope.compiles_sources && change.kind == DifferenceKind::symbol_removed)
    return std::nullopt;
  if (!use.include.empty() && includes_or_enters(file, use.include))
    return file.kind == UserSource::Kind::c || !use.only_c_sources ? std::optional(0) : std::nullopt;
  const bool links_to_it = use.linked_by_sources && source.libraries.linked.contains(*use.linked_by_sources);
  if (links_to_it || reaches(use, source.libraries)) return 0;
  return file.is_c_or_cxx() ? line_of_names(use.names, file) : std::nullopt;
}

std::optional<int> UsedBy::line_of_names(const NameUse& use, const UserSource& file) const {
  // Only a member can follow a dot: `properties.warpSize` is not the constant.
  const bool is_member = use.is_field || !use.context.empty();
  const std::string* name = first_where(use.any_of, [&](const std::string& each) {
    return file.names.contains(each) && (is_member || file.own.plain_names.contains(each));
  });
  if (!name || any_is_in(use.still_declared_in, new_headers_)) return std::nullopt;
  if (!use.declared_in.empty() && !may_include_any_ && !old_headers_.contains(use.declared_in))
    return std::nullopt;
  return is_the_releases(use, file) ? std::optional(file.names.at(*name)) : std::nullopt;
}

bool UsedBy::is_the_releases(const NameUse& use, const UserSource& file) const {
  const SourceNames& names = comparison_.source_names;
  if (!use.outermost_scope.empty() && !names.sees_any(file, names.with_aliases({use.outermost_scope})))
    return false;
  if (use.is_field) return names.uses_field(file, use.any_of[0], names.with_aliases(use.context));
  if (!use.context.empty()) return names.sees_any(file, names.with_aliases(use.context));
  // Libraries export stray symbols with everyday names, which no header declares.
  return !use.declared_in.empty() || !names.is_own_variable(file, use.any_of[0]);
}

bool UsedBy::uses_release(const Source& source) const {
  const ComparedRelease& old = comparison_.old;
  const auto is_release_header = [&](const std::string& header) {
    return old.include_folder && resolve(old.tree, *old.include_folder, header).is_file();
  };
  const auto is_release_package = [&](const auto& package) {
    return source.file->cmake_words.contains(lower(TreePath(package.first).name()));
  };
  return !source.libraries.loaded.empty() || any_of(source.file->includes, is_release_header) ||
         any_of(old.packages, is_release_package);
}

CheckResults UsedBy::check_fit() const {
  CheckResults results;
  if (!comparison_.scope.only_users) {
    if (!binaries_.empty()) results.coverage.push_back({Check::used_by, binaries_.size()});
    return results;
  }
  for (const Binary& binary : binaries_) {
    for (const std::string& needed : binary.missing_libraries) {
      const LibraryPair* namesake = first_where(
          comparison_.pairs, [&](const LibraryPair& pair) { return pair.name == library_identity(needed); });
      // A library that neither release has in any version comes from the user's own system.
      if (!namesake || is_private_library(namesake->old ? *namesake->old : *namesake->fresh)) continue;
      results.findings.push_back(
          {.check = Check::used_by,
           .path = binary.name,
           .message = fmt::format("{} needs {}, which the old release does not have", binary.name, needed),
           .hint = "it was built for another release, so its use of that library was not checked",
           .subject = needed});
    }
  }
  const size_t examined =
      count_where(binaries_, [](const Binary& each) { return !each.libraries.linked.empty(); }) +
      count_where(sources_, [&](const Source& each) { return uses_release(each); });
  results.coverage.push_back({.check = Check::used_by,
                              .examined = examined,
                              .if_none = "nothing that --used-by names uses the old release",
                              .was_asked_for = true});
  return results;
}

}  // namespace rocroot
