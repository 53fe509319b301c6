// Cuts an output's Tensile data down to the types and layouts that its `gemm` names.
#pragma once

#include "model/recipe/recipe.h"
#include "model/results/slimming.h"
#include "transform/workspace/workspace.h"

namespace rocroot {

GemmSummary keep_only_gemm(Workspace& workspace, const GemmChoice& choice, const Where& where);

}  // namespace rocroot
