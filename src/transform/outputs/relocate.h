// Gives the binaries of a product search paths that find their libraries wherever the product is moved.
#pragma once

#include "model/manifest.h"
#include "transform/workspace/workspace.h"

namespace rocroot {

// `product` says what the workspace's tree is built to. `rocm_folder` is where ROCm's libraries are in it.
// `sdk_wheels` are those of AMD's wheels that lie beside the product, and hold the ROCm that it does not.
void relocate_product(Workspace& workspace, const Manifest& product, const TreePath& rocm_folder,
                      const Strings& sdk_wheels);

}  // namespace rocroot
