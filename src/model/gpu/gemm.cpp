// Tensile names a file for the problem that its kernels solve:
//
//   TensileLibrary_Type_BS_HPA_Contraction_l_Alik_BjlkC_Cijk_Dijk_gfx90a.co
//                       |                    |    |
//                       |                    |    B is transposed (j before l), and conjugated
//                       |                    A is transposed (l before i)
//                       the letters of the inputs' type, then those of the result's
#include "model/gpu/gemm.h"

#include <tuple>

#include "base/containers.h"
#include "base/error.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

const Yaml& letters_by_gemm_type() { return embedded_yaml("device-data.yaml").at("gemm-types"); }

// The longest letters that fit decide, since B8 is not B.
std::string gemm_type_of(std::string_view letters) {
  std::string found;
  size_t longest = 0;
  for (const auto& [type, starts] : letters_by_gemm_type().members()) {
    for (const std::string& start : starts->texts()) {
      if (!letters.starts_with(start) || start.size() <= longest) continue;
      found = type->text();
      longest = start.size();
    }
  }
  // With another digit, such as B6, it is a type that came after this table.
  return longest < letters.size() && is_digit(letters[longest]) ? "" : found;
}

std::string matrix_layout(std::string_view indices, std::string_view plain, std::string_view transposed) {
  if (indices == plain) return "N";
  if (indices == transposed) return "T";
  return indices == std::string(transposed) + "C" ? "C" : "";
}

std::string one_of(const Strings& choices, std::string_view typed) {
  const std::string* found =
      first_where(choices, [&](const std::string& choice) { return lower(choice) == lower(typed); });
  if (!found) fail("expected one of {}, not '{}'", join(choices), printable(typed));
  return *found;
}

size_t rank_among(const Strings& choices, const std::string& choice) {
  return std::find(choices.begin(), choices.end(), choice) - choices.begin();
}

}  // namespace

const Strings& gemm_types() {
  static const Strings types = [] {
    Strings names;
    for (const auto& [type, starts] : letters_by_gemm_type().members()) names.push_back(type->text());
    return names;
  }();
  return types;
}

const Strings& gemm_layouts() {
  static const Strings layouts{"NN", "NT", "TN", "TT", "NC", "TC", "CN", "CT", "CC"};
  return layouts;
}

bool GemmKind::operator<(const GemmKind& other) const {
  return std::tuple(rank_among(gemm_types(), type), rank_among(gemm_layouts(), layout)) <
         std::tuple(rank_among(gemm_types(), other.type), rank_among(gemm_layouts(), other.layout));
}

std::optional<GemmKind> gemm_kind_of(std::string_view file_name) {
  const Strings matrices = words(after(file_name, "_Contraction_l_"), "_");
  if (matrices.size() < 2) return std::nullopt;
  GemmKind kind{gemm_type_of(after(file_name, "_Type_")),
                matrix_layout(matrices[0], "Ailk", "Alik") + matrix_layout(matrices[1], "Bljk", "Bjlk")};
  if (kind.type.empty() || kind.layout.size() != 2) return std::nullopt;
  return kind;
}

bool GemmChoice::keeps(const GemmKind& kind) const {
  return (types.empty() || contains(types, kind.type)) && (layouts.empty() || contains(layouts, kind.layout));
}

std::string GemmChoice::line() const {
  Strings keys;
  if (!types.empty()) keys.push_back(fmt::format("types: [{}]", join(types)));
  if (!layouts.empty()) keys.push_back(fmt::format("layouts: [{}]", join(layouts)));
  return fmt::format("gemm: {{{}}}", join(keys));
}

std::string parse_gemm_type(std::string_view typed) { return one_of(gemm_types(), typed); }

std::string parse_gemm_layout(std::string_view typed) { return one_of(gemm_layouts(), typed); }

GemmChoice gemm_choice_covering(const std::vector<GemmKind>& kinds) {
  GemmChoice choice{gemm_types(), gemm_layouts()};
  std::erase_if(choice.types, [&](const std::string& type) {
    return !any_of(kinds, [&](const GemmKind& kind) { return kind.type == type; });
  });
  std::erase_if(choice.layouts, [&](const std::string& layout) {
    return !any_of(kinds, [&](const GemmKind& kind) { return kind.layout == layout; });
  });
  return choice;
}

}  // namespace rocroot
