#include "model/check.h"

#include "base/containers.h"

namespace rocroot {
namespace {

unsigned audit_flags(unsigned flags) { return flags | CheckTraits::about_files; }

}  // namespace

const std::vector<CheckTraits>& all_checks() {
  using enum CheckTraits::Flag;
  static const std::vector<CheckTraits> table{
#define OTHER_CHECK(value, name, weight, flags) {Check::value, name, Weight::weight, flags},
#define AUDIT_CHECK(value, name, weight, flags, function, facts) \
  OTHER_CHECK(value, name, weight, audit_flags(flags))
#include "model/checks.def"
#undef OTHER_CHECK
#undef AUDIT_CHECK
  };
  return table;
}

const CheckTraits& traits_of(Check check) { return all_checks()[static_cast<size_t>(check)]; }

bool can_be_caused_by_recipe(Check check) {
  return (traits_of(check).flags & CheckTraits::recipe_can_cause) != 0;
}

bool is_about_loading(Check check) { return (traits_of(check).flags & CheckTraits::about_loading) != 0; }

bool is_about_files(Check check) { return (traits_of(check).flags & CheckTraits::about_files) != 0; }

const Strings& check_names() {
  static const Strings names = [] {
    Strings all;
    for (const CheckTraits& traits : all_checks()) all.emplace_back(traits.name);
    return all;
  }();
  return names;
}

std::optional<Check> check_named(std::string_view name) {
  for (const CheckTraits& traits : all_checks()) {
    if (traits.name == name) return traits.check;
  }
  return std::nullopt;
}

}  // namespace rocroot
