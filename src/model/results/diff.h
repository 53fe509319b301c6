// The results of `rocroot diff` and `rocroot bump`.
#pragma once

#include "model/difference.h"
#include "model/kernels/changes.h"
#include "model/manifest.h"
#include "model/results/release_summary.h"
#include "model/results/run.h"
#include "model/verdict.h"

namespace rocroot {

struct DiffResult {
  Verdict verdict;
  Strings notes;
  ReleaseSummary release;  // the new one
  Differences changes;
  std::optional<KernelChanges> kernels;  // with --kernels
  std::vector<NotCompared> not_compared;

  static void fields(auto& self, auto& field) {
    Verdict::fields(self.verdict, field);
    field.optional("notes", self.notes);
    ReleaseSummary::fields(self.release, field);
    field("changes", with_worse_kernels(self.changes, self.kernels));
    field.optional("kernel_changes", self.kernels);
    field.optional("not_compared", self.not_compared);
  }
};

// Whether the new release's hash was known from elsewhere, or taken from the download.
enum class PinTrust { checked, first_use };
constexpr auto names_of(PinTrust /*tag*/) {
  return std::to_array<std::string_view>({"checked", "first-use"});
}

struct BumpSummary {
  ManifestSource from;
  ManifestSource to;
  PinTrust pin = PinTrust::first_use;
  bool written = false;

  static void fields(auto& self, auto& field) {
    field("from", self.from);
    field("to", self.to);
    field("pin", self.pin);
    field("written", self.written);
  }
};

struct BumpResult {
  Verdict verdict;
  Strings notes;
  ReleaseSummary release;  // the new one
  ProbeTables probes;
  RunTable runs;
  Differences changes;
  std::optional<KernelChanges> kernels;  // with --kernels
  std::vector<NotCompared> not_compared;
  std::vector<Change> edits;
  BumpSummary bump;

  static void fields(auto& self, auto& field) {
    Verdict::fields(self.verdict, field);
    field.optional("notes", self.notes);
    ReleaseSummary::fields(self.release, field);
    ProbeTables::fields(self.probes, field);
    RunTable::fields(self.runs, field);
    field("changes", with_worse_kernels(self.changes, self.kernels));
    field.optional("kernel_changes", self.kernels);
    field.optional("not_compared", self.not_compared);
    field.optional("edits", self.edits);
    field("bump", self.bump);
  }
};

}  // namespace rocroot
