// Writes the source file that header_batch.h shows, and sorts what the parser found by header.
#include "formats/headers/header_batch.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/headers/bodies.h"
#include "formats/headers/declarations.h"

namespace rocroot {
namespace {

constexpr std::string_view batch_file = "/release/batch";
constexpr std::string_view after_prefix = "rocroot_after_";
constexpr std::string_view defined_prefix = "rocroot_defined_";
constexpr std::string_view value_prefix = "rocroot_value_";
constexpr std::string_view address_prefix = "rocroot_address_";

std::string macro_questions(const DirectivesByHeader& directives, HeaderLanguage language) {
  std::set<std::string> macros;
  std::set<std::string> constants;
  for (const auto& [header, found] : directives) {
    for (const std::string& name : found.defined) {
      if (contains(found.guards, name)) continue;
      macros.insert(name);
      if (found.possible_constants.contains(name)) constants.insert(name);
    }
  }
  std::string text;
  // A macro made from one of these has no value of its own.
  for (const char* name : {"__LINE__", "__COUNTER__", "__DATE__", "__TIME__", "__TIMESTAMP__"})
    text += fmt::format("#undef {}\n", name);
  for (const std::string& name : macros)
    text += fmt::format("#ifdef {0}\ntypedef int {1}{0};\n#endif\n", name, defined_prefix);
  // These come last, since a macro that is no expression causes an error here.
  const std::string_view any_type = language == HeaderLanguage::c ? "__auto_type" : "auto";
  for (const std::string& name : constants) {
    text +=
        fmt::format("#ifdef {0}\nconst {1} {2}{0} = {0};\nconst {1} {3}{0} = (unsigned long)({0});\n#endif\n",
                    name, any_type, value_prefix, address_prefix);
  }
  return text;
}

std::string batch_text(const DirectivesByHeader& directives, const BatchRequest& request) {
  std::string text;
  for (size_t i = 0; i < request.headers.size(); ++i)
    text += fmt::format("#include <{}>\ntypedef int {}{};\n", request.headers[i], after_prefix, i);
  if (request.wants_declarations) text += macro_questions(directives, request.language);
  return text;
}

// `tokens` are those of the definition: the name, any parameters, and the body.
Declaration macro_from(const Strings& tokens, bool takes_arguments) {
  Declaration macro{.kind = DeclarationKind::macro, .name = tokens[0]};
  if (!takes_arguments) {
    const bool is_one_name =
        tokens.size() == 2 && leading_identifier(tokens[1]) == tokens[1] && !is_digit(tokens[1][0]);
    if (is_one_name && tokens[1] != macro.name) macro.expands_to = tokens[1];
    return macro;
  }
  macro.kind = DeclarationKind::function_macro;
  for (size_t i = 2; i < tokens.size() && tokens[i] != ")"; ++i) {
    if (tokens[i] == "...") {
      macro.is_variadic = true;
    } else if (tokens[i] != ",") {
      macro.parameters.emplace_back("_");
    }
  }
  return macro;
}

class BatchReader {
 public:
  BatchReader(const HeaderView& view, const DirectivesByHeader& directives, const BatchRequest& request)
      : directives_(directives),
        request_(request),
        source_(std::string(batch_file), batch_text(directives, request),
                view.compiler_arguments(request.language)),
        errors_(source_.errors()),
        reader_(errors_, request.language == HeaderLanguage::hip_for_gpu),
        bodies_(source_) {}

  Batch read() {
    std::vector<CXCursor> declarations;
    for_each_child(source_.root(), [&](CXCursor cursor) {
      if (cursor.kind == CXCursor_InclusionDirective) {
        note_include(cursor);
      } else if (cursor.kind == CXCursor_MacroDefinition) {
        note_macro(cursor);
      } else if (libclang().isDeclaration(cursor.kind)) {
        declarations.push_back(cursor);
      }
    });
    note_errors();
    find_hidden_headers();
    find_headers_near_errors();
    for (const CXCursor cursor : declarations) {
      const bool is_answer = name_of_file(line_of(cursor).file) == batch_file;
      if (is_answer) {
        answers_.emplace(name_of_cursor(cursor), cursor);
      } else if (request_.wants_declarations) {
        read_declaration(cursor);
      }
    }
    if (request_.wants_declarations) read_macros();
    while (answer(after_prefix, std::to_string(batch_.finished))) ++batch_.finished;
    return std::move(batch_);
  }

 private:
  const std::string& name_of_file(CXFile file) {
    const auto [place, is_new] = file_names_.try_emplace(file);
    if (is_new) place->second = fs::path(take_text(libclang().getFileName(file))).lexically_normal();
    return place->second;
  }

  // Empty for a file that is not the release's.
  std::string header_name(CXFile file) {
    const std::string& name = name_of_file(file);
    return name.starts_with(release_view_folder) ? name.substr(release_view_folder.size()) : "";
  }

  // Empty for a file that is not the host's.
  std::string standard_header_name(CXFile file) {
    const std::string& name = name_of_file(file);
    return std::string(name.starts_with(host_view_folder) ? after(after(name, host_view_folder), "/") : "");
  }

  // Only what stands at file scope or directly in std is noted, and a class only where it is defined.
  void note_standard_name(CXCursor cursor) {
    if (request_.language != HeaderLanguage::cxx) return;
    if (is_block(cursor)) for_each_child(cursor, [&](CXCursor child) { note_standard_name(child); });
    const bool is_class = is_record_cursor(cursor) || is_template_cursor(cursor);
    if (is_class && !libclang().isCursorDefinition(cursor)) return;
    const std::string name = name_of_cursor(cursor);
    if (name.empty() || !is_letter(name[0]) || name.starts_with("operator") ||
        is_member_defined_outside_its_class(cursor))
      return;
    const std::string qualified = cursor.kind == CXCursor_MacroDefinition ? name : qualified_name(cursor);
    const std::string header = standard_header_name(line_of(cursor).file);
    if (!header.empty() && (qualified == name || qualified == "std::" + name))
      batch_.standard_headers[header].names.push_back(qualified);
  }

  const CXCursor* answer(std::string_view prefix, const std::string& subject) const {
    return lookup(answers_, std::string(prefix) + subject);
  }

  void note_include(CXCursor directive) {
    const SourceLine place = line_of(directive);
    const std::string includer = header_name(place.file);
    CXFile file = libclang().getIncludedFile(directive);
    const std::string included = header_name(file);
    if (!included.empty()) batch_.headers.try_emplace(included);
    const std::string standard = standard_header_name(file);
    if (const std::string standard_includer = standard_header_name(place.file); !standard_includer.empty())
      add_once(batch_.standard_headers[standard_includer].includes, standard);
    if (includer.empty()) return;
    Header& header = batch_.headers[includer];
    if (!standard.empty()) add_once(header.standard_includes, standard);
    if (!included.empty()) add_once(header.includes, included);
    if (file) return;
    header.faults.push_back({HeaderFaultKind::missing_include, includer, name_of_cursor(directive)});
    failed_includes_.emplace(place.file, place.line);
  }

  void note_macro(CXCursor definition) {
    if (header_name(line_of(definition).file).empty()) {
      note_standard_name(definition);
    } else {
      macro_definitions_[name_of_cursor(definition)].push_back(definition);
    }
  }

  // A header keeps each #error, but only its first compile error, since the rest often follow from that.
  void note_errors() {
    for (const ParseError& error : errors_) {
      const std::string name = header_name(error.place.file);
      if (name.empty() || failed_includes_.contains({error.place.file, error.place.line})) continue;
      HeaderFaults& faults = batch_.headers[name].faults;
      const auto is_compile_error = [](const HeaderFault& fault) {
        return fault.kind == HeaderFaultKind::compile_error;
      };
      if (error.is_error_directive) {
        faults.push_back({HeaderFaultKind::error_directive, name, printable(error.message)});
      } else if (!any_of(faults, is_compile_error)) {
        faults.push_back({HeaderFaultKind::compile_error, name, printable(error.message)});
      }
    }
  }

  void find_hidden_headers() {
    for (const auto& [name, header] : batch_.headers) {
      const Directives* found = lookup(directives_, name);
      if (!found) continue;
      for (const std::string& guard : found->guards) {
        const std::vector<CXCursor>* definitions = lookup(macro_definitions_, guard);
        if (!definitions) continue;
        const std::string definer = header_name(line_of(definitions->front()).file);
        if (!included_from(batch_.headers, name).contains(definer)) batch_.hidden_by[name] = definer;
      }
    }
  }

  void find_headers_near_errors() {
    const auto has_faults = [&](const std::string& name) { return !batch_.headers.at(name).faults.empty(); };
    for (const auto& [name, header] : batch_.headers) {
      if (any_of(included_from(batch_.headers, name), has_faults)) near_errors_.insert(name);
    }
  }

  void read_declaration(CXCursor cursor) {
    const std::string name = header_name(line_of(cursor).file);
    if (name.empty()) {
      note_standard_name(cursor);
    } else if (is_block(cursor)) {
      for_each_child(cursor, [&](CXCursor child) { read_declaration(child); });
    } else {
      Header& header = batch_.headers[name];
      bodies_.read(cursor, header.bodies);
      if (!is_member_defined_outside_its_class(cursor))
        reader_.read(cursor, near_errors_.contains(name), header.declarations);
    }
  }

  // Before version 17, libclang gives an `extern "C"` block as an unexposed declaration.
  static bool is_block(CXCursor cursor) {
    return contains(std::array{CXCursor_Namespace, CXCursor_LinkageSpec, CXCursor_UnexposedDecl},
                    cursor.kind);
  }

  static bool is_member_defined_outside_its_class(CXCursor cursor) {
    const CXCursor scope = libclang().getCursorSemanticParent(cursor);
    return (is_record_cursor(scope) || is_template_cursor(scope)) && !is_record_cursor(cursor);
  }

  void evaluate_macro(Declaration& macro) {
    for (const std::string_view prefix : {value_prefix, address_prefix}) {
      const CXCursor* variable = answer(prefix, macro.name);
      if (!macro.value.empty() || !variable || !reader_.is_sound(*variable)) continue;
      macro.value = constant_value(*variable);
      if (prefix == value_prefix) macro.type = reader_.type_of(*variable);
    }
  }

  // Only the last definition gives the macro its value. A header that includes another may redefine its
  // macro.
  void note_conflicts(const std::vector<CXCursor>& definitions) {
    const std::string last_header = header_name(line_of(definitions.back()).file);
    for (const CXCursor definition : definitions) {
      const std::string header = header_name(line_of(definition).file);
      if (header == last_header || source_.tokens_of(definition) == source_.tokens_of(definitions.back()))
        continue;
      if (!included_from(batch_.headers, last_header).contains(header)) batch_.conflicting.insert(header);
    }
  }

  // A macro is listed under each header that would define it. Often several do, each inside an #ifndef.
  void read_macros() {
    std::map<std::string, Declaration> macros;
    for (const auto& [name, definitions] : macro_definitions_) {
      const CXCursor definition = definitions.back();
      const Strings tokens = source_.tokens_of(definition);
      if (tokens.empty() || !answer(defined_prefix, name)) continue;
      Declaration macro = macro_from(tokens, libclang().Cursor_isMacroFunctionLike(definition));
      if (macro.kind == DeclarationKind::macro) {
        evaluate_macro(macro);
      } else {
        batch_.headers[header_name(line_of(definition).file)].bodies[name] = {hash_of_tokens(tokens)};
      }
      if (!macro.value.empty()) note_conflicts(definitions);
      macros.emplace(name, std::move(macro));
    }
    for (auto& [header_name, header] : batch_.headers) {
      const Directives* found = lookup(directives_, header_name);
      if (!found) continue;
      for (const std::string& name : found->defined) {
        if (const Declaration* macro = lookup(macros, name)) header.declarations.push_back(*macro);
      }
    }
  }

  const DirectivesByHeader& directives_;
  const BatchRequest& request_;
  const ParsedSource source_;
  const std::vector<ParseError> errors_;
  DeclarationReader reader_;
  BodyReader bodies_;
  std::unordered_map<CXFile, std::string> file_names_;
  std::set<std::pair<CXFile, unsigned>> failed_includes_;
  std::set<std::string> near_errors_;
  std::map<std::string, std::vector<CXCursor>> macro_definitions_;
  std::map<std::string, CXCursor> answers_;  // the declarations of the batch's own source file
  Batch batch_;
};

}  // namespace

Batch parse_batch(const HeaderView& view, const DirectivesByHeader& directives, const BatchRequest& request) {
  return BatchReader(view, directives, request).read();
}

}  // namespace rocroot
