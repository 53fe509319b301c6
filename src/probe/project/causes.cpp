#include "probe/project/causes.h"

#include <set>

#include "base/containers.h"

namespace rocroot {
namespace {

struct Cause {
  const CompileError* first_error = nullptr;
  const Pass* first_pass = nullptr;
  std::set<fs::path> files;
  std::set<std::pair<std::string, int>> places;
  Targets targets;
  bool is_on_host = false;
};

std::string hint_for(CompileErrorKind kind) {
  switch (kind) {
    case CompileErrorKind::missing_header:
      return "if the build generates this header, run that step first; else install what provides it";
    case CompileErrorKind::missing_rocm_header:
      return "the release has no header of this name; include its successor, or ship its package";
    case CompileErrorKind::missing_source:
      return "if the build generates it, run that step first; else make the database again, or exclude the "
             "file";
    case CompileErrorKind::from_host:
      return "the build would fail on a machine without it; use a file that the release has, or ship this "
             "one";
    default:
      return "change the code for this release or GPU, or keep to a release that compiles it";
  }
}

// "in 90 files, for the host, gfx90a and gfx1100".
std::string extent_of(const Cause& cause) {
  Strings sides = target_names(cause.targets);
  if (cause.is_on_host) sides.insert(sides.begin(), "the host");
  std::string listed = sides.back();
  sides.pop_back();
  if (!sides.empty()) listed = join(sides) + " and " + listed;
  const std::string files = cause.files.size() == 1 ? printable(shown_path(*cause.files.begin()))
                                                    : counted(cause.files.size(), "file");
  return fmt::format("in {}, for {}", files, listed);
}

Finding finding_of(const Cause& cause, const Where& rule) {
  const CompileError& error = *cause.first_error;
  Finding finding{.check = Check::project,
                  .message = fmt::format("{}, {}", error.message, extent_of(cause)),
                  .hint = hint_for(error.kind),
                  .subject = error.message,
                  .kind = std::string(name_of(error.kind)),
                  .detail = error.words,
                  .command = cause.first_pass->outcome.value_or(PassOutcome()).command,
                  .where = rule};
  if (!error.where.file.empty()) finding.where = {shown_path(error.where.file), error.where.line};
  for (const auto& [file, line] : cause.places) finding.places.push_back(fmt::format("{}:{}", file, line));
  if (finding.places.size() == 1) finding.places.clear();
  // A waiver for one file or target must not hide the same error in others.
  if (cause.files.size() == 1) finding.path = shown_path(*cause.files.begin());
  if (cause.targets.size() == 1 && !cause.is_on_host) finding.target = cause.targets[0];
  return finding;
}

class CauseList {
 public:
  Cause& cause_of(const CompileError& error, const Pass& pass) {
    const std::pair place(error.where.file, error.where.line);
    size_t position = causes_.size();
    if (const size_t* same_message = lookup(by_message_, error.message)) {
      position = *same_message;
    } else if (const size_t* same_line = lookup(by_place_, place)) {
      position = *same_line;
    } else {
      causes_.push_back({&error, &pass});
    }
    by_message_.try_emplace(error.message, position);
    if (!error.where.file.empty()) by_place_.try_emplace(place, position);
    return causes_[position];
  }

  const std::vector<Cause>& all() const { return causes_; }

 private:
  std::vector<Cause> causes_;
  std::map<std::string, size_t> by_message_;
  std::map<std::pair<std::string, int>, size_t> by_place_;
};

}  // namespace

ProjectCauses group_by_cause(const std::vector<Pass>& passes, const Where& rule) {
  ProjectCauses grouped;
  CauseList causes;
  for (const Pass& pass : passes) {
    if (!pass.outcome || pass.outcome->errors.empty()) continue;
    FailedPass failure{.file = shown_path(pass.unit->file),
                       .pass = pass.target.empty() ? "host" : pass.target.str(),
                       .errors = pass.outcome->errors};
    for (const CompileError& error : pass.outcome->errors) {
      Cause& cause = causes.cause_of(error, pass);
      cause.files.insert(pass.unit->file);
      if (!error.where.file.empty()) cause.places.emplace(shown_path(error.where.file), error.where.line);
      if (pass.target.empty()) {
        cause.is_on_host = true;
      } else {
        add_once(cause.targets, pass.target);
      }
      failure.causes.push_back(cause.first_error->message);
    }
    grouped.failures.push_back(std::move(failure));
  }
  for (const Cause& cause : causes.all()) grouped.findings.push_back(finding_of(cause, rule));
  return grouped;
}

}  // namespace rocroot
