// A model of glibc's ld.so over a tree. The rules are those of ld.so(8) and of glibc's dl-deps.c:
//  - libraries are loaded breadth first, but the filter and auxiliary libraries of a file go next in line;
//  - a name that is already loaded, as a SONAME or as asked for, is not looked for again;
//  - $ORIGIN in a name is expanded first, so two files may mean different libraries by one such name;
//  - a RUNPATH serves only its own file; an RPATH also serves what that file loads;
//  - a file with a RUNPATH ignores every RPATH;
//  - a library's $ORIGIN is the folder it was found in, and a program's that of its real file;
//  - last come the libraries of the machine. The user's own files also find a release there that is
//  installed.
#pragma once

#include <deque>
#include <span>
#include <variant>

#include "model/manifest.h"
#include "model/tree/resolve.h"

namespace rocroot {

struct SearchFolder {
  TreePath path;
  std::vector<TreePath> links;  // on the way to it
};

// A library that a file's dynamic table names.
struct Dependency {
  enum class Kind { needed, filter, auxiliary };

  std::string name;
  Kind kind = Kind::needed;
  bool host_has_it = false;  // set by the loader

  bool may_be_absent() const { return kind == Kind::auxiliary; }
};

// Its NEEDED entries, then its filters, then its auxiliary libraries.
std::vector<Dependency> dependencies_of(const ElfFacts& elf);

// A file as found under one name. Another name for it may be in another folder, and so search elsewhere.
struct Module {
  TreePath found_at;
  TreePath path;
  const Entry* entry = nullptr;
  // Null if the file is damaged or was left out: it is taken to load, and to define anything.
  const ElfFacts* elf = nullptr;
  std::vector<Dependency> dependencies;
  std::vector<SearchFolder> search_folders;

 private:
  friend class Loader;
  TreePath origin_;
  size_t file_id_ = 0;
  size_t soname_id_ = 0;
  std::vector<size_t> dependency_ids_;
  // For each dependency, what a search of its own folders gives. It is the same in every process.
  mutable std::optional<std::vector<std::optional<const Module*>>> own_finds_;
};

// What a dependency came to: an index of Process::loaded, or why it is not among those.
enum class NotLoaded { from_host, not_found, absent_auxiliary };
using Binding = std::variant<size_t, NotLoaded>;

// What ld.so has loaded once a program has started or a dlopen has returned.
struct Process {
  struct Loaded {
    const Module* module;
    size_t parent;  // the root's is itself
    size_t first_binding;
  };

  std::vector<Loaded> loaded;  // the root first
  Strings host;                // the names that are left to the host
  Strings missing;             // the names that are found nowhere
  std::vector<Binding> bindings;

  // One for each of the module's dependencies.
  std::span<const Binding> bindings_of(const Loaded& each) const {
    return std::span(bindings).subspan(each.first_binding, each.module->dependencies.size());
  }
  // What a name came to for this module, or else for any other.
  Binding binding_of(const Loaded& each, const std::string& name) const;
  // Null unless it is loaded.
  const Module* module_of(Binding binding) const {
    const size_t* index = std::get_if<size_t>(&binding);
    return index ? loaded[*index].module : nullptr;
  }
};

class Loader {
 public:
  // The manifest must outlive it.
  explicit Loader(const Manifest& manifest);

  // Null unless the path leads to a file that ld.so could open.
  const Module* module_at(const TreePath& path);
  // As exec or dlopen would, in a process that has nothing else.
  Process load(const Module& root);
  // The symbols and versions that a loaded module needs and the process lacks, as "name@version".
  static Strings unresolved(const Process& process, const Process::Loaded& each);

 private:
  // What a name or a file is bound to in the load with this number.
  struct Bound {
    size_t load_number = 0;
    Binding binding;
  };

  // What ld.so knows a loaded library by: a name that was asked for, or the file itself.
  struct Key {
    std::string name;
    TreePath
        place;  // the file if there is no name, and the folder that $ORIGIN stands for if the name has it

    bool operator<(const Key& other) const {
      return std::tie(name, place) < std::tie(other.name, other.place);
    }
  };

  size_t id_of(const Key& key);
  bool is_bound(size_t id) const { return bound_[id].load_number == load_number_; }
  // Returns the binding, which is the earlier one if there is one.
  Binding bind(size_t id, Binding binding);
  size_t add(Process& process, const Module& module, size_t parent);
  Binding bind_dependency(Process& process, size_t requester, size_t index);
  // Empty to search on, and null for a file that stops the search.
  std::optional<const Module*> search(const std::vector<SearchFolder>& folders, const std::string& name,
                                      const std::string& machine);
  const Module* find(const Process& process, size_t requester, size_t index);

  const Tree& tree_;
  Strings more_host_libraries_;  // wildcards, beyond the C and C++ runtimes
  std::vector<SearchFolder> installed_folders_;
  bool is_python_package_;
  std::map<TreePath, std::optional<Module>> modules_;
  // Names and files are numbered, since an audit loads thousands of processes.
  std::map<Key, size_t> ids_;
  std::vector<Bound> bound_;  // by ID
  size_t load_number_ = 0;
};

}  // namespace rocroot
