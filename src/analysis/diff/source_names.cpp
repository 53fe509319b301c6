// Fields have names such as `data`, which most projects use for their own too. So a use of one is weighed by
// what the text shows of the object before it:
//
//   declared with the release's struct              it counts
//   declared with another struct, or std::…         it does not count
//   not known, as with `auto`                       it counts if the release's struct is named nearby
//
// "Nearby" is the file or any of the user's headers. If the user's code also declares that name, it is the
// file alone.
#include "analysis/diff/source_names.h"

#include "base/containers.h"

namespace rocroot {
namespace {

void merge_names(OwnDeclarations::NamesByName& all, const OwnDeclarations::NamesByName& more) {
  for (const auto& [name, names] : more) all[name].insert(names.begin(), names.end());
}

}  // namespace

SourceNames::SourceNames(const UserSources& sources) {
  for (const UserSource& file : sources) {
    merge_names(variables_, file.own.types_of_variables);
    structs_.insert(file.own.structs.begin(), file.own.structs.end());
    for (const auto& [alias, parts] : file.own.aliases) {
      for (const std::string& part : parts) aliases_by_part_[part].insert(alias);
    }
    if (!file.is_header) continue;
    for (const auto& [name, line] : file.names) names_in_headers_.insert(name);
    merge_names(variables_in_headers_, file.own.types_of_variables);
  }
}

void SourceNames::add_release(const ApiIndex& api) {
  for (const auto& [name, declarations] : api.by_name()) {
    if (declarations[0]->kind == DeclarationKind::variable) release_variables_.emplace(name);
    if (declarations[0]->is_type() && !declarations[0]->is_unsure) structs_.emplace(name);
  }
}

bool SourceNames::is_known_type(const std::string& name) const {
  static const std::set<std::string> built_in{"auto",
                                              "bool",
                                              "char",
                                              "double",
                                              "float",
                                              "int",
                                              "long",
                                              "short",
                                              "unsigned",
                                              "void",
                                              OwnDeclarations::standard_type};
  return built_in.contains(name) || name.ends_with("_t") || structs_.contains(name);
}

bool SourceNames::has_known_type(const OwnDeclarations::NamesByName& variables,
                                 const std::string& name) const {
  const std::set<std::string>* types = lookup(variables, name);
  return types && any_of(*types, [&](const std::string& type) { return is_known_type(type); });
}

bool SourceNames::is_own_variable(const UserSource& file, const std::string& name) const {
  return has_known_type(file.own.types_of_variables, name);
}

std::set<std::string> SourceNames::with_aliases(const Strings& context) const {
  std::set<std::string> names;
  for (Strings unvisited = context; !unvisited.empty();) {
    const std::string name = std::move(unvisited.back());
    unvisited.pop_back();
    const std::set<std::string>* aliases = lookup(aliases_by_part_, name);
    if (names.insert(name).second && aliases) append(unvisited, *aliases);
  }
  return names;
}

bool SourceNames::sees_any(const UserSource& file, const std::set<std::string>& names) const {
  return any_is_in(names, file.names) || any_is_in(names, names_in_headers_);
}

// A variable of the file hides one of a header, but it hides no field.
std::set<std::string> SourceNames::types_of_object(const UserSource& file, const MemberAccess& access) const {
  std::set<std::string> types;
  if (const auto* in_file = lookup(file.own.types_of_variables, access.object)) types = *in_file;
  const auto* in_headers = lookup(variables_in_headers_, access.object);
  if (in_headers && (types.empty() || access.object_is_field))
    types.insert(in_headers->begin(), in_headers->end());
  return types;
}

bool SourceNames::is_of_another_struct(const MemberAccess& access, const std::set<std::string>& types) const {
  if (types.contains("auto")) return false;
  if (types.empty()) return release_variables_.contains(access.object);
  return any_is_in(types, structs_) ||
         (access.is_plain_dot && types.contains(OwnDeclarations::standard_type));
}

bool SourceNames::uses_field(const UserSource& file, const std::string& field,
                             const std::set<std::string>& owners) const {
  const bool is_also_the_users = has_known_type(variables_, field);
  // With no object before it, a field is an argument of offsetof or a macro, or is used in a derived class.
  bool has_unknown_object = file.own.plain_names.contains(field) && !is_own_variable(file, field);
  if (const auto* accesses = lookup(file.own.accesses_by_member, field)) {
    for (const MemberAccess& access : *accesses) {
      const std::set<std::string> types = types_of_object(file, access);
      if (any_is_in(types, owners) ||
          (release_variables_.contains(access.object) && owners.contains(access.object)))
        return true;
      if (!is_of_another_struct(access, types)) has_unknown_object = true;
    }
  }
  if (!has_unknown_object) return false;
  return is_also_the_users ? any_is_in(owners, file.names) : sees_any(file, owners);
}

}  // namespace rocroot
