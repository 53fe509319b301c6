// The one lexer of C and C++, and the one reader of preprocessor directives.
#include "formats/headers/source_text.h"

#include <array>

#include "base/containers.h"

namespace rocroot {
namespace {

// The length of `text` up to and with the first `mark` at or after `start`, or all of it.
size_t length_through(std::string_view text, std::string_view mark, size_t start) {
  const size_t found = text.find(mark, start);
  return found == std::string_view::npos ? text.size() : found + mark.size();
}

// Of the backslash and line break that `text` starts with, or 0.
size_t continuation_length(std::string_view text) {
  if (text.starts_with("\\\n")) return 2;
  return text.starts_with("\\\r\n") ? 3 : 0;
}

// Of the space, comment or continuation that `text` starts with, or 0. A line's end is none of these.
size_t blank_length(std::string_view text) {
  if (text[0] == ' ' || text[0] == '\t' || text[0] == '\r' || text[0] == '\f' || text[0] == '\v') return 1;
  if (text[0] == '\\') return continuation_length(text);
  if (text[0] != '/') return 0;
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (!text.starts_with("//")) return 0;
  size_t end = text.find('\n');
  while (end != std::string_view::npos && (text[end - 1] == '\\' || text.substr(0, end).ends_with("\\\r")))
    end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

// A quote that is not closed on its line is a token by itself, as in the message of an #error.
size_t literal_length(std::string_view text, char closing) {
  for (size_t i = 1; i < text.size() && text[i] != '\n'; ++i) {
    if (text[i] == closing) return i + 1;
    if (text[i] == '\\') i += text.substr(i).starts_with("\\\r\n") ? 2 : 1;
  }
  return 1;
}

// Of a number, a name, or a literal with a prefix such as u8 or R.
size_t word_length(std::string_view text) {
  constexpr size_t longest_delimiter = 16;
  const std::string_view word = leading_identifier(text);
  size_t length = word.size();
  // In 1'000, the quote opens no literal.
  while (is_digit(text[0]) && length + 1 < text.size() && text[length] == '\'' &&
         is_identifier_char(text[length + 1]))
    length += 1 + leading_identifier(text.substr(length + 1)).size();

  const std::string_view rest = text.substr(length);
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return length;
  if (contains(std::array{"L", "u", "U", "u8"}, word)) return length + literal_length(rest, rest[0]);
  const std::string_view opening = rest.substr(1, longest_delimiter + 1);
  if (rest[0] != '"' || !contains(std::array{"R", "LR", "uR", "UR", "u8R"}, word) || !has(opening, "("))
    return length;
  const std::string delimiter(before(opening, "("));
  return length_through(text, ")" + delimiter + "\"", length + delimiter.size() + 2);
}

bool is_search_operator(std::string_view token) {
  return token == "__has_include" || token == "__has_include_next";
}

bool is_search_directive(std::string_view name) {
  return name == "include" || name == "include_next" || name == "import";
}

bool expects_header_name(const TokenLine& line) {
  const size_t count = line.tokens.size();
  if (count < 2) return false;
  if (count == 2 && is_search_directive(line.directive())) return true;
  return line.tokens.back() == "(" && is_search_operator(line.at(count - 2));
}

size_t token_length(std::string_view text, const TokenLine& so_far) {
  if (is_identifier_char(text[0])) return word_length(text);
  if (text[0] == '"' || text[0] == '\'') return literal_length(text, text[0]);
  if (text[0] == '<' && expects_header_name(so_far)) return literal_length(text, '>');
  return text.starts_with("->") || text.starts_with("::") || text.starts_with("##") ? 2 : 1;
}

const char* end_of(std::string_view token) { return token.data() + token.size(); }

bool takes_arguments(const TokenLine& definition) {
  return definition.at(3) == "(" && definition.at(3).data() == end_of(definition.at(2));
}

// Statements and unpaired brackets would confuse the parser when the macro's value is asked for.
bool defines_possible_constant(const TokenLine& line) {
  if (line.tokens.size() < 4 || takes_arguments(line)) return false;
  int open_brackets = 0;
  for (size_t i = 3; i < line.tokens.size(); ++i) {
    if (contains(std::array{"{", "}", ";", "#", "##"}, line.at(i))) return false;
    if (line.at(i) == "(") ++open_brackets;
    if (line.at(i) == ")") --open_brackets;
  }
  return open_brackets == 0;
}

void note_search(std::string_view token, Strings& names, Directives& directives) {
  if (token.size() > 2 && (token[0] == '<' || token[0] == '"')) {
    names.emplace_back(token.substr(1, token.size() - 2));
  } else {
    directives.has_hidden_search = true;
  }
}

void note_searches(const TokenLine& line, Directives& directives) {
  const std::string_view name = line.directive();
  if (is_search_directive(name))
    note_search(line.at(2), name == "include" ? directives.includes : directives.other_searches, directives);
  if (name == "include" && line.at(2).starts_with('"'))
    note_search(line.at(2), directives.quoted_includes, directives);
  if (name == "embed" || contains(line.tokens, "__has_embed")) directives.has_hidden_search = true;

  // The first operand is skipped in `#ifdef __has_include` and in a stand-in `#define __has_include(x) 0`.
  for (size_t i = name == "if" || name == "elif" ? 2 : 3; i < line.tokens.size(); ++i) {
    const bool is_only_tested = line.at(i - 1) == "defined" || line.at(i - 2) == "defined";
    if (!is_search_operator(line.at(i)) || is_only_tested) continue;
    note_search(line.at(i + 2), directives.other_searches, directives);
    // In a macro, a quoted name is looked for beside the file that uses it. A name in brackets may have parts
    // that are its arguments, or other macros, which are written in capitals.
    const std::string_view header = line.at(i + 2);
    if (name == "define" && (header.starts_with('"') || takes_arguments(line) || lower(header) != header))
      directives.has_hidden_search = true;
  }
}

}  // namespace

int TokenLine::number_of(std::string_view token) const {
  return number + static_cast<int>(std::count(tokens[0].begin(), token.begin(), '\n'));
}

std::string_view TokenLine::macro_tested_as_undefined() const {
  if (directive() == "ifndef") return at(2);
  if (directive() != "if" || at(2) != "!" || at(3) != "defined") return "";
  if (tokens.size() == 5) return at(4);
  return tokens.size() == 7 ? at(5) : "";
}

void for_each_token_line(std::string_view text, const std::function<void(const TokenLine&)>& take) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  TokenLine line{.number = 1};
  const char* counted_to = text.data();
  const auto end_line = [&] {
    if (line.tokens.empty()) return;
    line.number += static_cast<int>(std::count(counted_to, line.tokens[0].data(), '\n'));
    counted_to = line.tokens[0].data();
    take(line);
    line.tokens.clear();
  };
  while (!text.empty()) {
    if (text[0] == '\n') {
      end_line();
      text.remove_prefix(1);
    } else if (const size_t blank = blank_length(text)) {
      text.remove_prefix(blank);
    } else {
      line.tokens.push_back(text.substr(0, token_length(text, line)));
      text.remove_prefix(line.tokens.back().size());
    }
  }
  end_line();
}

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  for_each_token_line(text, [&](const TokenLine& line) { append(tokens, line.tokens); });
  return tokens;
}

bool is_identifier_token(std::string_view token) {
  return !token.empty() && !is_digit(token[0]) && leading_identifier(token).size() == token.size();
}

std::set<std::string> identifiers_in(std::string_view text) {
  std::set<std::string> identifiers;
  for (const std::string_view token : tokens_of(text)) {
    if (is_identifier_token(token)) identifiers.emplace(token);
  }
  return identifiers;
}

Directives read_directives(std::string_view text) {
  Directives directives;
  Tokens previous_condition;
  for_each_token_line(text, [&](const TokenLine& line) {
    if (!line.is_directive()) return;
    note_searches(line, directives);
    const std::string_view name = line.directive();
    const std::string_view macro = line.at(2);
    if (name == "define" && is_identifier_token(macro)) {
      directives.defined.emplace(macro);
      if (defines_possible_constant(line)) directives.possible_constants.emplace(macro);
      if (line.tokens.size() == 3 && contains(previous_condition, macro))
        directives.guards.emplace_back(macro);
    }
    if (name == "error") directives.has_error_directive = true;

    previous_condition.clear();
    if (name.starts_with("if") || name.starts_with("elif"))
      std::copy_if(line.tokens.begin() + 2, line.tokens.end(), std::back_inserter(previous_condition),
                   is_identifier_token);
    for (const std::string_view tested : previous_condition) directives.tested.emplace(tested);
  });
  return directives;
}

std::string only_directives(std::string_view text) {
  std::string lines;
  for_each_token_line(text, [&](const TokenLine& line) {
    if (line.is_directive()) lines.append(line.tokens[0].data(), end_of(line.tokens.back())).push_back('\n');
  });
  return lines;
}

}  // namespace rocroot
