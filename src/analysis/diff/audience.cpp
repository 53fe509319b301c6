// Finds what each of the user's binaries and sources uses of the old release, and holds changes against that.
#include "analysis/diff/audience.h"

#include "base/containers.h"
#include "model/api/public_interface.h"
#include "model/facts/host.h"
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

}  // namespace

Audience::Audience(Comparison& comparison) : comparison_(comparison), names_(comparison.scope.users.sources) {
  for (const auto& [path, entry] : comparison.old.tree.notable()) {
    if (entry.is_users() && elf_of(entry)) binaries_.push_back(study_binary(path));
  }
  for (const UserSource& file : comparison.scope.users.sources) sources_.push_back(study_source(file));
  find_included_headers();
}

std::set<TreePath> Audience::loaded_with(const std::vector<TreePath>& roots) {
  std::set<TreePath> paths;
  if (roots.empty()) return paths;
  for (const auto& [path, reason] : closure_of(comparison_.old.analysis, roots, {}).members)
    paths.insert(path);
  return paths;
}

Audience::Binary Audience::study_binary(const TreePath& path) {
  Binary binary{.name = std::string(path.name()), .elf = &comparison_.old.elf_at(path)};
  const Process process = comparison_.old.load(path);
  const auto bindings = process.bindings_of(process.loaded[0]);
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (bindings[i] == Process::not_found)
      binary.missing_libraries.push_back(process.loaded[0].module->dependencies[i].name);
    if (bindings[i] >= process.loaded.size()) continue;
    const TreePath& library = process.loaded[bindings[i]].module->path;
    if (!comparison_.old.tree.at(library).is_users()) binary.libraries.linked.insert(library);
  }
  binary.libraries.loaded = loaded_with({path});
  for (const Process::Loaded& each : process.loaded) binary.lookup_order.push_back(each.module);
  return binary;
}

Audience::Source Audience::study_source(const UserSource& file) {
  Source source{&file};
  for (const std::string& name : file.names) {
    const LibraryPair* exporter = comparison_.exporter_of(name);
    if (exporter && !host_may_define({}, name) && !names_.is_own_variable(file, name))
      source.libraries.linked.insert(*exporter->old);
  }
  source.libraries.loaded = loaded_with({source.libraries.linked.begin(), source.libraries.linked.end()});
  return source;
}

void Audience::find_included_headers() {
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
    old_headers_.merge(included_from(comparison_.old.api->headers(), header));
    new_headers_.merge(included_from(comparison_.fresh.api->headers(), header));
  }
}

Difference Audience::weigh(Candidate candidate) const {
  Difference& change = candidate.change;
  if (!candidate.exposure) {
    set_breaking(change, false);
    return std::move(change);
  }
  const Exposure& exposure = *candidate.exposure;
  for (const Binary& binary : binaries_) {
    if (reaches(exposure, binary)) change.needed_by.push_back(binary.name);
  }
  // Sources are compiled again in any case.
  const bool spares_sources = change.effect.value_or(traits_of(change.kind).effect) == Effect::rebuild;
  for (const Source& source : sources_) {
    if (!spares_sources && reaches(exposure, source)) change.needed_by.push_back(source.file->path);
  }
  set_breaking(change, !change.needed_by.empty() || reaches_anyone(exposure));
  return std::move(change);
}

// Whether it counts for users of whom nothing is known but, perhaps, a recipe.
bool Audience::reaches_anyone(const Exposure& exposure) const {
  const DiffScope& scope = comparison_.scope;
  if (scope.only_users || exposure.is_private) return false;
  if (!scope.recipe) return true;
  return any_is_in(exposure.paths, scope.recipe->shipped) ||
         any_is_in(exposure.paths, scope.recipe->required);
}

bool Audience::reaches(const Exposure& exposure, const LibraryUse& use) {
  return (exposure.linked && use.linked.contains(*exposure.linked)) || any_is_in(exposure.loaded, use.loaded);
}

bool Audience::reaches(const Exposure& exposure, const Binary& binary) const {
  if (reaches(exposure, binary.libraries)) return true;
  const SymbolUse& use = exposure.symbols;
  if (use.library && !binary.libraries.loaded.contains(*use.library)) return false;
  return any_of(use.any_of, [&](const std::string& symbol) {
    return imports(*binary.elf, symbol, use.version) && gets_from_old_release(binary, symbol) &&
           !binds_elsewhere(binary, symbol, use);
  });
}

// Where several libraries export a name with no version, ld.so takes the first that it loaded.
bool Audience::binds_elsewhere(const Binary& binary, const std::string& symbol, const SymbolUse& use) {
  if (!use.library || !use.version.value_or("").empty()) return false;
  for (const Module* module : binary.lookup_order) {
    if (module->elf && exports_symbol(*module->elf, symbol)) return module->path != *use.library;
  }
  return false;
}

// A binary that was built for the new release imports the same names, from libraries that the old one lacks.
bool Audience::gets_from_old_release(const Binary& binary, const std::string& symbol) const {
  return any_of(binary.libraries.loaded, [&](const TreePath& path) {
    const Entry* entry = comparison_.old.tree.find(path);
    return entry && elf_of(*entry) && !entry->is_users() && exports_symbol(*elf_of(*entry), symbol);
  });
}

bool Audience::reaches(const Exposure& exposure, const Source& source) const {
  const UserSource& file = *source.file;
  if (!exposure.include.empty() && includes_or_enters(file, exposure.include))
    return file.is_c || !exposure.only_c_sources;
  if (exposure.linked_by_sources && source.libraries.linked.contains(*exposure.linked_by_sources))
    return true;
  if (file.versioned_packages.contains(lower(exposure.versioned_package))) return true;
  if (file.cmake_words.contains(lower(exposure.cmake_word))) return true;
  return reaches(exposure, source.libraries) || uses_names(exposure.names, file);
}

bool Audience::uses_names(const NameUse& use, const UserSource& file) const {
  if (!any_is_in(use.any_of, file.names)) return false;
  if (!use.declared_in.empty() && !may_include_any_ && !old_headers_.contains(use.declared_in)) return false;
  if (any_is_in(use.still_declared_in, new_headers_)) return false;
  if (use.is_field) return names_.uses_field(file, use.any_of[0], names_.with_aliases(use.context));
  if (!use.context.empty()) return names_.sees_any(file, names_.with_aliases(use.context));
  // Libraries export stray symbols with everyday names, which no header declares.
  return !use.declared_in.empty() || !names_.is_own_variable(file, use.any_of[0]);
}

bool Audience::uses_release(const Source& source) const {
  const ComparedRelease& old = comparison_.old;
  const auto is_release_header = [&](const std::string& header) {
    return old.include_folder && resolve(old.tree, *old.include_folder, header).is_file();
  };
  const auto is_release_package = [&](const auto& package) {
    return source.file->cmake_words.contains(lower(TreePath(package.first).name()));
  };
  return !source.libraries.linked.empty() || any_of(source.file->includes, is_release_header) ||
         any_of(old.packages, is_release_package);
}

CheckResults Audience::check_fit() const {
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
