// Makes an ELF file smaller: takes out the code objects of other GPUs, and debug information.
#pragma once

#include <optional>

#include "formats/slim/pieces.h"
#include "model/gpu/target.h"

namespace rocroot {

struct SlimChoice {
  Targets targets;  // empty to keep the code of every GPU
  bool strips_host = false;
  bool strips_code_objects = false;

  bool operator<(const SlimChoice& other) const;
};

// Whether the HIP runtime could pick this entry of a bundle on one of the targets. It errs towards yes.
bool is_kept_by_slimming(const Target& code, const Targets& targets);

// Empty if there is nothing to take out. The result borrows from `original`, and the code objects that go
// are not read. If it cannot be done safely, it throws an Error that says why.
std::optional<Pieces> slim_file(std::string_view original, const SlimChoice& choice);

}  // namespace rocroot
