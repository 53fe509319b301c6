// Has LLVM decode GPU code.
//
// That is done in other processes, for three reasons. LLVM's disassembler can crash on damaged code. It ends
// its process when it is given a GPU that it does not know. And the release's own LLVM may be needed, which
// is the input's code. Loading libLLVM only there also keeps it out of the start of every other command.
#pragma once

#include <array>
#include <mutex>

#include "base/process.h"
#include "formats/device/disassembler.h"

namespace rocroot {

struct DecodedCode {
  std::vector<Instructions> functions;
  std::string failure;  // if it is set, there are no functions
};

// It may be used from several threads.
class GpuDecoder {
 public:
  // `uses` is the wildcard of the instructions to count by name. `find_release_llvm` is called once, and only
  // if this machine's LLVM falls short. It returns the path of a libLLVM, or nothing.
  explicit GpuDecoder(std::string uses = "", std::function<std::string()> find_release_llvm = {});

  DecodedCode decode(const Target& target, const std::vector<std::string_view>& functions);
  // The bytes of the instruction that ends a kernel on this GPU, which are learnt from the last words of
  // these kernels. Empty if none of them, and none that was given before, has it there.
  std::string end_instruction(const Target& target, const std::vector<std::string_view>& kernels);

 private:
  enum Llvm { of_machine, of_release };

  DecodeAnswer best_answer(const std::string& request);
  DecodeAnswer ask(Llvm llvm, const std::string& request);
  bool has_release_llvm();

  std::string uses_;
  std::function<std::string()> find_release_llvm_;
  std::once_flag sought_release_llvm_;
  std::array<std::string, 2> libraries_;

  std::mutex mutex_;  // for the rest
  std::array<std::vector<std::unique_ptr<Helper>>, 2> idle_;
  std::map<std::string, std::string, std::less<>> failures_;  // by processor, those that would only repeat
  std::map<std::string, std::string, std::less<>> end_instructions_;
};

}  // namespace rocroot
