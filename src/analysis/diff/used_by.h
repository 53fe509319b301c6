// Those whom a comparison is made for: anyone, a recipe, or the user's own binaries and sources.
#pragma once

#include "analysis/diff/comparison.h"

namespace rocroot {

class UsedBy {
 public:
  explicit UsedBy(Comparison& comparison);

  // The change, with `breaking`, `effect`, `needed_by` and `used_at` set.
  Difference weigh(Candidate candidate) const;
  // The used-by check: whether the user's code was made for the old release at all.
  CheckResults check_fit() const;

 private:
  // What one binary or source uses of the old release.
  struct LibraryUse {
    std::set<TreePath> linked;
    std::set<TreePath> loaded;
  };
  struct Binary {
    std::string name;
    const ElfFacts* elf;
    LibraryUse libraries;
    Strings missing_libraries;
    std::vector<const Module*> lookup_order;  // in which ld.so looks for its symbols
  };
  struct Source {
    const UserSource* file;
    UserSource::Words symbols;
    LibraryUse libraries;
  };

  Binary study_binary(const TreePath& path);
  Source study_source(const UserSource& file);
  std::set<TreePath> loaded_with(const std::vector<TreePath>& roots);
  void find_included_headers();

  bool reaches_anyone(const Use& use) const;
  static bool reaches(const Use& use, const LibraryUse& libraries);
  bool reaches(const Use& use, const Binary& binary) const;
  static bool binds_elsewhere(const Binary& binary, const std::string& symbol, const SymbolUse& use);
  bool gets_from_old_release(const Binary& binary, const std::string& symbol) const;
  // Empty if the source is not reached, and 0 if it is reached as a whole.
  std::optional<int> line_reached(const Difference& change, const Use& use, const Source& source) const;
  std::optional<int> line_of_names(const NameUse& use, const UserSource& file) const;
  bool is_the_releases(const NameUse& use, const UserSource& file) const;
  bool uses_release(const Source& source) const;

  Comparison& comparison_;
  std::vector<Binary> binaries_;
  std::vector<Source> sources_;
  // The release's headers that the sources include, at any depth. They are taken together, since one source
  // often includes a header for the others.
  std::set<std::string> old_headers_;
  std::set<std::string> new_headers_;
  bool may_include_any_ = false;
};

}  // namespace rocroot
