// This is no parser: it looks at the tokens on either side of each name. So `a * b;` is noted as a variable
// b of the type a. That does no harm, since analysis/diff/source_names.cpp heeds only types that it knows.
#include "formats/headers/own_declarations.h"

#include "base/containers.h"

namespace rocroot {
namespace {

// How far to look for a bracket's partner or a statement's end. It keeps the work linear in the file's size.
constexpr int longest_look = 64;

class OwnDeclarationReader {
 public:
  explicit OwnDeclarationReader(Tokens tokens) : tokens_(std::move(tokens)) {}

  OwnDeclarations read() {
    for (ptrdiff_t i = 0; i < std::ssize(tokens_); ++i) {
      if (!is_identifier_token(at(i))) continue;
      if (is_at(i - 1, {".", "->"})) {
        note_member_access(i);
        continue;
      }
      own_.plain_names.emplace(at(i));
      if (at(i - 2) == "std" && at(i - 1) == "::") own_.names_in_std.emplace(at(i));
      if (at(i - 2) == "using" && at(i - 1) == "namespace" && at(i) == "std") own_.uses_all_of_std = true;
      note_variable(i);
      note_type(i);
    }
    return std::move(own_);
  }

 private:
  // Empty past either end.
  std::string_view at(ptrdiff_t i) const { return i >= 0 && i < std::ssize(tokens_) ? tokens_[i] : ""; }

  bool is_at(ptrdiff_t i, std::initializer_list<std::string_view> choices) const {
    return contains(choices, at(i));
  }

  // The place just before the bracket that the one at `closing` closes, or -1.
  ptrdiff_t before_brackets(ptrdiff_t closing, std::string_view opening) const {
    int depth = 0;
    for (ptrdiff_t i = closing; i > closing - longest_look; --i) {
      if (at(i) == at(closing)) ++depth;
      if (at(i) == opening && --depth == 0) return i - 1;
    }
    return -1;
  }

  // The place of the first `;` or `{` from `start` on.
  ptrdiff_t end_of_statement(ptrdiff_t start) const {
    ptrdiff_t end = start;
    while (end < start + longest_look && !is_at(end, {";", "{", ""})) ++end;
    return end;
  }

  void note_member_access(ptrdiff_t member) {
    ptrdiff_t object = member - 2;
    const bool is_plain_dot = at(member - 1) == "." && at(object) != "]";
    if (at(object) == "]") object = before_brackets(object, "[");
    const std::string_view name = is_identifier_token(at(object)) ? at(object) : "";
    const bool is_field = is_at(object - 1, {".", "->"});
    own_.accesses_by_member[std::string(at(member))].push_back({std::string(name), is_plain_dot, is_field});
  }

  // `extern int counter;` names a variable that is someone else's.
  bool is_extern(ptrdiff_t type) const {
    for (ptrdiff_t i = type; i > type - longest_look && !is_at(i, {";", "{", "}", "("}); --i) {
      if (at(i) == "extern") return true;
    }
    return false;
  }

  void note_variable(ptrdiff_t name) {
    if (!is_at(name + 1, {"=", ";", ",", ")", "[", ":", "{", "("})) return;
    ptrdiff_t type = name - 1;
    while (is_at(type, {"*", "&", "const", "volatile", "restrict", "__restrict", "__restrict__"})) --type;
    if (at(type) == ">") type = before_brackets(type, "<");
    if (!is_identifier_token(at(type)) || is_extern(type)) return;
    const bool is_standard = at(type - 1) == "::" && at(type - 2) == "std";
    // Before a parenthesis the name is most often a function's, but `std::vector<int> v(3);` is common too.
    if (at(name + 1) == "(" && !is_standard) return;
    own_.types_of_variables[std::string(at(name))].emplace(is_standard ? OwnDeclarations::standard_type
                                                                       : at(type));
  }

  void note_alias(ptrdiff_t name, ptrdiff_t first_part, ptrdiff_t end_of_parts) {
    for (ptrdiff_t i = first_part; i < end_of_parts; ++i) {
      if (is_identifier_token(at(i))) own_.aliases[std::string(at(name))].emplace(at(i));
    }
  }

  void note_type(ptrdiff_t i) {
    const bool follows_struct = is_at(i - 1, {"struct", "class", "union"});
    const bool ends_typedef_of_struct = at(i - 1) == "}" && at(i + 1) == ";";
    if ((follows_struct && at(i + 1) == "{") || ends_typedef_of_struct) own_.structs.emplace(at(i));

    const bool is_derived = follows_struct && at(i + 1) == ":";
    const bool is_using = at(i - 1) == "using" && at(i + 1) == "=";
    if (is_derived || is_using) note_alias(i, i + 2, end_of_statement(i));
    if (at(i - 2) == "#" && at(i - 1) == "define") note_alias(i, i + 1, i + 2);
    if (at(i) == "typedef") {
      const ptrdiff_t end = end_of_statement(i);
      if (at(end) == ";") note_alias(end - 1, i + 1, end - 1);
    }
  }

  Tokens tokens_;
  OwnDeclarations own_;
};

}  // namespace

OwnDeclarations read_own_declarations(Tokens tokens) {
  return OwnDeclarationReader(std::move(tokens)).read();
}

}  // namespace rocroot
