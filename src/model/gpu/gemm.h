// The kinds of matrix multiplication that Tensile has kernels for, and a user's choice among them.
#pragma once

#include <optional>

#include "base/text.h"

namespace rocroot {

struct GemmKind {
  std::string type;    // of the matrices that are multiplied, one of gemm_types()
  std::string layout;  // for A and then B: N as stored, T transposed, or C transposed and conjugated

  bool operator==(const GemmKind& other) const = default;
  bool operator<(const GemmKind& other) const;
};

const Strings& gemm_types();
const Strings& gemm_layouts();

// Reads it from a name such as TensileLibrary_Type_HH_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx1100.co.
// Empty for a file that every kind needs, or whose type is not known here.
std::optional<GemmKind> gemm_kind_of(std::string_view file_name);

// A recipe's `gemm`. An empty list keeps all.
struct GemmChoice {
  Strings types;
  Strings layouts;

  bool empty() const { return types.empty() && layouts.empty(); }
  bool keeps(const GemmKind& kind) const;
  // As a recipe has it: "gemm: {types: [f16, f32], layouts: [TN]}".
  std::string line() const;
};

// From what a user typed, in any case. Throws on a word that is no type or layout.
std::string parse_gemm_type(std::string_view typed);
std::string parse_gemm_layout(std::string_view typed);
// The narrowest choice that keeps all of these.
GemmChoice gemm_choice_covering(const std::vector<GemmKind>& kinds);

}  // namespace rocroot
