// Tells ROCm's own libraries from others, by data/rocm-libraries.yaml.
#pragma once

#include "model/facts/file_facts.h"

namespace rocroot {

// What the tables about ROCm call this library, such as "librocblas.so", also if it has been renamed.
std::string identity_of(const TreePath& path, const ElfFacts& elf);

// These take a file name or a SONAME, of any version.
bool is_rocm_library(std::string_view name);
// Which of AMD's rocm-sdk wheels holds it: "core" or "libraries". Empty if it is not ROCm's.
std::string sdk_wheel_of(std::string_view name);

bool is_rocm_library(const TreePath& path, const Entry& entry);
bool is_rocm_symbol(std::string_view symbol);
// Whether the path lies in one of the _rocm_sdk_* folders of a site-packages folder.
bool is_in_sdk_wheel(const TreePath& path);
// "ROCm 6" if the SONAMEs include libamdhip64.so.6, and just "ROCm" if they do not tell.
std::string release_that_has(const Strings& sonames);

}  // namespace rocroot
