// Says whether code that was written for a type of the old release works with one of the new.
#pragma once

#include "analysis/diff/api/api_index.h"

namespace rocroot {

// From best to worst.
enum class Fit {
  same,
  harmless,      // both sources and binaries go on working, as when a pointer's target becomes const
  other_layout,  // sources compile, but the bits differ, as when int becomes long
  incompatible,  // sources do not compile
};

struct TypeUse {
  const std::string& type;
  const std::string& written;
};

// Which way a value of the type goes between the user's code and the release.
enum class Flow {
  into_release,
  out_of_release,
  both_ways,   // as with a field, which is read, written and pointed to
  as_typedef,  // the same, but an enum that had no other name may become a number
};

class TypeMatch {
 public:
  TypeMatch(const ApiIndex& old, const ApiIndex& fresh);

  // The structs and enums that users know by one name, although their tags differ: the old tag with the new.
  // That is so if a macro or a typedef leads to the one in the old release and to the other in the new.
  const std::map<std::string, std::string>& renames() const { return renames_; }

  Fit fit(TypeUse was, TypeUse now, Flow flow) const;

 private:
  void find_renames_by_name(const std::string& name);
  void note_rename(const std::string& old_tag, const std::string& new_tag);
  bool is_same_public_typedef(TypeUse was, TypeUse now) const;
  Fit conversion(std::string_view from, std::string_view to) const;
  // Zero for a type that is no integer or enum.
  uint64_t integer_size(std::string_view type) const;

  const ApiIndex& old_;
  const ApiIndex& fresh_;
  std::map<std::string, std::string> renames_;
};

// The identifiers in a type as a header spells it.
Strings names_in_type(std::string_view written);

}  // namespace rocroot
