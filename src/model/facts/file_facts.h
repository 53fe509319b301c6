// What is known about a file without its bytes. Each fact is read once, and again only after an edit.
#pragma once

#include <map>

#include "model/facts/elf_facts.h"
#include "model/gpu/target.h"
#include "model/tree/tree.h"

namespace rocroot {

// A split library keeps its device code in .kpack archives, and only this reference to them in itself.
struct KpackReference {
  std::string kernel_name;
  Strings search_paths;  // from the folder of the library's real file

  static void fields(auto& self, auto& field) {
    field("kernel_name", self.kernel_name);
    field("kpack_search_paths", self.search_paths);
  }
};

// The targets that an archive holds code for, by kernel name.
using KpackContents = std::map<std::string, Targets>;

// A library's device code comes in units, one for each source file that has kernels. A fat library has an
// offload bundle for each unit, and a kpack numbers them. The runtime picks a code object for each unit.

// The bundles of a fat library that hold code for one set of targets. Slimming may leave that set empty.
struct BundleGroup {
  Targets targets;
  uint64_t count = 0;
  // For each target, the bytes of the file that its code takes. A compressed bundle's bytes are shared out
  // in proportion to the sizes before compression.
  std::vector<uint64_t> bytes;

  static void fields(auto& self, auto& field) {
    field("targets", self.targets);
    field("count", self.count);
    field("bytes", self.bytes);
  }
};

// Where a code object of an uncompressed bundle lies in its library.
struct CodePlace {
  Target target;
  ByteRange range;

  static void fields(auto& self, auto& field) {
    field("target", self.target);
    field("range", self.range);
  }
};

// The sorted numbers of the units that an archive has code for, by the name of the target.
using UnitsByTarget = std::map<std::string, std::vector<uint64_t>>;

// What an index of Tensile data names. It has one list or the other.
struct TensileIndex {
  Strings parts;       // of a lazy index, each a file's name without its ending
  Strings processors;  // those that an older index has tuned kernels for

  static void fields(auto& self, auto& field) {
    field.optional("parts", self.parts);
    field.optional("processors", self.processors);
  }
};

constexpr std::string_view kpack_target_placeholder = "@GFXARCH@";

// A reference may start with this, when the file leaves the variable to the one that includes it.
constexpr std::string_view import_prefix_variable = "${_IMPORT_PREFIX}";

struct FileFacts {
  std::string damage;  // why the file, or its device code, could not be read
  std::optional<ElfFacts> elf;
  Targets device_targets;  // of the offload bundles in it
  std::vector<BundleGroup> bundles;
  std::vector<CodePlace> code_places;  // not stored in a manifest
  std::optional<KpackReference> kpack_reference;
  KpackContents kpack;
  std::map<std::string, UnitsByTarget> kpack_units;  // by kernel name
  std::optional<TensileIndex> tensile;
  Strings data_folders;  // of a library with Tensile data, its strings that look like the way to that
  bool has_debug_sections = false;  // of a program, library or code object; not stored
  bool is_linker_script = false;
  std::string interpreter;        // of a script, if that is not one that every system has
  std::string launches;           // of a wheel's stand-in for a link to a program: that link's target
  Strings leaked_paths;           // absolute paths of the build machine, in a CMake or .pc file
  Strings references;             // files that such a file needs, from its own folder
  Strings dependencies;           // the packages that such a file cannot be used without
  Strings optional_dependencies;  // those that it asks for only under some condition
  std::string import_prefix;      // what a CMake file sets _IMPORT_PREFIX to, from its own folder
  std::string text;               // all of a file that describes the release; not stored

  bool empty() const {
    return damage.empty() && !elf && kpack.empty() && !tensile && !is_linker_script && interpreter.empty() &&
           leaked_paths.empty() && references.empty() && dependencies.empty() &&
           optional_dependencies.empty() && import_prefix.empty();
  }

  static void fields(auto& self, auto& field) {
    field.optional("damage", self.damage);
    field.optional("device_targets", self.device_targets);
    field.optional("bundles", self.bundles);
    field.optional("kpack_reference", self.kpack_reference);
    field.optional("kpack", self.kpack);
    field.optional("kpack_units", self.kpack_units);
    field.optional("tensile", self.tensile);
    field.optional("data_folders", self.data_folders);
    field.optional("is_linker_script", self.is_linker_script);
    field.optional("interpreter", self.interpreter);
    field.optional("launches", self.launches);
    field.optional("leaked_paths", self.leaked_paths);
    field.optional("references", self.references);
    field.optional("dependencies", self.dependencies);
    field.optional("optional_dependencies", self.optional_dependencies);
    field.optional("import_prefix", self.import_prefix);
    field.optional("elf", self.elf);
  }
};

// A manifest lists the kinds of fact that were read for it. One that an earlier rocroot wrote lacks these
// kinds, so an empty value of such a fact there says nothing about the file.
constexpr const char* weak_symbol_facts = "weak-symbols";  // ExportGroup::weak and interposable
// ElfFacts::interpreter, is_static_pie, has_relr, filters and auxiliaries.
constexpr const char* loading_facts = "loading";
constexpr const char* device_unit_facts = "device-units";  // bundles and kpack_units
constexpr const char* dependency_facts = "dependencies";
// Every kind that this rocroot reads.
const Strings& all_fact_kinds();

// Empty facts for anything but a file that has some.
const FileFacts& facts_of(const Entry& entry);
inline const ElfFacts* elf_of(const Entry& entry) {
  return facts_of(entry).elf ? &*facts_of(entry).elf : nullptr;
}
// A shared library under a library's name: not a program, a plug-in or a Python module.
const ElfFacts* library_of(const TreePath& path, const Entry& entry);
// What other files call it: its SONAME, or else its file name.
std::string soname_of(const TreePath& path, const ElfFacts& elf);

bool is_cmake_file(const TreePath& path);
bool is_pkgconfig_file(const TreePath& path);
bool is_kpack_file(const TreePath& path);
bool is_tensile_index(std::string_view file_name);
bool is_lazy_tensile_index(std::string_view file_name);

// A path as in a flat layout: lib and bin become the root, and no folder is hidden.
TreePath without_top_folder(const TreePath& path);
// Where a file that is no library goes in a flat layout. Split libraries find their kpacks in one folder.
TreePath flat_path(const TreePath& path);

// The folder in the tree that one entry of a RUNPATH names, as text from `origin`. Empty if the entry
// does not start with $ORIGIN.
std::optional<std::string> from_origin(std::string_view entry);
// "$ORIGIN/../lib" for a file in bin and the folder lib.
std::string origin_entry(const TreePath& file, const TreePath& folder);

}  // namespace rocroot
