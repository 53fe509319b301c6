// Conditions are not evaluated. A macro in one counts as wanted unless a `!` stands before it, and then the
// later branches want it.
#include "formats/headers/opt_in.h"

#include "base/containers.h"
#include "formats/headers/source_text.h"

namespace rocroot {
namespace {

struct OpenCondition {
  Strings wanted;        // by the branch that is being read
  Strings wanted_later;  // by those after it

  void start_branch(const TokenLine& line) {
    wanted = wanted_later;
    bool is_negated = line.directive().ends_with("ndef");
    for (size_t i = 2; i < line.tokens.size(); ++i) {
      const std::string_view token = line.at(i);
      if (token == "!" && line.at(i + 1) != "=") is_negated = true;
      if (!is_identifier_token(token) || token == "defined") continue;
      (is_negated ? wanted_later : wanted).emplace_back(token);
      is_negated = false;
    }
  }
};

}  // namespace

std::map<std::string, Strings> text_behind_macros(std::string_view text) {
  std::map<std::string, Strings> found;
  std::vector<OpenCondition> open;
  for_each_token_line(text, [&](const TokenLine& line) {
    const std::string_view directive = line.directive();
    if (directive.starts_with("if")) open.emplace_back();
    if (open.empty()) return;
    if (directive.starts_with("if") || directive.starts_with("el")) open.back().start_branch(line);
    if (directive == "endif") open.pop_back();
    if (line.is_directive() && directive != "define" && directive != "include") return;
    for (const OpenCondition& condition : open) {
      for (const std::string& macro : condition.wanted) {
        Strings& names = found[macro];
        for (size_t i = 0; i < line.tokens.size() && !line.is_directive(); ++i) {
          if (line.at(i + 1) == "(" && is_identifier_token(line.at(i))) names.emplace_back(line.at(i));
        }
      }
    }
  });
  return found;
}

}  // namespace rocroot
