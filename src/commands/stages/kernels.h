// The stage that reads the kernels of a tree.
#pragma once

#include "formats/device/kernel_reader.h"
#include "model/tree/tree.h"
#include "model/verdict.h"

namespace rocroot {

// Those of the libraries, programs and code objects that `wants` takes, or of all.
KernelInventory read_tree_kernels(const Tree& tree, const KernelQuery& query, GpuDecoder& decoder,
                                  const std::function<bool(const TreePath&)>& wants = {});

// For a GpuDecoder. The tree must outlive it.
std::function<std::string()> release_llvm_finder(const Tree& tree);

// The inventory's damage, and how much was looked at for it.
CheckResults damage_results(const KernelInventory& inventory);

}  // namespace rocroot
