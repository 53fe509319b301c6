// What a new build did to its kernels, with the costliest change first.
#pragma once

#include "model/difference.h"
#include "model/kernels/matching.h"
#include "model/probe_results.h"

namespace rocroot {

// Kernels that a probe measured, in the form in which built ones are compared.
std::vector<GpuCode> as_gpu_code(const std::vector<KernelUsage>& kernels);

// Roughly how much slower the change makes the kernel. It is 0 unless the kernel now only traps, lost its
// matrix instructions, spills or uses scratch more, or lost occupancy.
double cost_of(const KernelPair& pair);

struct FigureChange {
  std::string name;
  uint64_t from = 0;
  uint64_t to = 0;
  bool costs_speed = false;
};

// Each figure that both kernels have, and that differs. Those that cost speed come first.
std::vector<FigureChange> figure_changes(const KernelPair& pair);
// "spills 0 -> 12, vgpr 32 -> 40"
std::string describe(const std::vector<FigureChange>& changes);

struct WorseKernel {
  std::string symbol;
  std::string name;  // as plain_kernel_name() gives it
  std::string file;
  Target target;
  bool now_only_traps = false;
  std::vector<FigureChange> figures;  // the first few of those that cost speed

  // "vgpr spills 0 -> 668, scratch 0 -> 1200"
  std::string loss() const { return now_only_traps ? "it now only traps" : describe(figures); }
};

// Each count is of one kernel on one GPU.
struct KernelChanges {
  std::vector<WorseKernel> worse;
  size_t compared = 0;
  size_t better = 0;
  size_t more_registers = 0;  // or more LDS, at no cost
  size_t gone = 0;
  size_t added = 0;
  Strings not_checked;

  static void fields(auto& self, auto& field) {
    field("compared", self.compared);
    field("worse", self.worse.size());
    field("better", self.better);
    field("more_registers", self.more_registers);
    field("gone", self.gone);
    field("added", self.added);
    field.optional("not_checked", self.not_checked);
  }
};

KernelChanges sum_up(const KernelMatches& matches);
// Puts a `kernel-worse` change for each worse kernel before the others.
Differences with_worse_kernels(const Differences& others, const std::optional<KernelChanges>& kernels);
// "14107 compared: 3 worse, 12 better, 40 with a few more registers; 2 gone"
std::string describe(const KernelChanges& changes);
// A line for each of the first `most` kernels, on the GPU where it lost most. So that one template cannot
// fill them all, its later instances are passed over unless there is room for every kernel. A last line
// counts the rest.
Strings worse_kernel_lines(const std::vector<WorseKernel>& worse, size_t most);

}  // namespace rocroot
