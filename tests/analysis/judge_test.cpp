// The judge is a pure function, so these tests call it with made-up findings.
#include "analysis/judge/judge.h"
#include "base/json.h"
#include "support/sandbox.h"

namespace rocroot {
namespace {

Finding fault(Check check, std::string path = "lib/liba.so.1", bool is_used = false) {
  return {.check = check,
          .is_used = is_used,
          .path = std::move(path),
          .message = "is wrong",
          .subject = "libgone.so.2"};
}

Finding weighing(Finding finding, Weight weight) {
  finding.weight = weight;
  return finding;
}

Finding judged_as(Finding finding, Severity severity) {
  finding.severity = severity;
  return finding;
}

// "error", "warning note", or "" for none.
std::string severities_in(const Verdict& verdict) {
  Strings names;
  for (const Finding& finding : verdict.findings) names.emplace_back(name_of(finding.severity));
  return join(names, " ");
}

}  // namespace

TEST_CASE("the judge weighs a finding by use and blame and waivers and baseline and strictness") {
  struct Row {
    const char* story;
    Finding finding;
    std::optional<Findings> before_recipe;
    Policy policy;
    const char* severities;
    Result result;
  };
  const Finding unused = fault(Check::needed_missing);
  const Finding used = fault(Check::needed_missing, unused.path, true);
  const Finding in_next_release = fault(Check::needed_missing, "lib/other/liba.so.2");
  const Waiver waiver{.check = Check::needed_missing, .path = "lib/liba*", .reason = "known"};
  const Waiver other_waiver{.check = Check::needed_missing, .subject = "libother*", .reason = "known"};
  const Findings clean;

  const std::vector<Row> rows{
      {"nothing requires it", unused, {}, {}, "warning", Result::pass},
      {"it is required", used, {}, {}, "error", Result::fail},
      {"its check is always an error", fault(Check::link_escape), {}, {}, "error", Result::fail},
      {"its check is never one", fault(Check::exec_stack, "lib/x", true), {}, {}, "warning", Result::pass},
      {"it states its own weight", weighing(used, Weight::note), {}, {}, "note", Result::pass},
      {"the recipe caused it", unused, clean, {}, "error", Result::fail},
      {"the release had it", unused, Findings{unused}, {}, "warning", Result::pass},
      {"no recipe can cause it", fault(Check::exec_stack), clean, {}, "warning", Result::pass},
      {"it is a declared gap", weighing(unused, Weight::warning), clean, {}, "warning", Result::pass},
      {"strict", unused, {}, {.strict = true}, "error", Result::fail},
      {"waived", used, {}, {.waivers = {waiver}}, "note", Result::pass},
      {"waived and strict", used, {}, {.waivers = {waiver}, .strict = true}, "note", Result::pass},
      {"the waiver is for another subject",
       used,
       {},
       {.waivers = {other_waiver}},
       "error warning",
       Result::fail},
      {"such a waiver cannot be judged here",
       unused,
       {},
       {.unjudged_waivers = {other_waiver}, .why_unjudged = "partial"},
       "warning",
       Result::pass},
      {"the baseline has it under another version",
       unused,
       {},
       {.baseline = {judged_as(in_next_release, Severity::warning)}, .strict = true},
       "",
       Result::pass},
      {"it is worse than in the baseline",
       used,
       {},
       {.baseline = {judged_as(unused, Severity::warning)}},
       "error",
       Result::fail},
  };
  for (const Row& row : rows) {
    INFO(row.story);
    const Examination examination{.results = {{row.finding}, {{row.finding.check, 1}}},
                                  .before_recipe = row.before_recipe};
    const Verdict verdict = judge({examination}, row.policy);
    CHECK(severities_in(verdict) == row.severities);
    CHECK(verdict.result == row.result);
  }
}

TEST_CASE("every check passes only for what it covered") {
  struct Row {
    const char* story;
    std::vector<Coverage> runs;
    CheckState state;
    const char* reason;
    Result result;
  };
  const std::vector<Row> rows{
      {"it examined something", {{.examined = 3}}, CheckState::passed, "", Result::pass},
      {"there was nothing", {{.if_none = "none"}}, CheckState::skipped, "none", Result::pass},
      {"there was nothing, and it was asked for",
       {{.if_none = "none", .was_asked_for = true}},
       CheckState::skipped,
       "none",
       Result::error},
      {"it left something out",
       {{.examined = 3, .left_out = "gap"}},
       CheckState::skipped,
       "gap",
       Result::pass},
      {"it left something out, and was asked for",
       {{.examined = 3, .left_out = "gap", .was_asked_for = true}},
       CheckState::skipped,
       "gap",
       Result::error},
      {"one output had nothing to examine",
       {{.if_none = "none"}, {.examined = 1}},
       CheckState::passed,
       "",
       Result::pass},
      {"one output left something out",
       {{.examined = 1}, {.left_out = "gap"}},
       CheckState::skipped,
       "gap",
       Result::pass},
  };
  for (const CheckTraits& traits : all_checks()) {
    for (const Row& row : rows) {
      INFO(traits.name << ": " << row.story);
      Examinations examinations;
      for (Coverage run : row.runs) {
        run.check = traits.check;
        examinations.push_back({{.coverage = {run}}});
      }
      const Verdict verdict = judge(examinations, {});
      REQUIRE(verdict.checks.size() == 1);
      CHECK(verdict.checks[0].status == row.state);
      CHECK(verdict.checks[0].reason == row.reason);
      CHECK(verdict.result == row.result);
    }
  }
}

TEST_CASE("a fault that two outputs share is reported once at its worst") {
  const Verdict verdict = judge({{{{fault(Check::needed_missing)}}, "sdk"},
                                 {{{fault(Check::needed_missing, "lib/liba.so.1", true)}}, "runtime"}},
                                {});
  REQUIRE(severities_in(verdict) == "error");
  CHECK(verdict.findings[0].output == "runtime");
}

TEST_CASE("a tree that no output ships counts only for errors in what is required") {
  const Findings findings{fault(Check::link_escape, "unused"), fault(Check::link_escape, "used", true),
                          fault(Check::exec_stack, "used", true)};
  const Verdict verdict = judge({{.results = {findings}, .counts_only_required = true}}, {});
  REQUIRE(severities_in(verdict) == "error");
  CHECK(verdict.findings[0].path == "used");
}

TEST_CASE("a waiver is not stale if its check was not finished") {
  const Policy policy{.waivers = {{.check = Check::builtin, .reason = "known"}}};
  CHECK(severities_in(judge({{{.coverage = {{.check = Check::builtin, .left_out = "not run"}}}}}, policy))
            .empty());
  CHECK(severities_in(judge({{{.coverage = {{Check::builtin, 1}}}}}, policy)) == "warning");
}

}  // namespace rocroot
