// Walks the graph of "mentions this type" backwards from a type.
#include "analysis/diff/api/type_users.h"

#include "analysis/diff/api/type_match.h"
#include "base/containers.h"
#include "model/api/type_text.h"

namespace rocroot {

TypeUserIndex::TypeUserIndex(const ApiIndex& old, const ApiIndex& fresh) : old_(old), fresh_(fresh) {
  for (const auto& [name, header] : old.headers()) {
    for (const Declaration& declaration : header.declarations) {
      if (declaration.kind == DeclarationKind::enumerator || declaration.is_macro()) continue;
      note_use(declaration.type, declaration.written, declaration);
      for (size_t i = 0; i < declaration.written_parameters.size(); ++i)
        note_use(declaration.parameters[i], declaration.written_parameters[i], declaration);
      for (const RecordField& field : declaration.members) note_use(field.type, field.written, declaration);
      for (const std::string& base : declaration.bases) note_use(base, base, declaration);
      // A member function takes its class as a hidden argument.
      const size_t separator = declaration.name.rfind("::");
      if (declaration.kind == DeclarationKind::function && separator != std::string::npos)
        note_use("", declaration.name.substr(0, separator), declaration);
    }
  }
}

void TypeUserIndex::note_use(const std::string& type, const std::string& written, const Declaration& user) {
  // With no typedef, tag or template in it, a type is spelled with keywords alone.
  Strings names = tags_in(type);
  if (written != type || has(type, "<")) append(names, names_in_type(written));
  for (const std::string& name : names) {
    std::vector<const Declaration*>& users = direct_users_[name];
    if (users.empty() || users.back() != &user) users.push_back(&user);
  }
}

// When a macro sends sources to a new symbol, the old symbol goes on taking the old types.
bool TypeUserIndex::keeps_symbol(const Declaration& function) const {
  const std::string name = old_.name_behind(function.name);
  return old_.expanded(name) == fresh_.expanded(name);
}

const TypeUsers& TypeUserIndex::of(const std::string& type_name) {
  const auto [place, is_new] = known_.try_emplace(type_name);
  TypeUsers& users = place->second;
  if (!is_new) return users;

  std::set<std::string> reached{type_name};
  Strings pending{type_name};
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    users.types.emplace_back(last_name_part(old_.name_behind(name)));
    for (const Declaration* user : direct_users_[name]) {
      if (user->is_type()) {
        const bool is_first_visit = reached.insert(user->name).second;
        if (is_first_visit) pending.push_back(user->name);
        continue;
      }
      users.functions.emplace_back(last_name_part(old_.name_behind(user->name)));
      if (!user->symbol.empty() && keeps_symbol(*user)) users.symbols.push_back(user->symbol);
    }
  }
  sort_unique(users.functions);
  sort_unique(users.symbols);
  return users;
}

}  // namespace rocroot
