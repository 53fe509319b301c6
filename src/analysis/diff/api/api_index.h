// Looks up a release's declarations by the names that a user's source gives them.
#pragma once

#include <unordered_map>

#include "model/api/api.h"

namespace rocroot {

// A declaration, and the header that it is in.
struct Declared {
  const Declaration* declaration = nullptr;
  const std::string* header = nullptr;

  const Declaration* operator->() const { return declaration; }
  const Declaration& operator*() const { return *declaration; }
};

using Declarations = std::vector<Declared>;

// The Api must outlive it.
class ApiIndex {
 public:
  explicit ApiIndex(const Api& api);

  const Headers& headers() const { return api_->headers; }
  const StandardHeaders& standard_headers() const { return api_->standard_headers; }
  const std::map<std::string, std::string>& switches() const { return api_->switches; }
  const std::map<std::string_view, Declarations>& by_name() const { return by_name_; }

  // All that is declared under this very name, macros too.
  const Declarations& named(std::string_view name) const;
  // The name that a source gets when it writes this one: "hipDeviceProp_tR0600" for "hipDeviceProp_t", if a
  // macro says so.
  std::string expanded(const std::string& name) const;
  // The reverse, for a name that is a macro's name with a version after it. Any other comes back as it is.
  std::string name_behind(const std::string& name) const;
  // The struct or enum with this very name, or null. A definition is preferred.
  const Declared* tag(std::string_view name) const;
  // What users call a struct or enum: its typedef's name, if it has one.
  std::string usual_name_of_tag(const std::string& tag) const;

  // Whether a typedef stands for a pointer to it.
  bool is_behind_handle(const std::string& tag) const {
    return typedef_types_.contains("{" + tag + "}*") || typedef_types_.contains("{" + tag + "} const*");
  }
  // The public bases of a class at any depth, by their tags.
  Strings all_bases_of(const Declaration& record) const;

  // Also true of a member that a class inherits, and of a field.
  bool declares(const std::string& name) const;
  // The header that declares the function or variable with this symbol, or null.
  const std::string* header_of_symbol(const std::string& symbol) const;
  // Whether a program for the host can include the header, given any missing files. Those for GPU code alone
  // cannot be, and what the parser made of them is not what their users see.
  bool is_usable(const std::string& header) const { return usable_headers_.contains(header); }
  // The name occurs in a header that did not compile, so it may be declared although it was not seen.
  bool is_doubtful(std::string_view name) const;

 private:
  const Api* api_;
  std::map<std::string_view, Declarations> by_name_;
  std::unordered_map<std::string_view, const std::string*> headers_by_symbol_;
  std::set<std::string> usable_headers_;
  std::set<std::string_view> typedef_types_;
  std::unordered_map<std::string_view, std::string_view> macro_of_versioned_name_;
  std::unordered_map<std::string_view, std::string_view> typedef_of_tag_;
};

}  // namespace rocroot
