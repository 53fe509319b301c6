#include "probe/scan/text_scan.h"

#include "base/containers.h"
#include "base/listing.h"
#include "formats/headers/source_text.h"
#include "model/source_kind.h"
#include "model/tree/tree.h"

namespace rocroot {
namespace {

constexpr std::string_view scanned_prefix = "__builtin_amdgcn_";

class TextScanner {
 public:
  explicit TextScanner(const std::string& file) : file_(file) {}

  TextScan scan(std::string_view text) {
    for_each_token_line(text, [&](const TokenLine& line) {
      if (line.is_directive()) {
        follow_directive(line);
      } else {
        may_open_guard_ = false;
      }
      const bool names_are_uses = !line.is_directive() || line.directive() == "define";
      if (names_are_uses && !contains(branches_, Branch::dead)) read_names(line);
    });
    return std::move(scan_);
  }

 private:
  enum class Branch { always, conditional, dead };

  // Keeps track of the open conditions.
  void follow_directive(const TokenLine& line) {
    const std::string_view directive = line.directive();
    const std::string possible_guard = possible_guard_;
    possible_guard_.clear();

    if (directive.starts_with("if")) {
      open_condition(line);
    } else if (directive.starts_with("el") && !branches_.empty()) {
      const bool is_rest_of_dead = branches_.back() == Branch::dead && directive == "else";
      branches_.back() = is_rest_of_dead ? Branch::always : Branch::conditional;
    } else if (directive == "endif" && !branches_.empty()) {
      branches_.pop_back();
    }
    if (directive != "define") return;

    const std::string_view macro = line.at(2);
    // An include guard is no condition.
    if (!possible_guard.empty() && macro == possible_guard) branches_.back() = Branch::always;
    if (macro.starts_with(scanned_prefix)) redefined_.emplace_back(macro);
  }

  void open_condition(const TokenLine& line) {
    const std::string_view condition = line.tokens.size() == 3 ? line.at(2) : "";
    Branch branch = Branch::conditional;
    if (condition == "0") branch = Branch::dead;
    if (condition == "1") branch = Branch::always;
    branches_.push_back(branch);
    if (may_open_guard_) possible_guard_ = line.macro_tested_as_undefined();
    if (!possible_guard_.empty()) may_open_guard_ = false;
  }

  void read_names(const TokenLine& line) {
    for (size_t i = 0; i < line.tokens.size(); ++i) {
      if (!line.at(i).starts_with(scanned_prefix)) continue;
      scan_.names_builtins = true;
      const bool is_pasted = line.at(i + 1) == "##";
      if (is_pasted) continue;

      const std::string name(line.at(i));
      const std::string_view caller = line.at(i - 1) == "(" ? line.at(i - 2) : "";
      if (caller.ends_with("is_invocable")) {
        add_once(scan_.invocable_tests, name);
      } else if (!caller.ends_with("has_builtin")) {
        const bool is_guarded = contains(branches_, Branch::conditional) || contains(redefined_, name);
        scan_.uses.push_back(
            {.builtin = name, .where = {file_, line.number_of(line.at(i))}, .guarded = is_guarded});
      }
    }
  }

  const std::string& file_;
  TextScan scan_;
  std::vector<Branch> branches_;
  Strings redefined_;           // builtins that the file defines as macros
  std::string possible_guard_;  // is one, if the next directive defines it
  bool may_open_guard_ = true;
};

}  // namespace

TextScan scan_text(std::string_view text, const std::string& file) {
  if (!has(text, scanned_prefix)) return {};
  return TextScanner(file).scan(text);
}

std::vector<fs::path> files_to_scan(const fs::path& path) {
  if (!fs::is_directory(path)) return {path.lexically_normal()};
  // A sysroot that was built inside the project is not its source.
  const auto is_source_folder = [&](const std::string& folder) {
    return !fs::path(folder).filename().native().starts_with('.') &&
           !status_of(path / folder / manifest_path);
  };
  std::vector<fs::path> files;
  for (const Listed& listed : list_folder(path, is_source_folder)) {
    if (source_kind(listed.path) != SourceKind::other && fs::is_regular_file(path / listed.path))
      files.push_back((path / listed.path).lexically_normal());
  }
  if (files.empty()) fail("{} holds no C, C++, HIP or OpenCL source to scan", printable(path.native()));
  return files;
}

Strings builtins_named_in(const fs::path& path) {
  Strings names;
  for (const fs::path& file : files_to_scan(path)) {
    const TextScan scan = scan_text(read_file(file, uint64_t{1} << 30), file);
    for (const BuiltinUse& use : scan.uses) names.push_back(use.builtin);
  }
  sort_unique(names);
  return names;
}

}  // namespace rocroot
