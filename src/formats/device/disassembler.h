// The process in which LLVM decodes GPU code. formats/device/decoder.h starts it, and says why it is apart.
#pragma once

#include "model/kernels/kernel.h"

namespace rocroot {

// As the first argument, it makes rocroot that process. The others are those of serve_disassembler().
constexpr std::string_view disassembler_argument = "--serve-disassembler";

struct DecodeRequest {
  std::string processor;
  std::string code;  // of all the functions, end to end
  std::vector<uint64_t> sizes;

  static void fields(auto& self, auto& field) {
    field("processor", self.processor);
    field("code", self.code);
    field("sizes", self.sizes);
  }
};

struct DecodeAnswer {
  enum class Status { decoded, no_llvm, unknown_gpu, crashed };

  Status status = Status::crashed;
  std::vector<Instructions> functions;

  static void fields(auto& self, auto& field) {
    field("status", self.status);
    field("functions", self.functions);
  }
};

// Answers requests until there are no more. `library` is the path of a libLLVM, or empty for this machine's
// newest. `uses` is the wildcard of the instructions to count by name.
void serve_disassembler(const std::string& library, const std::string& uses);

}  // namespace rocroot
