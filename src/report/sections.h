// The parts that several reports share.
#pragma once

#include "model/gpu/device_row.h"
#include "model/kernels/changes.h"
#include "model/probe_results.h"
#include "model/results/release_summary.h"
#include "model/results/run.h"
#include "model/verdict.h"
#include "report/document.h"
#include "report/style.h"

namespace rocroot {

void describe_release(Document& document, const ReleaseSummary& release);
void describe_findings(Document& document, const Findings& findings, const Style& style);
// The table of builtins and targets is cut off after `most_rows`.
constexpr size_t most_table_rows = 20;
void describe_builtins(Document& document, const ProbeTables& probes, const Style& style,
                       size_t most_rows = most_table_rows);
void describe_kernel_changes(Document& document, const std::optional<KernelChanges>& changes,
                             const Style& style);
void describe_kernels(Document& document, const std::vector<KernelUsage>& kernels, const Style& style);
void describe_runs(Document& document, const RunTable& runs);
// With no `targets`, it has a column for each GPU that some row has code for.
void describe_device_code(Document& document, const std::vector<DeviceRow>& device_code, Targets targets,
                          const Style& style);
// The checks that were skipped, and anything else in `more` that the reader should not take for checked.
void describe_unchecked(Document& document, const Verdict& verdict, const Style& style,
                        const Strings& more = {});
void describe_notes(Document& document, const Strings& notes);
// The first row is the header. Rows past `most_rows` are counted instead.
void add_table(Document& document, std::vector<Strings> rows, size_t most_rows);

// "2 errors", "1 warning", and how many are waived.
Strings finding_counts(const Verdict& verdict);
// Adds the line that says PASS, FAIL or ERROR and then the `summary`. A pull request is read from the top and
// a terminal from the bottom, so the line goes first in Markdown and last in text.
Document with_verdict(const Document& body, Result result, const std::string& summary, const Style& style);
// The same for a command whose summary is the counts of its findings, after its skipped checks and notes.
Document concluded(Document body, const Verdict& verdict, const Strings& notes, const Style& style);

}  // namespace rocroot
