// Lets a build do nothing when all that the last one read and wrote is unchanged.
#pragma once

#include "commands/stages/drafts.h"

namespace rocroot {

// The last passing build of these outputs of one recipe into one folder, as the cache knows it.
class LastBuild {
 public:
  LastBuild(const Recipe& recipe, OutputFolder& folder, OutputSpecs specs, const RunOptions& options);

  // It also writes --manifest, as that build would have.
  std::optional<BuildResult> result_if_unchanged() const;
  // For a build that has just published. `inputs` have their fingerprints from before they were read.
  void remember(Inputs inputs, const RecipeTrial& trial, const BuildResult& result);

 private:
  OutputFolder& folder_;
  OutputSpecs specs_;
  const RunOptions& options_;
  Strings key_;  // stands for all that the build rests on, other than files
};

}  // namespace rocroot
