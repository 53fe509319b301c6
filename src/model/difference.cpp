// The traits of the kinds of difference, and the order and wording of changes.
#include "model/difference.h"

#include <algorithm>
#include <tuple>

#include "base/containers.h"
#include "base/error.h"

namespace rocroot {
namespace {

constexpr std::array difference_traits{
#define OTHER_DIFFERENCE(value, name, effect, listing) \
  DifferenceTraits{name, Effect::effect, Listing::listing},
#define TREE_DIFFERENCE(value, name, effect, listing, function) OTHER_DIFFERENCE(value, name, effect, listing)
#include "model/differences.def"
#undef OTHER_DIFFERENCE
#undef TREE_DIFFERENCE
};

}  // namespace

const DifferenceTraits& traits_of(DifferenceKind kind) {
  return difference_traits[static_cast<size_t>(kind)];
}

const Strings& names_of(DifferenceKind /*tag*/) {
  static const Strings names = [] {
    Strings all;
    for (const DifferenceTraits& traits : difference_traits) all.emplace_back(traits.name);
    return all;
  }();
  return names;
}

void set_breaking(Difference& change, bool breaking) {
  const Effect effect = effect_of(change);
  change.breaking = breaking;
  change.effect = breaking && effect != Effect::none ? std::optional(effect) : std::nullopt;
  change.same_soname = change.same_soname && change.effect == Effect::silent;
}

void sort_differences(Differences& changes) {
  const auto rank = [](const Difference& change) {
    return std::tuple(!change.breaking, !change.same_soname, change.kind);
  };
  std::stable_sort(changes.begin(), changes.end(),
                   [&](const Difference& a, const Difference& b) { return rank(a) < rank(b); });
}

std::string describe(const Difference& change) {
  std::string text = change.demangled.empty() ? change.name : change.demangled;
  text += ": " + (change.summary.empty() ? std::string(traits_of(change.kind).name) : change.summary);
  if (!change.from.empty() && !change.to.empty()) {
    text += fmt::format(" ({} -> {})", change.from, change.to);
  } else if (!change.to.empty()) {
    text += fmt::format(" (now {})", change.to);
  }
  return text;
}

Finding finding_of(const Difference& change) {
  const std::string users =
      change.needed_by.empty() ? "" : ", which reaches " + join_some(change.needed_by, 3);
  return {.check = Check::breaking,
          .path = change.library,
          .message = describe(change) + users,
          .subject = change.name,
          .kind = std::string(traits_of(change.kind).name)};
}

bool is_about_change(const Finding& finding) { return contains(names_of(DifferenceKind()), finding.kind); }

}  // namespace rocroot
