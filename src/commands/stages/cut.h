// The stage that cuts a recipe's outputs from its whole tree. They are still only in memory afterwards.
#pragma once

#include "base/staging.h"
#include "commands/stages/prepare.h"
#include "model/results/slimming.h"

namespace rocroot {

struct Output {
  const OutputSpec* spec = nullptr;
  Manifest manifest;
  Findings findings;  // from selecting its files and running its steps
  Inputs inputs;      // the user's files that its steps read, and the host's that were looked at
  SlimmingSummary slimming;
  Strings copied_from_host;
  std::string wheel_file;  // its name, if the output is a wheel
  bool is_whole = false;   // it has the recipe's whole tree, targets and requirements
};
using Outputs = std::vector<Output>;

// Every output of the recipe, or only those named. Throws if a name is not an output's.
std::vector<const OutputSpec*> chosen_outputs(const Recipe& recipe, const Strings& names = {});

// Slimming reads every fat library and changes no finding, so a command that writes no output can skip it.
enum class Slimming { as_in_recipe, skipped };

// `host` is the system that `add` copies libraries from; empty for this machine.
Outputs cut_outputs(const Recipe& recipe, const Manifest& whole, const std::vector<const OutputSpec*>& specs,
                    Staging& staging, const fs::path& host, Slimming slimming = Slimming::as_in_recipe);

// What a report lists as changed: the changes to the whole tree, then each output's own.
std::vector<Change> reported_edits(const Manifest& whole, const Outputs& outputs);

}  // namespace rocroot
