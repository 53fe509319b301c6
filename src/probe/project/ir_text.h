// Reads the unoptimized LLVM IR of a GPU compile for what a back end could still reject.
//
// The IR is read as text, since a release's LLVM is often newer than any that rocroot could be linked to.
#pragma once

#include <set>

#include "base/text.h"

namespace rocroot {

// One instruction in a function of its own, so that it can be compiled apart from its file.
struct LoneInstruction {
  std::string result_type;
  std::string definition;   // all that follows the function's name
  std::string declaration;  // of the intrinsic that it calls, if it does
  bool is_assembly = false;

  // The definition spells out all the rest.
  bool operator<(const LoneInstruction& other) const { return definition < other.definition; }
};

struct IrSurvey {
  // The distinct inline assembly, intrinsic calls and atomic operations.
  std::set<LoneInstruction> instructions;
  // It has a symbol with no definition, an array of variable size, or an address in one segment of memory
  // where only another may be allowed.
  bool has_doubtful_code = false;
  // Upper bounds, in bytes, for any one kernel with all that it calls.
  uint64_t shared_memory = 0;
  uint64_t stack = 0;
};

IrSurvey survey_ir(std::string_view ir);
// A module that holds these instructions.
std::string module_of(const std::vector<LoneInstruction>& instructions);

}  // namespace rocroot
