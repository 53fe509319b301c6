#include "model/kernels/names.h"

#include "base/containers.h"
#include "base/demangle.h"

namespace rocroot {
namespace {

// With -fgpu-rdc, clang ends a static kernel's symbol with a hash of its source file's path and flags.
std::string without_unique_suffix(std::string_view symbol) {
  for (const char* mark : {".intern.", ".static.", ".llvm.", "__intern__", "__static__"})
    symbol = before(symbol, mark);
  return std::string(symbol);
}

// ROCPRIM_400500_NS, lts_20240722, v2, _V_3 or __cxx11.
bool is_version_namespace(std::string_view name) {
  constexpr size_t digits_of_version = 5;
  const size_t digits = count_where(name, is_digit);
  if (digits >= digits_of_version) return true;
  const auto is_mark = [](char c) { return is_digit(c) || c == '_' || c == 'v' || c == 'V'; };
  return name == "__cxx11" || (digits > 0 && all_of(name, is_mark));
}

// Each word of `text` is replaced by what `edit` returns. A word is an identifier or a number, with the "::"
// that may follow it.
std::string with_words_edited(std::string_view text, std::string_view (*edit)(std::string_view word)) {
  std::string edited;
  while (!text.empty()) {
    size_t length = leading_identifier(text).size();
    if (length > 0 && text.substr(length).starts_with("::")) length += 2;
    edited += length > 0 ? edit(text.substr(0, length)) : text.substr(0, 1);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return edited;
}

std::string without_versions(std::string_view name) {
  return with_words_edited(replace_all(name, "(anonymous namespace)::", ""), [](std::string_view word) {
    return word.ends_with("::") && is_version_namespace(before(word, "::")) ? std::string_view() : word;
  });
}

// A template argument of an enum's type reads "(ggml_type)20".
std::string without_casts(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const size_t type_end = name[0] == '(' ? 1 + leading_identifier(name.substr(1)).size() : name.size();
    const bool is_cast = type_end + 1 < name.size() && name[type_end] == ')' &&
                         (is_digit(name[type_end + 1]) || name[type_end + 1] == '-');
    if (!is_cast) plain += name[0];
    name.remove_prefix(is_cast ? type_end + 1 : 1);
  }
  return plain;
}

}  // namespace

std::string kernel_signature(const std::string& symbol) {
  return without_versions(demangled(without_unique_suffix(symbol)));
}

std::string qualified_kernel_name(const std::string& symbol) {
  return without_versions(function_name(without_unique_suffix(symbol)));
}

std::string plain_kernel_name(const std::string& symbol) {
  return without_casts(with_words_edited(qualified_kernel_name(symbol), [](std::string_view word) {
    if (word.ends_with("::")) return std::string_view();
    return is_digit(word[0]) ? word.substr(0, word.find_last_not_of("ul") + 1) : word;
  }));
}

std::string_view template_name(std::string_view plain_name) { return before(plain_name, "<"); }

Strings template_arguments(std::string_view plain_name) {
  Strings arguments;
  std::string argument;
  int depth = 0;
  for (const char c : after(plain_name, "<")) {
    if (depth == 0 && (c == ',' || c == '>')) {
      arguments.emplace_back(trim(argument));
      argument.clear();
      continue;
    }
    if (c == '<' || c == '(') ++depth;
    if (c == '>' || c == ')') --depth;
    argument += c;
  }
  return arguments;
}

std::string shortened(const std::string& text, size_t most) {
  constexpr std::string_view gap = "...";
  if (text.size() <= most) return text;
  const size_t tail = (most - gap.size()) / 4;
  return text.substr(0, most - gap.size() - tail).append(gap) + text.substr(text.size() - tail);
}

}  // namespace rocroot
