#include "probe/project/explain.h"

#include "base/containers.h"
#include "model/api/api.h"

namespace rocroot {
namespace {

// Compilers reword their messages from one version to the next, so the same line counts too.
bool is_same_error(const CompileError& now, const CompileError& before) {
  if (before.kind != CompileErrorKind::compile_error || before.where.file.empty()) return false;
  if (now.message == before.message) return true;
  return now.where.file == before.where.file && now.where.line == before.where.line;
}

// Both compilers put names between apostrophes.
std::set<std::string> quoted_names(std::string_view text) {
  std::set<std::string> names;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> parts = split(line, '\'');
    for (size_t quoted = 1; quoted < parts.size(); quoted += 2) {
      for (const std::string& name : words(parts[quoted], " :,()<>*&[]")) names.insert(name);
    }
  }
  return names;
}

bool is_named_by(const Difference& change, const std::string& words, const std::set<std::string>& names) {
  if (change.kind == DifferenceKind::header_removed || change.kind == DifferenceKind::header_broken) {
    const std::string header(after(change.name, "include/"));
    return !header.empty() && (names.contains(header) || has(words, change.name));
  }
  // Many structs have a field of one name. The compiler may know the struct as hipDeviceProp_tR0600.
  const bool is_field = has(change.name, ".");
  if (is_field && !has(words, before(change.name, "."))) return false;
  return names.contains(std::string(last_name_part(change.name)));
}

Strings explanations(const std::string& words, const Differences& changes) {
  const std::set<std::string> names = quoted_names(words);
  Strings found;
  for (const Difference& change : changes) {
    if (effect_of(change) == Effect::source && is_named_by(change, words, names))
      add_once(found, describe(change));
  }
  return found;
}

}  // namespace

std::set<std::string> new_causes(const std::vector<FailedPass>& now, const std::vector<FailedPass>& before) {
  std::map<std::pair<std::string, std::string>, std::vector<CompileError>> old_errors;
  for (const FailedPass& failure : before) append(old_errors[{failure.file, failure.pass}], failure.errors);

  std::set<std::string> causes;
  for (const FailedPass& failure : now) {
    const std::vector<CompileError>& earlier = old_errors[{failure.file, failure.pass}];
    for (size_t i = 0; i < failure.errors.size(); ++i) {
      const CompileError& error = failure.errors[i];
      const bool is_old =
          error.kind == CompileErrorKind::compile_error &&
          any_of(earlier, [&](const CompileError& each) { return is_same_error(error, each); });
      if (!is_old) causes.insert(failure.causes[i]);
    }
  }
  return causes;
}

void explain_by_changes(Finding& finding, const Differences& changes) {
  Strings found = explanations(finding.subject, changes);
  // For a call with too few arguments, only a note names the function.
  if (found.empty()) found = explanations(finding.detail, changes);
  if (!found.empty()) finding.hint = "the new release changed " + join_some(found, 2);
}

}  // namespace rocroot
