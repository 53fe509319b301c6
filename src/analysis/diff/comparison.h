// Two releases side by side, with what several kinds of difference need to know about them.
#pragma once

#include <deque>

#include "analysis/analysis.h"
#include "analysis/diff/api/api_index.h"
#include "analysis/diff/diff.h"
#include "analysis/diff/library_pairs.h"
#include "analysis/diff/source_names.h"
#include "analysis/diff/use.h"

namespace rocroot {

struct ComparedRelease {
  ComparedRelease(const Manifest& manifest, const ReleaseInterface& interface);

  Analysis analysis;  // of the tree with the user's binaries in it
  const Tree& tree;
  const CmakePackages& packages;
  const std::optional<TreePath> include_folder;
  const std::optional<ApiIndex> api;  // both sides have one, or neither

  const ElfFacts& elf_at(const TreePath& path) const { return *elf_of(tree.at(path)); }
  Process load(const TreePath& binary) { return analysis.loader.load(*analysis.loader.module_at(binary)); }
  // False for a manifest that was stored before rocroot read which symbols are weak and which are looked up.
  bool knows_symbol_bindings() const;
  // The programs and public libraries, and all that they load.
  std::set<TreePath> public_files();
};

// The headers of both releases, as one kind of compile sees them.
struct ApiPair {
  const ApiIndex& old;
  const ApiIndex& fresh;
  bool is_for_gpu = false;
};

class Comparison {
 public:
  Comparison(const Manifest& old_manifest, const Manifest& new_manifest, const Interfaces& interfaces,
             const DiffScope& diff_scope);

  const DiffScope& scope;
  ComparedRelease old;
  ComparedRelease fresh;
  const std::vector<LibraryPair> pairs;
  const Findings new_load_faults;
  SourceNames source_names;
  // The usual compile for the host comes first. Empty if the headers were not read.
  std::vector<ApiPair> readings;

  // Whether binaries that were built for the old library load the new one.
  bool keeps_soname(const LibraryPair& pair) const;
  // The public library of the old tree that exports a symbol, or null.
  const LibraryPair* exporter_of(const std::string& symbol) const;
  // The old release's symbols that a source calls, or looks up in a library that it opens, each with its
  // line.
  UserSource::Words symbols_used_by(const UserSource& source) const;
  // The old library whose file or link has the name that this string ends in, or null.
  const LibraryPair* library_named(std::string_view text) const;
  // The library that a header of the old release describes, or null: the one that exports most of the
  // functions in it, or else most of those in its folder, or else the one named like its folder.
  const LibraryPair* library_of_header(const std::string& header) const;
  // The library that goes with a folder of headers or a package, such as "rocblas", or null.
  const LibraryPair* library_of_component(const std::string& component) const;

 private:
  void find_libraries_of_headers();
  void index_exports() const;

  std::deque<ApiIndex> other_indexes_;
  std::map<std::string, const LibraryPair*> by_header_;
  std::map<std::string, const LibraryPair*> by_folder_;
  mutable std::unordered_map<std::string_view, const LibraryPair*> exporters_;  // made on first use
};

bool exports_symbol(const ElfFacts& elf, const std::string& symbol);
// Such as hipMalloc or RSMI_OK. A file in an unknown language may use a plainer word for anything.
bool is_distinctive_name(std::string_view name);
// "rocblas" for both "rocblas/internal/rocblas-types.h" and "rocblas.h".
std::string component_of_header(const std::string& header);

// The functions that model/differences.def names.
#define OTHER_DIFFERENCE(value, name, effect, listing)
#define TREE_DIFFERENCE(value, name, effect, listing, function) Candidates function(Comparison& comparison);
#include "model/differences.def"
#undef OTHER_DIFFERENCE
#undef TREE_DIFFERENCE

}  // namespace rocroot
