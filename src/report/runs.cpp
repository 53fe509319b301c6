// The table of what ran on which phantom GPU, and the page of `rocroot run`.
#include "base/containers.h"
#include "report/pages.h"
#include "report/sections.h"

namespace rocroot {
namespace {

std::string run_row_name(const RunCell& cell) {
  return cell.output.empty() ? cell.name : fmt::format("{} (in {})", cell.name, cell.output);
}

std::string run_cell_text(const RunCell& cell) {
  if (cell.status == CheckState::passed) return std::to_string(cell.kernels);
  return cell.status == CheckState::failed ? "FAILED" : "not run";
}

}  // namespace

void describe_runs(Document& document, const RunTable& runs) {
  if (runs.cells.empty()) return;
  Strings header{""};
  for (const RunCell& cell : runs.cells) add_once(header, cell.target.str());
  std::vector<Strings> rows{header};
  for (const RunCell& cell : runs.cells) {
    const size_t column = std::find(header.begin(), header.end(), cell.target.str()) - header.begin();
    // Two long commands may be shown alike.
    Strings* row = first_where(
        rows, [&](const Strings& each) { return each[0] == run_row_name(cell) && each[column].empty(); });
    if (!row) row = &rows.emplace_back(header.size(), "");
    row->front() = run_row_name(cell);
    (*row)[column] = run_cell_text(cell);
  }
  document.lead("Runs",
                "launches on a phantom GPU, where kernels are loaded and launched but compute nothing",
                Tone::plain);
  document.table(std::move(rows));
  for (const std::string& note : runs.notes) document.line(note);
}

Document lay_out(const RunResult& result, const Style& style) {
  Document document;
  describe_release(document, result.release);
  describe_runs(document, result.runs);
  describe_findings(document, result.verdict.findings, style);
  return concluded(document, result.verdict, {}, style);
}

}  // namespace rocroot
