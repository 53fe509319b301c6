// What the dynamic loader sees of a program or shared library, as plain values.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/containers.h"
#include "base/text.h"

namespace rocroot {

enum class SymbolKind { function, object, tls, other };
constexpr auto names_of(SymbolKind /*tag*/) {
  return std::to_array<std::string_view>({"function", "object", "tls", "other"});
}

// Symbols are grouped by what they share, which halves a manifest. Names are sorted within a group.
struct ExportGroup {
  std::string version;
  bool hidden = false;  // name@version rather than name@@version
  SymbolKind kind = SymbolKind::function;
  // Weak or unique binding, which a compiler gives to inline functions and to instances of templates.
  bool weak = false;
  // The library's own code reaches these through ld.so, so a definition that is loaded earlier takes over.
  bool interposable = false;
  Strings names;
  std::vector<uint64_t> sizes;  // one for each name, if they are data

  bool has_sizes() const { return kind == SymbolKind::object || kind == SymbolKind::tls; }

  static void fields(auto& self, auto& field) {
    field.optional("version", self.version);
    field.optional("hidden", self.hidden);
    field("kind", self.kind);
    field.optional("weak", self.weak);
    field.optional("interposable", self.interposable);
    field("names", self.names);
    field.optional("sizes", self.sizes);
  }
};

// The symbols wanted at one version of one file. Both are empty for symbols with no version.
struct ImportGroup {
  std::string file;
  std::string version;
  bool version_is_optional = false;
  Strings names;
  Strings weak_names;

  static void fields(auto& self, auto& field) {
    field.optional("file", self.file);
    field.optional("version", self.version);
    field.optional("version_is_optional", self.version_is_optional);
    field.optional("names", self.names);
    field.optional("weak_names", self.weak_names);
  }
};

struct ElfFacts {
  std::string machine;  // with its word size; ld.so passes over a library of another
  bool is_program = false;
  // A program that relocates itself. It has a dynamic table, but ld.so never runs for it, and glibc's
  // start-up code aborts if that table has a RUNPATH.
  bool is_static_pie = false;
  bool executable_stack = false;
  bool has_relr = false;  // some of its relocations are in the packed DT_RELR table
  bool has_version_table = false;
  std::string interpreter;  // the ld.so that the kernel starts for a program
  std::string soname;
  Strings needed;
  // ld.so loads these too, and looks for symbols in them before this file. A filter must be found, and an
  // auxiliary library need not be.
  Strings filters;
  Strings auxiliaries;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  Strings versions;  // those that it defines, in its own order
  std::vector<ImportGroup> imports;
  std::vector<ExportGroup> exports;

  bool calls_dlopen() const {
    return any_of(imports, [](const ImportGroup& group) { return contains(group.names, "dlopen"); });
  }
  // The one of the two that ld.so heeds.
  const std::optional<std::string>& search_path() const { return runpath ? runpath : rpath; }

  static void fields(auto& self, auto& field) {
    field("machine", self.machine);
    field.optional("is_program", self.is_program);
    field.optional("is_static_pie", self.is_static_pie);
    field.optional("executable_stack", self.executable_stack);
    field.optional("has_relr", self.has_relr);
    field.optional("has_version_table", self.has_version_table);
    field.optional("interpreter", self.interpreter);
    field.optional("soname", self.soname);
    field.optional("needed", self.needed);
    field.optional("filters", self.filters);
    field.optional("auxiliaries", self.auxiliaries);
    field.optional("rpath", self.rpath);
    field.optional("runpath", self.runpath);
    field.optional("versions", self.versions);
    field.optional("imports", self.imports);
    field.optional("exports", self.exports);
  }
};

}  // namespace rocroot
