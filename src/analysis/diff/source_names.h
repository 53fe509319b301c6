// Tells whether a name in the user's source is the release's, or one of the user's own that is spelled alike.
#pragma once

#include "analysis/diff/api/api_index.h"
#include "model/user_binaries.h"

namespace rocroot {

class SourceNames {
 public:
  explicit SourceNames(const UserSources& sources);
  // Notes the release's structs and variables, whose fields are not those of another struct.
  void add_release(const ApiIndex& api);

  // Whether the file declares a variable, argument or field of this name.
  bool is_own_variable(const UserSource& file, const std::string& name) const;

  // The types and functions in `context`, with the names that the user's code gives them.
  std::set<std::string> with_aliases(const Strings& context) const;
  // Whether the file, or any of the user's headers, has one of these names.
  bool sees_any(const UserSource& file, const std::set<std::string>& names) const;
  // Whether the file may use that field of a struct to which only `owners`, types and functions, lead.
  bool uses_field(const UserSource& file, const std::string& field,
                  const std::set<std::string>& owners) const;

 private:
  bool is_known_type(const std::string& name) const;
  bool has_known_type(const OwnDeclarations::NamesByName& variables, const std::string& name) const;
  std::set<std::string> types_of_object(const UserSource& file, const MemberAccess& access) const;
  bool is_of_another_struct(const MemberAccess& access, const std::set<std::string>& types) const;

  // Headers are taken together, since one often includes another for the rest.
  std::set<std::string> names_in_headers_;
  OwnDeclarations::NamesByName variables_in_headers_;
  // Of all files.
  OwnDeclarations::NamesByName variables_;
  OwnDeclarations::NamesByName aliases_by_part_;
  std::set<std::string> structs_;  // the release's too
  std::set<std::string> release_variables_;
};

}  // namespace rocroot
