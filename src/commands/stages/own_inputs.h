// Keeps a build from replacing what it is built from.
#pragma once

#include "commands/stages/drafts.h"

namespace rocroot {

// The files that the recipe names, each with its fingerprint of now.
Inputs inputs_of(const Recipe& recipe);

// These throw if publishing the outputs in `folder` would replace, remove or add to one of the `inputs`.
// Only the second knows the names of wheels.
void refuse_to_spoil_inputs(const Recipe& recipe, const Inputs& inputs, const fs::path& folder,
                            const OutputSpecs& specs);
void refuse_to_spoil_inputs(const Inputs& inputs, const fs::path& folder, const Outputs& outputs);

}  // namespace rocroot
