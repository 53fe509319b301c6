// What the text of a C or C++ file shows without a compiler. Both sides of every #if are read.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "base/text.h"

namespace rocroot {

// Words, numbers, literals and signs, as views of the text. Comments are left out. Only `->`, `::` and `##`
// are signs of two characters, and a header's name such as <a/b.h> is one token.
using Tokens = std::vector<std::string_view>;

// A line as the preprocessor sees it: a backslash, a comment or a raw string can carry it past a line break.
struct TokenLine {
  Tokens tokens;   // never empty
  int number = 0;  // of the line that has the first token, from 1

  bool is_directive() const { return tokens[0] == "#"; }
  // Such as "include". Empty for a line of code.
  std::string_view directive() const { return is_directive() ? at(1) : ""; }
  // Empty past either end.
  std::string_view at(size_t position) const { return position < tokens.size() ? tokens[position] : ""; }
  // The number of the line on which one of its tokens stands.
  int number_of(std::string_view token) const;
  // X, of `#ifndef X` or `#if !defined(X)`. Empty for any other line.
  std::string_view macro_tested_as_undefined() const;
};

void for_each_token_line(std::string_view text, const std::function<void(const TokenLine&)>& take);
Tokens tokens_of(std::string_view text);
bool is_identifier_token(std::string_view token);
// The identifiers outside comments and literals.
std::set<std::string> identifiers_in(std::string_view text);

struct Directives {
  Strings includes;
  Strings quoted_includes;  // those of them that are written with quotes
  // The names in #include_next and __has_include.
  Strings other_searches;
  // It looks for a file in a way that the lists above do not show: through a macro, or with #embed.
  bool has_hidden_search = false;
  std::set<std::string> defined;
  // The macros that have a definition which may be a constant expression.
  std::set<std::string> possible_constants;
  std::set<std::string> tested;  // the names in its conditions
  // The macros that keep it, or a part of it, from being read twice: `#ifndef X` and then `#define X`.
  Strings guards;
  bool has_error_directive = false;
};

Directives read_directives(std::string_view text);
// The lines of the text that are for the preprocessor.
std::string only_directives(std::string_view text);

}  // namespace rocroot
