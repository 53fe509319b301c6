#include "formats/headers/bodies.h"

#include <span>

#include "base/containers.h"
#include "formats/headers/type_printer.h"

namespace rocroot {
namespace {

using TokenSpan = std::span<const std::string_view>;

bool has_body_of_its_own(CXCursor cursor) {
  return is_template_cursor(cursor) ||
         contains(std::array{CXCursor_FunctionDecl, CXCursor_CXXMethod, CXCursor_Constructor,
                             CXCursor_Destructor, CXCursor_ConversionFunction, CXCursor_FunctionTemplate},
                  cursor.kind);
}

// From a declaration's name through its closing brace, or nothing if it has no body.
TokenSpan definition_at(TokenSpan tokens) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size() && depth >= 0; ++i) {
    const std::string_view token = tokens[i];
    if (token == "(" || token == "{") ++depth;
    if (token == ")" || token == "}") --depth;
    if (depth > 0) continue;
    if (token == ";") break;
    // A constructor's initializers may have braces too.
    const bool goes_on = i + 1 < tokens.size() && (tokens[i + 1] == "," || tokens[i + 1] == "{");
    if (token == "}" && !goes_on) return tokens.first(i + 1);
  }
  return {};
}

}  // namespace

void BodyReader::read(CXCursor cursor, Bodies& bodies) {
  if (is_record_cursor(cursor)) for_each_child(cursor, [&](CXCursor member) { read(member, bodies); });
  if (!has_body_of_its_own(cursor)) return;
  // The parser calls no function a definition, so this is what spares most headers from being split into
  // tokens.
  if (cursor.kind == CXCursor_FunctionDecl && !libclang().Cursor_isFunctionInlined(cursor) &&
      libclang().getCursorLinkage(cursor) == CXLinkage_External)
    return;

  const SourceLine place = line_of(cursor);
  const std::string_view text = source_.text_of(place.file);
  if (!tokens_.contains(place.file)) tokens_[place.file] = tokens_of(text);
  const Tokens& tokens = tokens_[place.file];
  const auto name = std::ranges::partition_point(
      tokens, [&](std::string_view token) { return token.data() - text.data() < place.offset; });
  const bool is_made_by_macro = name == tokens.end() || !name_of_cursor(cursor).starts_with(*name);
  const TokenSpan definition = is_made_by_macro ? TokenSpan() : definition_at({name, tokens.end()});
  if (definition.empty()) return;

  const CXCursor scope = libclang().getCursorSemanticParent(cursor);
  const bool is_member = is_record_cursor(scope) || is_template_cursor(scope);
  add_once(bodies[qualified_name(is_member ? scope : cursor)], hash_of_tokens(definition));
}

}  // namespace rocroot
