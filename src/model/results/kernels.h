// The result of `rocroot kernels`.
#pragma once

#include "model/kernels/matching.h"
#include "model/verdict.h"

namespace rocroot {

// A kernel as the JSON report lists it.
struct ListedKernel : PlacedKernel {
  static void fields(auto& self, auto& field) {
    field("name", *self.kernel->symbol);
    field("file", self.code->file);
    field("target", self.code->target);
    KernelResources::fields(self.kernel->resources, field);
    field("code_bytes", self.kernel->code_bytes);
    if (!self.kernel->instructions) return;
    field("instructions", self.kernel->instructions->count);
    field.optional("uses", self.kernel->instructions->used);
    field.optional("only_traps", self.kernel->only_traps());
  }
};

struct KernelsResult {
  Verdict verdict;
  Strings notes;
  std::vector<GpuCode> code;
  std::string uses;  // if it is set, only the kernels that hold such an instruction are listed
  Strings not_checked;

  bool lists(const Kernel& kernel) const {
    return uses.empty() || (kernel.instructions && !kernel.instructions->used.empty());
  }

  std::vector<ListedKernel> listed() const {
    std::vector<ListedKernel> kernels;
    for (const GpuCode& object : code) {
      for (const Kernel& kernel : object.kernels) {
        if (lists(kernel)) kernels.push_back({{&object, &kernel}});
      }
    }
    return kernels;
  }

  static void fields(auto& self, auto& field) {
    Verdict::fields(self.verdict, field);
    field.optional("notes", self.notes);
    field.optional("not_checked", self.not_checked);
    field("kernels", self.listed());
  }
};

}  // namespace rocroot
