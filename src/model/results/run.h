// The result of `rocroot run`, and the table of runs that `build` and `bump` show too.
#pragma once

#include "model/results/release_summary.h"
#include "model/verdict.h"

namespace rocroot {

// One library's first calls, or one command, on one phantom GPU.
struct RunCell {
  std::string name;
  Target target;
  CheckState status = CheckState::passed;
  uint64_t kernels = 0;  // how many launches the GPU was given
  std::string output;    // the recipe's output that it ran from, if there are several

  static void fields(auto& self, auto& field) {
    field("name", self.name);
    field("target", self.target);
    field("status", self.status);
    field("kernels", self.kernels);
    field.optional("output", self.output);
  }
};

struct RunTable {
  std::vector<RunCell> cells;
  Strings notes;

  static void fields(auto& self, auto& field) {
    field.optional("runs", self.cells);
    field.optional("run_notes", self.notes);
  }
};

struct RunResult {
  Verdict verdict;
  ReleaseSummary release;
  RunTable runs;

  static void fields(auto& self, auto& field) {
    Verdict::fields(self.verdict, field);
    ReleaseSummary::fields(self.release, field);
    RunTable::fields(self.runs, field);
  }
};

}  // namespace rocroot
