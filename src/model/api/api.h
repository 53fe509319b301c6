// What a release's public headers declare, as one kind of compile sees it.
//
// Types are kept as text, with every typedef resolved. type_text.h describes that text.
// Headers are named as an #include names them, such as "hip/hip_runtime_api.h".
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"

namespace rocroot {

enum class DeclarationKind {
  function,
  variable,
  record,  // a struct, class or union
  enumeration,
  enumerator,
  alias,  // a typedef, or `using name = type`
  macro,
  function_macro,
  name_only,  // a template or a using-declaration: only its presence is compared
};
constexpr auto names_of(DeclarationKind /*tag*/) {
  return std::to_array<std::string_view>({"function", "variable", "struct", "enum", "enumerator", "typedef",
                                          "macro", "function-like macro", "template"});
}

// What code cannot do with a declaration. Old code may stop compiling when one is added.
enum class Restriction {
  is_explicit,
  is_protected,
  needs_object,
  needs_mutable_object,
  host_only,
  gpu_only,
  no_default_constructor,
  no_copy,
  no_assignment,
  no_destructor,
  no_aggregate,
  is_final,
  is_abstract,
};
constexpr auto names_of(Restriction /*tag*/) {
  return std::to_array<std::string_view>(
      {"is explicit", "is protected", "needs an object", "needs an object that is not const",
       "is for the host only", "is for the GPU only", "has no default constructor", "cannot be copied",
       "cannot be assigned", "cannot be destroyed", "is no aggregate", "is final", "is abstract"});
}

// A data member. The members of an unnamed struct or union are listed with those of the record around it,
// under the names by which a program reaches them, such as "res.array.width".
struct RecordField {
  std::string name;
  std::string type;
  std::string written;  // the type as the header spells it
  uint64_t bit_offset = 0;
  uint64_t bit_size = 0;
  bool is_private = false;
  bool is_protected = false;

  static void fields(auto& self, auto& field) {
    field("name", self.name);
    field("type", self.type);
    field("written", self.written);
    field.optional("bit_offset", self.bit_offset);
    field.optional("bit_size", self.bit_size);
    field.optional("is_private", self.is_private);
    field.optional("is_protected", self.is_protected);
  }
};

struct Declaration {
  DeclarationKind kind = DeclarationKind::function;
  std::string name;  // with its namespaces and classes
  // It has a compile error, or depends on a declaration that has one. Only its name can be trusted.
  bool is_unsure = false;
  std::vector<Restriction> restrictions;

  // A function's result, a variable's or macro's type, an alias's target, or an enumerator's enum.
  std::string type;
  std::string written;  // that type as the header spells it
  std::string symbol;   // what the linker calls a function or variable; empty if it is inline
  std::string value;    // of a constant; empty if the compiler cannot work one out

  // Of a function. A member operator has its object as the first. Those of a function-like macro have no
  // types, and are all "_".
  Strings parameters;
  Strings written_parameters;
  uint64_t default_arguments = 0;
  bool is_variadic = false;

  std::string expands_to;  // of a macro whose whole body is one identifier

  // Of a record or an enumeration. A class template has only the first and its bases, and an alias only an
  // alignment of its own.
  bool is_defined = false;
  uint64_t size = 0;
  uint64_t alignment = 0;
  std::vector<RecordField> members;
  Strings bases;              // the public ones
  Strings virtual_functions;  // in the order of the virtual table

  bool is_tag() const { return kind == DeclarationKind::record || kind == DeclarationKind::enumeration; }
  bool is_type() const { return is_tag() || kind == DeclarationKind::alias || is_defined; }
  bool is_macro() const { return kind == DeclarationKind::macro || kind == DeclarationKind::function_macro; }

  static void fields(auto& self, auto& field) {
    field("kind", self.kind);
    field("name", self.name);
    field.optional("is_unsure", self.is_unsure);
    field.optional("restrictions", self.restrictions);
    field.optional("type", self.type);
    field.optional("written", self.written);
    field.optional("symbol", self.symbol);
    field.optional("value", self.value);
    field.optional("parameters", self.parameters);
    field.optional("written_parameters", self.written_parameters);
    field.optional("default_arguments", self.default_arguments);
    field.optional("is_variadic", self.is_variadic);
    field.optional("expands_to", self.expands_to);
    field.optional("is_defined", self.is_defined);
    field.optional("size", self.size);
    field.optional("alignment", self.alignment);
    field.optional("members", self.members);
    field.optional("bases", self.bases);
    field.optional("virtual_functions", self.virtual_functions);
  }
};

enum class HeaderFaultKind { missing_include, error_directive, compile_error };
constexpr auto names_of(HeaderFaultKind /*tag*/) {
  return std::to_array<std::string_view>({"missing-include", "error-directive", "compile-error"});
}

// A reason why a header does not compile.
struct HeaderFault {
  HeaderFaultKind kind = HeaderFaultKind::compile_error;
  std::string header;  // the one that holds the fault, which may be included by the one that fails
  std::string text;    // the name of the missing file, or the compiler's message

  static void fields(auto& self, auto& field) {
    field("kind", self.kind);
    field("header", self.header);
    field("text", self.text);
  }
};

using HeaderFaults = std::vector<HeaderFault>;

// Hashes of the code that a header compiles into its users' programs, by the name of its function, macro or
// class.
using Bodies = std::map<std::string, Strings>;

struct Header {
  bool is_public = false;     // users include it themselves, and not only through another header
  Strings includes;           // the release's headers that it includes directly
  Strings standard_includes;  // and the host's
  std::vector<Declaration> declarations;
  Bodies bodies;
  // Of a public header: the faults in it and in all that it includes, when it is compiled as C++ and as C.
  HeaderFaults faults;
  HeaderFaults faults_in_c;

  static void fields(auto& self, auto& field) {
    field.optional("is_public", self.is_public);
    field.optional("includes", self.includes);
    field.optional("standard_includes", self.standard_includes);
    field.optional("declarations", self.declarations);
    field.optional("bodies", self.bodies);
    field.optional("faults", self.faults);
    field.optional("faults_in_c", self.faults_in_c);
  }
};

using Headers = std::map<std::string, Header>;

// A header of the host's C or C++ library.
struct StandardHeader {
  Strings includes;
  Strings names;  // that it declares, such as "size_t" and "std::thread"

  static void fields(auto& self, auto& field) {
    field.optional("includes", self.includes);
    field.optional("names", self.names);
  }
};

using StandardHeaders = std::map<std::string, StandardHeader>;

struct Api {
  Headers headers;
  // Every identifier in the headers that did not compile, sorted. Such a name may be declared although the
  // compiler did not see it.
  Strings doubtful_names;
  // The macros that users define to configure the headers, and that some header tests. Each is given with
  // one header that tests it.
  std::map<std::string, std::string> switches;
  StandardHeaders standard_headers;
  // The public headers that a compile for the GPU may see differently.
  Strings gpu_headers;
  // The macros that make the headers declare more if a user defines them, each with the functions that it
  // adds.
  std::map<std::string, Strings> opt_in_macros;

  static void fields(auto& self, auto& field) {
    field("headers", self.headers);
    field("doubtful_names", self.doubtful_names);
    field("switches", self.switches);
    field("standard_headers", self.standard_headers);
    field("gpu_headers", self.gpu_headers);
    field("opt_in_macros", self.opt_in_macros);
  }
};

// Null for a public header that compiles as C or as C++.
const HeaderFault* fault_in_every_language(const std::string& name, const Header& header);

// A header, and all that it includes at any depth.
std::set<std::string> included_from(const Headers& headers, const std::string& header);
std::set<std::string> included_from(const StandardHeaders& headers, const std::string& header);

// Operators go by names such as "operator+", with no class or namespace. A conversion is "operator T".
inline bool is_operator_name(std::string_view name) { return leading_identifier(name) == "operator"; }

// "get" for "ns::Class::get", and "width" for "Extent.size.width".
std::string_view last_name_part(std::string_view name);

}  // namespace rocroot
