// One way in which two releases differ. The kinds are made from the table in differences.def.
#pragma once

#include <array>
#include <optional>

#include "base/text.h"
#include "model/finding.h"

namespace rocroot {

enum class DifferenceKind {
#define OTHER_DIFFERENCE(value, name, effect, listing) value,
#define TREE_DIFFERENCE(value, name, effect, listing, function) value,
#include "model/differences.def"
#undef OTHER_DIFFERENCE
#undef TREE_DIFFERENCE
};

// What a change means for code that it reaches.
enum class Effect {
  silent,   // the code still compiles or loads, and now means something else
  source,   // the source, or the build's own files, must change
  rebuild,  // building again mends it
  none,     // it is not about the code, such as a dropped GPU
};
constexpr auto names_of(Effect /*tag*/) {
  return std::to_array<std::string_view>({"silent", "source", "rebuild", "none"});
}

enum class Listing {
  brief,      // the first few are named, and the rest counted
  whole,      // each is named, since the user looks for it by name
  by_folder,  // they are counted by folder
};

struct DifferenceTraits {
  std::string_view name;
  Effect effect;  // of a change that does not state its own
  Listing listing;
};

const DifferenceTraits& traits_of(DifferenceKind kind);
// For base/json.h.
const Strings& names_of(DifferenceKind /*tag*/);

// A field whose place in its struct changed.
struct MovedMember {
  std::string name;
  std::string from;  // such as "offset 8, 4 bytes"
  std::string to;

  bool operator==(const MovedMember& other) const = default;

  static void fields(auto& self, auto& field) {
    field("name", self.name);
    field("from", self.from);
    field("to", self.to);
  }
};

struct Difference {
  DifferenceKind kind{};
  std::string name;
  bool breaking = false;
  std::optional<Effect> effect;  // only a breaking change has one
  // The library that it is about, or that its header or package belongs to.
  std::string library;
  std::string header;  // that declares it, as an #include names it
  std::string owner;   // the struct of a field, or the enum of an enumerator
  // How it changed, without its name. Changes that differ only in their names have the same summary.
  std::string summary;
  std::string from;
  std::string to;
  std::string version;    // of a symbol
  std::string demangled;  // if that differs from the name
  std::vector<MovedMember> members;
  // Of a silent change: binaries that were built for the old release still load the library.
  bool same_soname = false;
  Strings needed_by;  // the user's binaries and sources that it reaches
  Strings used_at;    // for each of those sources, "file:line" of the first use, or "file"
  // The judge sets these two.
  std::string waived;  // the waiver's reason
  bool in_baseline = false;

  bool reaches_binary() const { return needed_by.size() > used_at.size(); }
  // Whether the user has yet to deal with it.
  bool is_open_break() const { return breaking && waived.empty() && !in_baseline; }

  bool operator==(const Difference& other) const = default;

  static void fields(auto& self, auto& field) {
    field("kind", self.kind);
    field("name", self.name);
    field("breaking", self.breaking);
    field.optional("effect", self.effect);
    field.optional("library", self.library);
    field.optional("header", self.header);
    field.optional("owner", self.owner);
    field.optional("summary", self.summary);
    field.optional("from", self.from);
    field.optional("to", self.to);
    field.optional("version", self.version);
    field.optional("demangled", self.demangled);
    field.optional("members", self.members);
    field.optional("same_soname", self.same_soname);
    field.optional("needed_by", self.needed_by);
    field.optional("used_at", self.used_at);
    field.optional("waived", self.waived);
    field.optional("in_baseline", self.in_baseline);
  }
};

using Differences = std::vector<Difference>;

// The `library` of a change to the compiler.
constexpr std::string_view compiler_group = "clang";
// The `name` of the toolchain-changed difference for clang's own headers and libraries.
constexpr std::string_view resource_directory_part = "clang resource directory";

// The `summary` of the path-removed difference for a library that the user opens with dlopen.
constexpr std::string_view opened_name_summary = "your code opens it by this name";

// What it means for code that it reaches, whether or not it reaches any.
inline Effect effect_of(const Difference& change) {
  return change.effect.value_or(traits_of(change.kind).effect);
}
// Sets `breaking`, and the effect that goes with it.
void set_breaking(Difference& change, bool breaking);
// Breaking changes first, and among them the silent ones under an unchanged SONAME. Then by kind.
void sort_differences(Differences& changes);
// One line, such as "hipMemoryTypeDevice: another value (1 -> 2)".
std::string describe(const Difference& change);
// A breaking change as the judge sees it. The finding's `kind` is the change's.
Finding finding_of(const Difference& change);
bool is_about_change(const Finding& finding);

// A header, a folder of headers, a declaration, or all that is behind an opt-in macro.
struct NotCompared {
  enum class Kind { header, folder, declaration, macro };

  std::string name;
  std::string reason;
  Kind kind = Kind::header;

  static void fields(auto& self, auto& field) {
    field("name", self.name);
    field("kind", self.kind);
    field("reason", self.reason);
  }
};
constexpr auto names_of(NotCompared::Kind /*tag*/) {
  return std::to_array<std::string_view>({"header", "folder", "declaration", "macro"});
}

}  // namespace rocroot
