// The kernels of a library or program that is already built.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "model/finding.h"
#include "model/gpu/target.h"

namespace rocroot {

struct KernelResources {
  uint32_t vgpr = 0;
  uint32_t sgpr = 0;
  uint32_t scratch = 0;  // bytes for each thread
  uint32_t lds = 0;      // bytes for each block
  // Kernel records may lack these. Occupancy is also unknown for a GPU that occupancy.yaml does not list.
  std::optional<uint32_t> spills;       // registers of both kinds
  std::optional<uint32_t> vgpr_spills;  // the kind that costs: a scalar register is spilled to a vector one
  std::optional<uint32_t> occupancy;    // waves for each SIMD

  uint32_t costly_spills() const { return vgpr_spills.value_or(spills.value_or(0)); }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparisons that the compiler writes.
  bool operator==(const KernelResources& other) const = default;

  static void fields(auto& self, auto& field) {
    field("vgpr", self.vgpr);
    field("sgpr", self.sgpr);
    field("scratch", self.scratch);
    field("lds", self.lds);
    field.optional("spills", self.spills);
    field.optional("vgpr_spills", self.vgpr_spills);
    field.optional("occupancy", self.occupancy);
  }
};

// What the code of one kernel or function holds.
struct Instructions {
  uint64_t count = 0;
  uint64_t matrix = 0;
  uint64_t undecoded = 0;  // words that are no instruction to the LLVM that read them
  bool ends = false;
  bool traps = false;
  bool calls = false;
  std::map<std::string, uint64_t> used;  // the counts of those that were asked about

  // A kernel with no end cannot finish. It traps, or calls a function that does.
  bool only_traps() const { return !ends && (traps || calls); }

  static void fields(auto& self, auto& field) {
    field("count", self.count);
    field("matrix", self.matrix);
    field("undecoded", self.undecoded);
    field("ends", self.ends);
    field("traps", self.traps);
    field("calls", self.calls);
    field("used", self.used);
  }
};

struct Kernel {
  // Shared between GPUs, since a library may have 14,000 symbols of 600 characters for each of 27.
  std::shared_ptr<const std::string> symbol;
  KernelResources resources;
  uint32_t code_bytes = 0;
  bool is_stub = false;                              // its code has no room for any work
  std::shared_ptr<const Instructions> instructions;  // null unless it was decoded

  // rocPRIM has a kernel for each GPU, and compiles those for the other GPUs to nothing.
  bool is_empty() const { return is_stub && !only_traps(); }
  bool only_traps() const { return instructions && instructions->only_traps(); }
  bool does_work() const { return !is_empty() && !only_traps(); }
};

// One code object: the kernels of one source file, for one GPU.
struct GpuCode {
  std::string file;  // the library that it belongs to, even if it lies in a kpack
  Target target;
  uint64_t unit = 0;  // the same for the code objects of a file among which the runtime picks one
  std::vector<Kernel> kernels;
  std::vector<Instructions> functions;  // those that kernels call, if all code was decoded
  std::string not_decoded;              // why, if that was wanted and could not be done
};

struct KernelInventory {
  std::vector<GpuCode> code;
  Findings damage;
  Strings not_read;  // code that was seen and not understood

  void add(KernelInventory more);
};

// `target` is empty if the damage is not within one GPU's code.
Finding damaged_gpu_code(const std::string& path, const Target& target, const std::string& damage);
bool has_name_of_code_object(std::string_view path);
// Why each GPU's instructions were not decoded, or not all of them: one line for each reason.
Strings decoding_gaps(const std::vector<GpuCode>& code);
// Shorter names first, so that gfx90a comes before gfx1030.
bool gpu_order(const Target& one, const Target& other);

}  // namespace rocroot
