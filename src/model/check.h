// The checks, and what is fixed about each. They are made from the table in checks.def.
#pragma once

#include <array>
#include <optional>

#include "base/text.h"

namespace rocroot {

enum class Check {
#define OTHER_CHECK(value, name, weight, flags) value,
#define AUDIT_CHECK(value, name, weight, flags, function, facts) value,
#include "model/checks.def"
#undef OTHER_CHECK
#undef AUDIT_CHECK
};

// How much a finding counts. The judge turns this into a severity.
enum class Weight {
  error,
  by_use,  // an error if it touches what is required or if the recipe caused it, and else a warning
  warning,
  note,
};

struct CheckTraits {
  enum Flag : unsigned {
    no_flags = 0,
    // Leaving files out, or moving them, can cause such a finding. It is then an error.
    recipe_can_cause = 1,
    // The finding says that a program or library does not load.
    about_loading = 2,
    // Each finding is a task for the user, so a report does not shorten the list.
    lists_every_finding = 4,
    // It looks at a release's or an output's own files. Every AUDIT_CHECK has this.
    about_files = 8,
  };

  Check check;
  std::string_view name;
  Weight weight;  // of a finding that does not state its own
  unsigned flags;
};

const std::vector<CheckTraits>& all_checks();
const CheckTraits& traits_of(Check check);
bool can_be_caused_by_recipe(Check check);
bool is_about_loading(Check check);
bool is_about_files(Check check);

const Strings& check_names();
std::optional<Check> check_named(std::string_view name);
// For base/json.h.
inline const Strings& names_of(Check /*tag*/) { return check_names(); }

}  // namespace rocroot
