// Compares two releases, and says which changes break whom.
//
// Each row of model/differences.def names a function that finds changes of its kind. Such a function does not
// decide what is breaking. It says what a user must use to be reached by each change (use.h), and
// used_by.h holds that against what this user is known to use.
#pragma once

#include <set>

#include "model/api/release_interface.h"
#include "model/difference.h"
#include "model/manifest.h"
#include "model/user_binaries.h"
#include "model/verdict.h"

namespace rocroot {

// The paths that a recipe takes from the releases.
struct RecipeUse {
  std::set<TreePath> required;  // in the old tree
  std::set<TreePath> shipped;   // likewise
  std::set<TreePath> shipped_now;
  std::string glibc_limit;
};

// Whom the changes matter to. With none of this, it is anyone who might use what is public in the old tree.
struct DiffScope {
  Targets targets;
  UserCode users;
  bool only_users = false;  // nothing counts but what reaches `users`
  std::optional<RecipeUse> recipe;
  // The command also compiles the sources, so their text is not asked what only a compiler can tell.
  bool compiles_sources = false;
};

struct Diff {
  Differences changes;  // breaking ones first
  std::vector<NotCompared> not_compared;
  Findings load_faults;  // those that the old tree did not have
  CheckResults results;  // of the checks symbol-clash, api and used-by
};

// Without `interfaces`, only what the manifests show is compared.
Diff diff_trees(const Manifest& old, const Manifest& fresh, const DiffScope& scope,
                const Interfaces& interfaces = {});

}  // namespace rocroot
