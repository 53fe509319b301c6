// The stage that runs a recipe's probes with the release's own compiler.
#pragma once

#include "analysis/judge/judge.h"
#include "commands/stages/cut.h"
#include "probe/probe.h"

namespace rocroot {

struct RecipeProbes {
  Examinations examinations;
  ProbeTables tables;  // of all the trees together
  std::string clang;   // its full version, if it was run
  // Every path outside the release that a compile read or looked for, with its fingerprint from before that.
  Inputs inputs;
  // What --update-records is to write. The command calls write_records(), if it passes.
  std::vector<RecordsUpdate> records;

  // The recipe's own rules are run on the whole tree, and an output's on that output.
  ProbeTables of_whole;
  std::map<std::string, ProbeTables> by_output;

  // `output` labels the findings; it is empty for the whole tree.
  void add(const ProbeResults& results, const std::string& output);
};

// The compiler runs from views of the trees in `folder`, never from a folder that will be published.
RecipeProbes probe_recipe(const Recipe& recipe, const Manifest& whole, const Outputs& outputs,
                          const fs::path& folder, const RunOptions& options);

// The manifest with the probes' results in it: the whole tree's, and those of the output that is named.
Manifest with_probes(Manifest manifest, const RecipeProbes& probes, const std::string& output = "");

// Says of each probe that the block asks for that it was not run.
Examination skipped_probes(const Requirements& require, const std::string& reason);

// A digest of all that a tree holds, by which its compiler is known before it is unpacked.
std::string origin_of(const Tree& tree);
// The clang of a tree, which is written to `folder` when it is first needed. The tree must outlive it.
Compiler compiler_in_copy(const Tree& tree, const fs::path& folder, const RunOptions& options,
                          bool is_for_drivers = false);
// The clang of a tree that lies in `root`. Throws if it has none.
CompilerLocation compiler_of_tree(const Tree& tree, const fs::path& root, bool is_temporary);

}  // namespace rocroot
