// Compares what each name means to a source that writes it.
//
// A name is followed through macros on both sides, so `#define f f_v2` makes f_v2 the successor of f. It may
// also change its kind: a macro may become an enumerator of the same value, and nothing has changed.
#include "analysis/diff/api/api_change.h"
#include "base/containers.h"
#include "base/json.h"
#include "model/api/public_interface.h"
#include "model/api/type_text.h"

namespace rocroot {
namespace {

// Whether users are meant to write this name.
bool is_api_name(const ApiIndex& api, const std::string& name) {
  if (is_private_name(name) || api.name_behind(name) != name) return false;
  return !is_bookkeeping_macro(name) ||
         !all_of(api.named(name), [](Declared each) { return each->is_macro(); });
}

// What a source gets for a name. A macro that leads to nothing else that is declared stands for itself.
const Declarations& meaning_of(const ApiIndex& api, const std::string& name) {
  const Declarations& expanded = api.named(api.expanded(name));
  return expanded.empty() ? api.named(name) : expanded;
}

std::string enum_of(const ApiIndex& api, const Declaration& declaration) {
  const std::string tag(sole_tag(declaration.type));
  const bool is_in_named_enum = declaration.kind == DeclarationKind::enumerator && !tag.empty();
  return is_in_named_enum ? api.usual_name_of_tag(tag) : "";
}

// Users do not care whether a constant is a macro or an enumerator, or a type a struct or a typedef.
std::string no_such(const Declaration& declaration) {
  if (!declaration.value.empty()) return "no such constant";
  if (declaration.is_tag() || declaration.kind == DeclarationKind::alias) return "no such type";
  if (declaration.is_macro()) return "no such macro";
  return fmt::format("no such {}", name_of(declaration.kind));
}

// A template, or a macro that is no expression, can be anything. A variable can be called if it is a pointer
// or an object.
bool may_stand_for(const Declaration& now, const Declaration& was) {
  const auto is_anything = [](const Declaration& each) {
    return (each.is_macro() && each.type.empty()) || each.kind == DeclarationKind::name_only ||
           each.is_unsure;
  };
  if (is_anything(now) || is_anything(was)) return true;
  if (was.kind == DeclarationKind::function && (now.kind == DeclarationKind::variable || now.is_macro()))
    return now.type.find_first_of("({<") != std::string::npos;
  return now.is_type() == was.is_type() &&
         (now.kind == DeclarationKind::function) == (was.kind == DeclarationKind::function);
}

// 1 << 31 is a negative int and 1U << 31 is not, but a flag has the same bits either way.
bool is_unsigned_form_of(const std::string& positive, const std::string& negative) {
  if (!negative.starts_with('-')) return false;
  return parse_number(positive).value_or(0) + parse_number(negative.substr(1)).value_or(0) == uint64_t{1}
                                                                                                  << 32;
}

bool is_end_marker(const ApiIndex& api, const Declaration& constant) {
  if (constant.kind != DeclarationKind::enumerator || !has_name_of_end_marker(constant.name)) return false;
  // Some enums end in a huge value that only fixes their size.
  const std::string size_fixer = std::to_string(INT32_MAX);
  bool is_greatest = true;
  for (const Declaration& other : api.headers().at(*api.named(constant.name)[0].header).declarations) {
    if (other.kind != DeclarationKind::enumerator || other.type != constant.type ||
        other.name == constant.name)
      continue;
    if (other.value == constant.value) return true;
    if (version_less(constant.value, other.value) && version_less(other.value, size_fixer))
      is_greatest = false;
  }
  return is_greatest;
}

class NameComparison {
 public:
  explicit NameComparison(const ApiSides& sides) : sides_(sides) { find_public_doors(); }

  ApiChanges run() {
    for (const auto& [name, declarations] : sides_.old.by_name()) {
      const bool is_usable =
          any_of(declarations, [&](Declared each) { return sides_.old.is_usable(*each.header); });
      if (is_usable) compare_name(std::string(name));
    }
    for (const auto& [key, declarations] : sides_.fresh.by_name()) {
      const std::string name(key);
      if (sides_.old.declares(name) || sides_.old.is_doubtful(name) || !is_api_name(sides_.fresh, name) ||
          is_operator_name(name))
        continue;
      found_.push_back(
          {{.kind = DifferenceKind::api_added, .name = name, .header = *declarations[0].header}});
    }
    for (const auto& [name, header] : sides_.old.switches()) {
      if (sides_.fresh.switches().contains(name)) continue;
      found_.push_back({{.kind = DifferenceKind::api_removed,
                         .name = name,
                         .header = header,
                         .summary = "the headers no longer test it"},
                        Harm::source});
    }
    return std::move(found_);
  }

 private:
  // A user reaches a public header by itself, and a private one through the public ones that include it.
  void find_public_doors() {
    for (const auto& [door, header] : sides_.old.headers()) {
      if (!header.is_public || !header.faults.empty()) continue;
      Strings pending{door};
      while (!pending.empty()) {
        const std::string current = std::move(pending.back());
        pending.pop_back();
        if (contains(doors_[current], door)) continue;
        doors_[current].push_back(door);
        for (const std::string& included : sides_.old.headers().at(current).includes) {
          const Header* next = lookup(sides_.old.headers(), included);
          if (next && !next->is_public) pending.push_back(included);
        }
      }
    }
    for (const auto& [name, header] : sides_.fresh.headers()) {
      if (header.is_public && header.faults.empty())
        new_reach_[name] = included_from(sides_.fresh.headers(), name);
    }
  }

  void add(const std::string& name, Declared was, ApiChange found) {
    if (!is_api_name(sides_.old, name)) return;
    found.change.name = name;
    found.change.owner = enum_of(sides_.old, *was);
    if (found.change.header.empty()) found.change.header = *was.header;
    // A function may be declared twice, and a macro in several headers.
    const bool is_repeat = !found_.empty() && found_.back().change.name == name &&
                           found_.back().change.from == found.change.from &&
                           found_.back().change.to == found.change.to;
    if (!is_repeat) found_.push_back(std::move(found));
  }

  // A class that is lost takes its operators with it, and they are not listed.
  void compare_operators(const std::string& name) {
    for (const Declared& was : sides_.old.named(name)) {
      const Strings operands = tags_in(join(was->parameters));
      const auto is_known_class = [&](const std::string& tag) {
        const Declared* now = sides_.fresh.tag(tag);
        return now && !(*now)->is_unsure && !is_private_name(tag) && !sides_.fresh.is_doubtful(tag);
      };
      if (was->is_unsure || operands.empty() || !all_of(operands, is_known_class)) continue;
      const Declarations& overloads = sides_.fresh.named(name);
      const std::optional<ApiChange> found = compare_function(sides_, *was, overloads);
      if (!overloads.empty() && (!found || found->harm != Harm::source)) continue;
      found_.push_back({.change = {.kind = DifferenceKind::api_removed,
                                   .name = fmt::format("{}({})", replace_all(name, " T", " " + was->written),
                                                       join(was->written_parameters)),
                                   .header = *was.header,
                                   .summary = "no such operator"},
                        .harm = Harm::source,
                        .symbol = was->symbol,
                        .operands = operands});
    }
  }

  void compare_name(const std::string& name) {
    if (is_operator_name(name)) {
      compare_operators(name);
      return;
    }
    if (is_lost(name)) {
      note_removal(name);
      return;
    }
    note_if_moved(name);
    const Declarations& after = meaning_of(sides_.fresh, name);
    const Declarations& before = meaning_of(sides_.old, name);
    const auto stays_in_its_header = [&](Declared was) {
      return any_of(after, [&](Declared now) { return *now.header == *was.header; });
    };
    const bool any_stays = any_of(before, stays_in_its_header);
    for (const Declared& was : before) {
      if (was->is_unsure) continue;
      // Two libraries may each define the name. Then each definition is held against its own header's.
      Declarations successors = after;
      if (any_stays && was->kind != DeclarationKind::function)
        std::erase_if(successors, [&](Declared now) { return *now.header != *was.header; });
      if (auto found = compare_meaning(name, *was, successors)) add(name, was, std::move(*found));
    }
  }

  bool is_lost(const std::string& name) const {
    if (!sides_.fresh.declares(name)) return true;
    // A macro that stays is of no use if what it names is gone.
    const std::string target = sides_.old.expanded(name);
    return target == sides_.fresh.expanded(name) && sides_.old.declares(target) &&
           !sides_.fresh.declares(target);
  }

  void note_removal(const std::string& name) {
    const Declarations& before = meaning_of(sides_.old, name);
    if (sides_.fresh.is_doubtful(name) || is_member_of_lost_class(name)) return;
    if (all_of(before, [&](Declared each) { return is_lost_and_never_compiled(*each.header); })) return;
    const Declared* with_symbol = first_where(before, [](Declared each) { return !each->symbol.empty(); });
    ApiChange removal{.change = {.kind = DifferenceKind::api_removed,
                                 .header = *sides_.old.named(name)[0].header,
                                 .summary = no_such(*before[0])},
                      .harm = is_only_a_tag(name) ? Harm::if_named : Harm::source,
                      .symbol = with_symbol ? (*with_symbol)->symbol : ""};
    add(name, before[0], std::move(removal));
  }

  // Its own removal is all that can be said of such a header.
  bool is_lost_and_never_compiled(const std::string& header) const {
    return !sides_.fresh.headers().contains(header) &&
           fault_in_every_language(header, sides_.old.headers().at(header));
  }

  // Users call such a struct by its typedef, or never name it, as with the struct behind a handle.
  bool is_only_a_tag(const std::string& name) const {
    const Declared* tag = sides_.old.tag(name);
    if (!tag || !all_of(sides_.old.named(name), [](Declared each) { return each->is_tag(); })) return false;
    return (!(*tag)->is_defined && sides_.old.is_behind_handle(name)) ||
           sides_.old.usual_name_of_tag(name) != name;
  }

  // The class's own change says it all. A class that was renamed has its members under the new name.
  bool is_member_of_lost_class(const std::string& name) const {
    const size_t separator = name.rfind("::");
    if (separator == std::string::npos) return false;
    const std::string scope = name.substr(0, separator);
    return sides_.old.tag(scope) && !sides_.fresh.tag(scope);
  }

  void note_if_moved(const std::string& name) {
    Strings new_homes;
    for (const Declared& now : sides_.fresh.named(name)) add_once(new_homes, *now.header);
    if (new_homes.empty()) return;
    for (const Declared& was : sides_.old.named(name)) {
      if (contains(new_homes, *was.header) && sides_.old.headers().at(*was.header).is_public) continue;
      for (const std::string& door : doors_[*was.header]) {
        const std::set<std::string>* reach = lookup(new_reach_, door);
        if (!reach || any_of(new_homes, [&](const std::string& home) { return reach->contains(home); }))
          continue;
        // Another library's header may have a name of its own that is spelled the same.
        const std::string new_door = public_header_for(new_homes[0]);
        const bool has_moved =
            !any_of(sides_.old.named(name), [&](Declared each) { return *each.header == new_homes[0]; });
        add(name, was,
            {.change = {.kind = DifferenceKind::api_removed,
                        .header = door,
                        .summary =
                            has_moved ? fmt::format("moved from {} to {}", door, new_door) : no_such(*was)},
             .harm = is_only_a_tag(name) ? Harm::if_named : Harm::source,
             .still_declared_in = new_homes});
        return;
      }
    }
  }

  // The public header of the new release that gives this one and least else.
  std::string public_header_for(const std::string& home) const {
    std::string best = home;
    size_t least = SIZE_MAX;
    for (const auto& [name, header] : sides_.fresh.headers()) {
      if (!header.is_public) continue;
      const std::set<std::string> reach = included_from(sides_.fresh.headers(), name);
      if (!reach.contains(home) || reach.size() >= least) continue;
      best = name;
      least = reach.size();
    }
    return best;
  }

  std::optional<ApiChange> compare_meaning(const std::string& name, const Declaration& was,
                                           const Declarations& successors) const {
    if (!successors.empty() && !any_of(successors, [&](Declared now) { return may_stand_for(*now, was); }))
      return source_break(fmt::format("is a {} now", name_of(successors[0]->kind)));
    if (was.is_tag()) return std::nullopt;
    if (was.kind == DeclarationKind::function) return compare_function(sides_, was, successors);
    for (const Declared& now : successors) {
      if (now->is_unsure) return std::nullopt;
      if (const std::string restriction = new_restriction(was, *now);
          !restriction.empty() && was.kind == now->kind)
        return source_break(restriction);
      if (has_left_its_enum(was, *now)) return source_break("no longer of its enum");
      if (!was.value.empty() && !now->value.empty()) return compare_value(name, was, *now);
      if (is_no_longer_constant(name, was, *now)) return source_break("no longer a constant");
      if (was.kind != now->kind) continue;
      if (was.kind == DeclarationKind::function_macro) return compare_macro_arguments(was, *now);
      if (was.kind == DeclarationKind::alias || was.kind == DeclarationKind::variable)
        return compare_type(was, *now);
    }
    return std::nullopt;
  }

  static ApiChange source_break(const std::string& summary) {
    return {.change = {.kind = DifferenceKind::api_changed, .summary = summary}, .harm = Harm::source};
  }

  // Then it can no longer size an array or label a case.
  bool is_no_longer_constant(const std::string& name, const Declaration& was, const Declaration& now) const {
    const bool was_number = !was.value.empty() && !was.value.starts_with('"') && !has(was.type, "*");
    return was_number && !now.is_type() && !sides_.fresh.is_doubtful(name);
  }

  // C++ assigns no number to an enum.
  bool has_left_its_enum(const Declaration& was, const Declaration& now) const {
    if (was.kind != DeclarationKind::enumerator || now.type.empty() || !sides_.fresh.tag(sole_tag(was.type)))
      return false;
    return sides_.types.fit({was.type, was.type}, {now.type, now.written}, Flow::out_of_release) ==
           Fit::incompatible;
  }

  std::optional<ApiChange> compare_value(const std::string& name, const Declaration& was,
                                         const Declaration& now) const {
    if (was.value == now.value) return std::nullopt;
    const bool is_enumerator = was.kind == DeclarationKind::enumerator;
    const bool marks_grown_end = is_end_marker(sides_.old, was) && is_end_marker(sides_.fresh, now) &&
                                 version_less(was.value, now.value);
    const bool keeps_bits =
        is_unsigned_form_of(was.value, now.value) || is_unsigned_form_of(now.value, was.value);
    const bool is_harmless = marks_grown_end || keeps_bits || is_reserved_name(name);
    return ApiChange{.change = {.kind = DifferenceKind::api_changed,
                                .summary = "another value",
                                .from = was.value,
                                .to = now.value},
                     .harm = is_harmless ? Harm::none : Harm::other_value,
                     .type = is_enumerator ? std::string(sole_tag(was.type)) : ""};
  }

  static std::optional<ApiChange> compare_macro_arguments(const Declaration& was, const Declaration& now) {
    const size_t old_count = was.parameters.size();
    const size_t new_count = now.parameters.size();
    const bool accepts_old_calls =
        now.is_variadic ? new_count <= old_count : new_count == old_count && !was.is_variadic;
    if (accepts_old_calls) return std::nullopt;
    return ApiChange{.change = {.kind = DifferenceKind::api_changed,
                                .summary = "takes other arguments",
                                .from = counted(old_count, "argument"),
                                .to = counted(new_count, "argument")},
                     .harm = Harm::source};
  }

  std::optional<ApiChange> compare_type(const Declaration& was, const Declaration& now) const {
    const bool is_alias = was.kind == DeclarationKind::alias;
    const bool is_constant = !is_alias && was.type.ends_with(" const");
    // Code uses threadIdx and its like through their members, and never names their types.
    if (is_constant && is_private_name(shown_type(was.type))) return std::nullopt;
    const Flow of_variable = is_constant ? Flow::out_of_release : Flow::both_ways;
    const Fit fit = sides_.types.fit({was.type, was.written}, {now.type, now.written},
                                     is_alias ? Flow::as_typedef : of_variable);
    if (fit == Fit::same && was.alignment == now.alignment) return std::nullopt;
    ApiChange found{.change = {.kind = DifferenceKind::api_changed, .summary = "another alignment"},
                    .harm = Harm::other_layout,
                    .symbol = was.symbol,
                    .type = is_alias ? was.name : ""};
    if (fit == Fit::same) return found;
    found.change.summary = "another type";
    found.change.from = shown_type(was.type);
    found.change.to = shown_type(now.type);
    found.harm = harm_of(fit);
    return found;
  }

  const ApiSides& sides_;
  std::map<std::string, Strings> doors_;  // by header of the old release
  std::map<std::string, std::set<std::string>>
      new_reach_;  // all that each public header of the new one includes
  ApiChanges found_;
};

}  // namespace

ApiChanges compare_names(const ApiSides& sides) { return NameComparison(sides).run(); }

ApiChanges compare_bodies(const ApiSides& sides) {
  std::map<std::string_view, std::set<std::string_view>> new_bodies;
  for (const auto& [header_name, header] : sides.fresh.headers()) {
    for (const auto& [name, hashes] : header.bodies) new_bodies[name].insert(hashes.begin(), hashes.end());
  }
  ApiChanges found;
  for (const auto& [header_name, header] : sides.old.headers()) {
    for (const auto& [name, hashes] : header.bodies) {
      const auto* now = lookup(new_bodies, name);
      if (!now || is_operator_name(last_name_part(name)) || !is_api_name(sides.old, name)) continue;
      if (all_of(hashes, [&](const std::string& hash) { return now->contains(hash); })) continue;
      new_bodies.erase(name);
      found.push_back({.change = {.kind = DifferenceKind::body_changed, .name = name, .header = header_name},
                       .harm = Harm::other_body,
                       .type = name});
    }
  }
  return found;
}

}  // namespace rocroot
