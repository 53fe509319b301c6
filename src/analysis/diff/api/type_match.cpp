// C++'s rules for implicit conversions, as far as they matter between the types of a C-like API.
#include "analysis/diff/api/type_match.h"

#include "base/containers.h"
#include "model/api/public_interface.h"
#include "model/api/type_text.h"

namespace rocroot {
namespace {

// On 64-bit Linux.
uint64_t builtin_integer_size(std::string_view type) {
  static const std::map<std::string_view, uint64_t> sizes{
      {"bool", 1}, {"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"long long", 8}, {"__int128", 16}};
  for (const std::string_view sign : {"unsigned ", "signed "}) {
    if (type.starts_with(sign)) type.remove_prefix(sign.size());
  }
  const uint64_t* size = lookup(sizes, type);
  return size ? *size : 0;
}

bool is_floating(std::string_view type) {
  return contains(std::array{"float", "double", "long double", "_Float16"}, type);
}

bool is_const(std::string_view type) { return without_const(type) != type; }
bool is_pointer(std::string_view type) { return type.ends_with('*') || type.ends_with('&'); }
std::string_view pointee(std::string_view type) { return type.substr(0, type.size() - 1); }

// Whether a pointer to `from` converts to a pointer to `to` by adding const. A const may be added below
// another pointer only if that pointer is const too.
bool only_adds_const(std::string_view from, std::string_view to) {
  if (is_const(from) && !is_const(to)) return false;
  const std::string_view plain_from = without_const(from);
  const std::string_view plain_to = without_const(to);
  if (plain_from == plain_to) return true;
  return is_const(to) && plain_from.ends_with('*') && plain_to.ends_with('*') &&
         only_adds_const(pointee(plain_from), pointee(plain_to));
}

Fit pointer_conversion(std::string_view from, std::string_view to) {
  if (from.back() != to.back()) return Fit::incompatible;
  const std::string_view old_target = pointee(from);
  const std::string_view new_target = pointee(to);
  const bool becomes_void =
      without_const(new_target) == "void" && (is_const(new_target) || !is_const(old_target));
  return becomes_void || only_adds_const(old_target, new_target) ? Fit::harmless : Fit::incompatible;
}

const Declared* alias_named(const ApiIndex& api, const std::string& name) {
  return first_where(api.named(name), [](Declared each) { return each->kind == DeclarationKind::alias; });
}

// The type that a name stands for in a source, or empty.
std::string type_named(const ApiIndex& api, const std::string& name) {
  const std::string meant = api.expanded(name);
  if (const Declared* alias = alias_named(api, meant)) return (*alias)->is_unsure ? "" : (*alias)->type;
  return api.tag(meant) ? "{" + meant + "}" : "";
}

}  // namespace

Strings names_in_type(std::string_view written) { return words(written, " *&()[]<>,"); }

TypeMatch::TypeMatch(const ApiIndex& old, const ApiIndex& fresh) : old_(old), fresh_(fresh) {
  for (const auto& [name, declarations] : old.by_name()) {
    if (declarations[0]->kind != DeclarationKind::function) find_renames_by_name(std::string(name));
  }
}

void TypeMatch::find_renames_by_name(const std::string& name) {
  const std::string was = type_named(old_, name);
  if (was.empty()) return;
  const std::string now = type_named(fresh_, name);
  if (was == now || shape_of_type(was) != shape_of_type(now)) return;
  const Strings old_tags = tags_in(was);
  // Several tags make up the type of a callback, whose arguments may well have changed.
  if (old_tags.size() == 1 && !has(was, "(")) note_rename(old_tags[0], tags_in(now)[0]);
}

void TypeMatch::note_rename(const std::string& old_tag, const std::string& new_tag) {
  const Declared* was = old_.tag(old_tag);
  const Declared* now = fresh_.tag(new_tag);
  if (was && now && (*was)->kind != (*now)->kind) return;
  // The enumerators of an enum that is still there do not convert to another enum.
  const bool is_lasting_enum = was && (*was)->kind == DeclarationKind::enumeration && fresh_.tag(old_tag);
  if (!is_lasting_enum) renames_.emplace(old_tag, new_tag);
}

// Then a change is the typedef's, and is reported once for the typedef and not for each of its uses.
bool TypeMatch::is_same_public_typedef(TypeUse was, TypeUse now) const {
  if (was.written != now.written) return false;
  return any_of(names_in_type(was.written), [&](const std::string& name) {
    const Declared* old_alias = alias_named(old_, name);
    const Declared* new_alias = alias_named(fresh_, name);
    return old_alias && new_alias && (*old_alias)->type != (*new_alias)->type && !is_private_name(name);
  });
}

Fit TypeMatch::fit(TypeUse was, TypeUse now, Flow flow) const {
  if (was.type == now.type) return Fit::same;
  const std::string renamed = with_tags_renamed(was.type, renames_);
  if (renamed == now.type || is_same_public_typedef(was, now)) return Fit::same;
  const Fit inwards = conversion(renamed, now.type);
  const Fit outwards = conversion(now.type, renamed);
  if (flow == Flow::into_release) return inwards;
  if (flow == Flow::out_of_release) return outwards;
  if (is_const(now.type) && !is_const(was.type)) return Fit::incompatible;
  const bool loses_its_tag = !sole_tag(renamed).empty() && !fresh_.tag(sole_tag(renamed));
  if (flow == Flow::as_typedef && loses_its_tag) return inwards;
  // Numbers of the same size convert, but pointers to them do not.
  const Fit worse = std::max(inwards, outwards);
  return worse == Fit::harmless && without_const(renamed) != without_const(now.type) ? Fit::incompatible
                                                                                     : worse;
}

Fit TypeMatch::conversion(std::string_view from, std::string_view to) const {
  constexpr std::string_view const_reference = " const&";
  from = without_const(from);
  to = without_const(to);
  if (from == to) return Fit::harmless;
  if (is_pointer(from) && is_pointer(to)) return pointer_conversion(from, to);
  if (to == std::string(from).append(const_reference) || from == std::string(to).append(const_reference))
    return Fit::harmless;
  if (from.ends_with(']') && to.ends_with(']')) {
    const Fit elements = conversion(before(from, "["), before(to, "["));
    const bool same_extents = after(from, "[") == after(to, "[");
    return same_extents ? elements : std::max(elements, Fit::other_layout);
  }

  // An enum converts to a number, but nothing converts to an enum.
  const bool from_is_number = integer_size(from) > 0 || is_floating(from);
  const bool to_is_number = builtin_integer_size(to) > 0 || is_floating(to);
  if (!from_is_number || !to_is_number) return Fit::incompatible;
  const bool same_bits = integer_size(from) > 0 && integer_size(from) == integer_size(to);
  return same_bits ? Fit::harmless : Fit::other_layout;
}

uint64_t TypeMatch::integer_size(std::string_view type) const {
  if (type == "enum") return builtin_integer_size("int");
  for (const ApiIndex* api : {&fresh_, &old_}) {
    const Declared* tag = api->tag(sole_tag(type));
    if (tag && (*tag)->kind == DeclarationKind::enumeration) return (*tag)->size;
  }
  return builtin_integer_size(type);
}

}  // namespace rocroot
