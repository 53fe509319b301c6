// Turns the changes to declarations into differences: with their library, their effect, and whom they reach.
//
// A struct that grows is a silent change while its library keeps its SONAME, since old binaries still load
// and hand the library too little memory. After a new SONAME they no longer load, and a rebuild mends both.
#include "analysis/diff/api/api_change.h"
#include "analysis/diff/api/type_users.h"
#include "analysis/diff/comparison.h"
#include "base/containers.h"
#include "base/json.h"

namespace rocroot {
namespace {

class ApiWeigher {
 public:
  ApiWeigher(const Comparison& comparison, const ApiPair& reading)
      : comparison_(comparison), is_for_gpu_(reading.is_for_gpu), type_users_(reading.old, reading.fresh) {}

  Candidate candidate_for(const ApiChange& found) {
    const LibraryPair* library = comparison_.library_of_header(found.change.header);
    Candidate candidate{found.change};
    Difference& change = candidate.change;
    change.library = library ? library->name : component_of_header(change.header);
    if (found.harm == Harm::none) return candidate;
    if (found.harm == Harm::other_body) {
      candidate.use = Use{.is_only_listed = true, .names = name_use(found)};
      return candidate;
    }

    Strings symbols;
    if (!found.symbol.empty()) symbols.push_back(found.symbol);
    if (!found.type.empty()) append(symbols, type_users_.of(found.type).symbols);
    change.same_soname = !is_for_gpu_ && old_binaries_still_load(library, symbols);
    // With no library to go by, nothing shows that old binaries stop.
    change.effect = effect_of_harm(found.harm, change.same_soname || (!library && !is_for_gpu_));
    // While the SONAME stays, a function that is no longer declared may well be exported for old binaries.
    const bool is_lost_function = change.kind == DifferenceKind::api_removed && !found.symbol.empty();
    if (is_lost_function && change.same_soname) symbols.clear();

    // Nearly every call of such a function is in GPU code, and text does not show which is not.
    const bool leaves_host = change.summary.starts_with(name_of(Restriction::gpu_only));
    candidate.use = Use{.is_private = found.harm == Harm::if_named,
                        .is_only_listed = leaves_host && comparison_.scope.only_users,
                        .paths = paths_of(change.header, library, !symbols.empty()),
                        .symbols = {.any_of = symbols},
                        .names = name_use(found)};
    return candidate;
  }

 private:
  static Effect effect_of_harm(Harm harm, bool same_soname) {
    if (harm == Harm::other_value) return Effect::silent;
    if (harm == Harm::other_layout) return same_soname ? Effect::silent : Effect::rebuild;
    return Effect::source;
  }

  // Another library may take the same type, and keep its SONAME.
  bool old_binaries_still_load(const LibraryPair* library, const Strings& symbols) const {
    if (library && comparison_.keeps_soname(*library)) return true;
    return any_of(symbols, [&](const std::string& symbol) {
      if (library && exports_symbol(comparison_.old.elf_at(*library->old), symbol)) return false;
      const LibraryPair* exporter = comparison_.exporter_of(symbol);
      return exporter && comparison_.keeps_soname(*exporter);
    });
  }

  std::vector<TreePath> paths_of(const std::string& header, const LibraryPair* library,
                                 bool reaches_binaries) const {
    std::vector<TreePath> paths{*comparison_.old.include_folder / header};
    if (library && reaches_binaries) paths.push_back(*library->old);
    return paths;
  }

  NameUse name_use(const ApiChange& found) {
    NameUse use{.any_of = {std::string(last_name_part(found.change.name))},
                .declared_in = found.change.header,
                .still_declared_in = found.still_declared_in};
    const bool is_about_numbers = found.harm == Harm::other_layout || found.harm == Harm::other_value;
    const bool is_gone = found.change.kind == DifferenceKind::api_removed && found.still_declared_in.empty();
    use.is_copied_by_bindings = !is_for_gpu_ && (is_about_numbers || is_gone);
    const std::string& name = found.change.name;
    if (!found.record.empty()) {
      const TypeUsers& users = type_users_.of(found.record);
      use.is_field = true;
      use.context = users.types;
      append(use.context, users.functions);
    } else if (!found.operands.empty()) {
      use.any_of.clear();
      for (const std::string& operand : found.operands) append(use.any_of, type_users_.of(operand).types);
    } else if (has(name, "::")) {
      use.context = {std::string(last_name_part(name.substr(0, name.rfind("::"))))};
      use.outermost_scope = before(name, "::");
    } else if ((found.harm == Harm::other_layout || found.harm == Harm::other_body) && !found.type.empty()) {
      append(use.any_of, type_users_.of(found.type).types);
    }
    return use;
  }

  const Comparison& comparison_;
  bool is_for_gpu_;
  TypeUserIndex type_users_;
};

}  // namespace

Harm harm_of(Fit fit) {
  if (fit == Fit::incompatible) return Harm::source;
  return fit == Fit::other_layout ? Harm::other_layout : Harm::none;
}

// A later reading adds only what the earlier ones did not show of a name.
Candidates compare_declarations(Comparison& comparison) {
  Candidates found;
  std::set<std::tuple<std::string, DifferenceKind, bool>> shown;
  const auto key_of = [](const ApiChange& each) {
    return std::tuple(each.change.name, each.change.kind, each.harm == Harm::none);
  };
  for (const ApiPair& reading : comparison.readings) {
    const TypeMatch types(reading.old, reading.fresh);
    const ApiSides sides{reading.old, reading.fresh, types};
    ApiChanges changes = compare_layouts(sides);
    append(changes, compare_names(sides));
    append(changes, compare_bodies(sides));
    std::erase_if(changes, [&](const ApiChange& each) { return shown.contains(key_of(each)); });
    if (changes.empty()) continue;

    ApiWeigher weigher(comparison, reading);
    for (const ApiChange& change : changes) {
      shown.insert(key_of(change));
      found.push_back(weigher.candidate_for(change));
    }
  }
  return found;
}

}  // namespace rocroot
