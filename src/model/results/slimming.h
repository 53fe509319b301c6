// What a build reports of slimming.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rocroot {

// A fat file that ships with code for other GPUs, though the recipe asked for that to go.
struct UnslimmedFile {
  std::string path;
  uint64_t other_gpu_bytes = 0;
  std::string reason;

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("other_gpu_bytes", self.other_gpu_bytes);
    field("reason", self.reason);
  }
};

// A file that ships with debug information, though the recipe asked for that to go.
struct UnstrippedFile {
  std::string path;
  std::string reason;

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("reason", self.reason);
  }
};

// What an output's `gemm` did.
struct GemmSummary {
  uint64_t saved_bytes = 0;
  std::vector<std::string> dropped;  // as "f16, f32 in NN, TT"
  std::vector<std::string> uncut;    // folders of Tensile data whose index does not allow it

  static void fields(auto& self, auto& field) {
    field("saved_bytes", self.saved_bytes);
    field("dropped", self.dropped);
    field.optional("uncut", self.uncut);
  }
};

struct SlimmingSummary {
  bool drops_gpus = false;  // some file has lost the code of other GPUs
  std::vector<UnslimmedFile> unslimmed;
  std::vector<UnstrippedFile> unstripped;
  std::optional<GemmSummary> gemm;

  static void fields(auto& self, auto& field) {
    field.optional("is_slim", self.drops_gpus);
    field.optional("unslimmed", self.unslimmed);
    field.optional("unstripped", self.unstripped);
    field.optional("gemm", self.gemm);
  }
};

}  // namespace rocroot
