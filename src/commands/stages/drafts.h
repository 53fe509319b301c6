// The stage that writes the outputs, their archives and their pins as drafts, and then publishes them.
#pragma once

#include "commands/stages/trial.h"
#include "model/results/build.h"
#include "publish/output_folder.h"

namespace rocroot {

using OutputSpecs = std::vector<const OutputSpec*>;

// Throws if something that rocroot did not make is where one of the outputs will go.
void check_way_is_clear(OutputFolder& folder, const OutputSpecs& specs);

struct Published {
  std::vector<OutputSummary> outputs;
  Strings notes;
};

// It takes the staging over, since each staged file is moved into an output or deleted.
Published publish_outputs(const RecipeTrial& trial, Staging&& staging, OutputFolder& folder);

// The output's archive and pins, if it has them.
Strings files_of(const OutputSpec& spec);
// The time of every member of an archive, from SOURCE_DATE_EPOCH.
uint64_t archive_time();

}  // namespace rocroot
