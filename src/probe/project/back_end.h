// Tells from a compile's unoptimized IR whether the rest of that compile could fail.
//
// Optimizing takes most of a build's time, and few files can fail there. So each distinct piece of assembly
// and each intrinsic is given to the back end by itself, once for a GPU, and the IR shows the other doubts.
// A doubt is never a verdict: the file is then compiled for real, since the optimizer may remove its cause.
#pragma once

#include "model/probe_results.h"
#include "probe/compile/session.h"
#include "probe/project/ir_text.h"

namespace rocroot {

// It may be used from several threads.
class BackEndScreen {
 public:
  explicit BackEndScreen(CompileSession& session) : session_(session) {}

  // `flags` are those that the IR was made with. No target means the host.
  bool has_doubts(std::string_view ir, const Strings& flags, const Target& target);

 private:
  bool accepts_all(const std::set<LoneInstruction>& instructions, const Strings& flags, const Target& target);

  CompileSession& session_;
  std::mutex mutex_;
  std::map<Strings, std::set<LoneInstruction>> accepted_by_flags_;
};

// Whether these flags make errors of the warnings that only an optimizer or a back end gives.
bool has_late_errors(const Strings& flags);

// What the device linker would say of this relocatable code object: an error for each symbol that it lacks.
// Not every release ships that linker.
std::vector<CompileError> undefined_symbol_errors(const std::string& code_object);

}  // namespace rocroot
