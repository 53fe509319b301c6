// Finds, for each kernel of an old build, the kernel of a new build that takes its place.
#pragma once

#include "model/kernels/kernel.h"

namespace rocroot {

struct PlacedKernel {
  const GpuCode* code = nullptr;
  const Kernel* kernel = nullptr;
};

struct KernelPair {
  PlacedKernel old;
  PlacedKernel fresh;
};

// It points into the code that was matched.
struct KernelMatches {
  std::vector<KernelPair> pairs;
  std::vector<PlacedKernel> gone;
  std::vector<PlacedKernel> added;
};

KernelMatches match_kernels(const std::vector<GpuCode>& old, const std::vector<GpuCode>& fresh);

}  // namespace rocroot
