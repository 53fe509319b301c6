// What the checks, closures and diff need to know about a manifest, each worked out once.
#pragma once

#include <set>

#include "analysis/loader.h"
#include "model/facts/runtime_needs.h"
#include "model/manifest.h"
#include "model/recipe/requirements.h"

namespace rocroot {

// Something that a library opens while it runs, and where the tree has it.
struct RuntimeNeed {
  RuntimeRule rule;
  std::vector<TreePath> found;      // where the library would find it
  std::vector<TreePath> elsewhere;  // in the tree, but out of its reach
  bool is_linked = false;           // this build of the library has it as a NEEDED entry

  bool is_essential() const { return rule.strength == RuntimeRule::Strength::essential; }
  const std::vector<TreePath>& in_tree() const { return found.empty() ? elsewhere : found; }
};

// A fault in loading. It is `used` if it strikes when something required is loaded.
struct LoadFault {
  TreePath path;
  Strings lacking;  // one library, or symbols
  bool used = false;
};

// What loading every program and library of a tree shows.
struct LoadSurvey {
  std::vector<LoadFault> libraries;
  std::vector<LoadFault> symbols;
  // By file, the newest version of each family that it asks of the host: GLIBC to 2.34.
  std::map<TreePath, std::map<std::string, std::string>> floors;
  // Each library that the host must supply, with the files that ask for it.
  std::map<std::string, std::set<TreePath>> host_libraries;

  std::map<std::string, std::string> highest_floors(
      const std::function<bool(const TreePath&)>& counts = {}) const;
};

// Some entries and all that they need. Each member has the one that pulled it in, and why. A root's parent
// is the tree's root.
struct Closure {
  struct Reason {
    TreePath parent;
    std::string why;
  };
  std::map<TreePath, Reason> members;
  std::vector<TreePath> entry_points;  // what must load when it is run or opened, rather than NEEDED
};

class Analysis {
 public:
  explicit Analysis(const Manifest& analysed);

  const Manifest& manifest;
  const Tree& tree;
  Loader loader;

  // How many programs and shared libraries the tree has.
  size_t binary_count() const;

  // The usable libraries under a name, a wildcard or a path; those in lib, then the shallowest, first.
  // `any_version` lets libfoo.so stand for libfoo.so.1 where there is no such link.
  std::vector<TreePath> find_library(const std::string& name, bool any_version = false) const;
  std::vector<TreePath> find_file(const std::string& pattern) const;
  // The entries that meet a rule; none if it is not met.
  std::vector<TreePath> entries_for(const NameRule& rule, bool is_library) const;
  std::vector<RuntimeNeed> runtime_needs(const Module& module) const;

  // Whether the user built it, rather than took it from ROCm.
  bool is_own_binary(const TreePath& path) const;
  bool is_part_of_product(const TreePath& path) const;

  // Of all that the manifest requires, the user's binaries, and all the binaries of a product.
  const Closure& required();
  bool is_used(const TreePath& path) { return required().members.contains(path); }
  const LoadSurvey& survey();

 private:
  std::vector<TreePath> libraries_named(const std::string& pattern) const;
  RuntimeNeed locate(const Module& module, const RuntimeRule& rule) const;

  std::multimap<std::string, TreePath, std::less<>> libraries_;  // by file name
  std::optional<Closure> required_;
  std::optional<LoadSurvey> survey_;
};

// Follows NEEDED, run-time needs, links, CMake references, and device code and data for `targets`.
Closure closure_of(Analysis& analysis, const std::vector<TreePath>& roots, const Targets& targets);
// Loads every program and library by itself, and then again from whatever is required.
LoadSurvey survey_loading(Analysis& analysis);
// Adds each library that the host must supply for this tree to a sorted list.
void add_host_libraries(Strings& names, Analysis& analysis);
// Where a CMake or .pc file's reference leads, as a path from the file's folder. Empty if unknown.
std::string reference_path(const Tree& tree, const TreePath& file, const std::string& reference);

}  // namespace rocroot
