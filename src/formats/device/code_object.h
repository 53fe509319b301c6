// Reads the kernels of a GPU code object: what the compiler recorded about each, and where its code is.
#pragma once

#include <string_view>
#include <vector>

#include "model/kernels/kernel.h"

namespace rocroot {

struct CodeObjectKernel {
  std::string_view symbol;
  KernelResources resources;
  std::string_view code;
};

// Its views point into the bytes that were read.
struct CodeObject {
  Target target;
  std::vector<CodeObjectKernel> kernels;    // in the order of the metadata
  std::vector<std::string_view> functions;  // the code of those that are no kernels
};

// Whether it starts as an ELF file for an AMD GPU does.
bool is_code_object(std::string_view bytes);
// Whether it is a kind of GPU code that has no figures to read: bitcode, SPIR-V, or a code object of
// version 2.
bool is_code_without_figures(std::string_view bytes);
// It may be linked or not. `otherwise` is its target if it states none. Throws if it is damaged.
CodeObject read_code_object(std::string_view bytes, const Target& otherwise);

}  // namespace rocroot
