// Compares the symbols that each library exports.
//
// Most C++ symbols that a library loses were never meant for its users: the compiler exports each template
// instance and inline function that it makes. So a C++ symbol counts as private unless a header declares it,
// or the library has no headers to go by.
#include "analysis/diff/comparison.h"
#include "base/containers.h"
#include "base/demangle.h"
#include "base/json.h"
#include "model/api/public_interface.h"

namespace rocroot {
namespace {

// One version of one symbol.
struct Export {
  const ExportGroup* group;
  size_t index;

  const std::string& name() const { return group->names[index]; }
  std::string shape() const {
    const std::string_view kind = name_of(group->kind);
    if (!group->has_sizes()) return std::string(kind);
    return fmt::format("{} of {}", kind, counted(group->sizes[index], "byte"));
  }
  bool has_shape_of(const Export& other) const {
    if (group->kind != other.group->kind) return false;
    return !group->has_sizes() || group->sizes[index] == other.group->sizes[other.index];
  }
  // The linker binds a new reference only to a symbol's default version.
  bool is_default() const { return !group->hidden; }
  // Whether a reference that was linked against this one binds to `now`.
  bool is_continued_by(const Export& now) const {
    return group->version == now.group->version || (group->version.empty() && now.is_default());
  }
};

using Exports = std::span<const Export>;

// The groups are sorted by name already, so they only need merging.
std::vector<Export> sorted_exports(const ElfFacts& elf) {
  std::vector<Export> exports;
  for (const ExportGroup& group : elf.exports) {
    const auto merged = static_cast<ptrdiff_t>(exports.size());
    for (size_t i = 0; i < group.names.size(); ++i) exports.push_back({&group, i});
    std::inplace_merge(exports.begin(), exports.begin() + merged, exports.end(),
                       [](const Export& a, const Export& b) { return a.name() < b.name(); });
  }
  return exports;
}

// Removes the versions of `name` from the front of `rest`, and returns them.
Exports take_versions(Exports& rest, const std::string& name) {
  size_t count = 0;
  while (count < rest.size() && rest[count].name() == name) ++count;
  const Exports versions = rest.first(count);
  rest = rest.subspan(count);
  return versions;
}

const std::string& first_name(Exports before, Exports after) {
  if (before.empty()) return after[0].name();
  if (after.empty()) return before[0].name();
  return std::min(before[0].name(), after[0].name());
}

// "ns::f" for "void ns::f<int>(int)", and "ns::Class" for "vtable for ns::Class".
std::string name_in_source(const std::string& symbol) {
  const std::string text = demangled(symbol);
  const std::string head = text.substr(0, text.find_first_of("<("));
  return head.substr(head.rfind(' ') + 1);
}

class SymbolComparison {
 public:
  SymbolComparison(Comparison& comparison, const LibraryPair& pair)
      : comparison_(comparison),
        pair_(pair),
        keeps_soname_(comparison.keeps_soname(pair)),
        is_private_(is_private_library(*pair.old)),
        has_headers_(has_headers()),
        new_process_(comparison.fresh.load(*pair.fresh)) {}

  Candidates run() {
    // Everything is linked again after a new SONAME. Nobody's sources use a private library.
    if (!keeps_soname_ && is_private_) return {};
    const std::vector<Export> old_exports = sorted_exports(comparison_.old.elf_at(*pair_.old));
    const std::vector<Export> new_exports = sorted_exports(comparison_.fresh.elf_at(*pair_.fresh));
    Exports before = old_exports;
    Exports after = new_exports;
    while (!before.empty() || !after.empty()) {
      const std::string& name = first_name(before, after);
      const Exports old_versions = take_versions(before, name);
      const Exports new_versions = take_versions(after, name);
      if (is_tool_made(name)) continue;
      if (keeps_soname_) {
        compare_versions(old_versions, new_versions);
      } else if (new_versions.empty()) {
        note_loss_after_new_soname(old_versions[0]);
      }
    }
    return std::move(found_);
  }

 private:
  bool has_headers() const {
    if (!comparison_.old.api) return false;
    return any_of(comparison_.old.api->headers(),
                  [&](const auto& header) { return comparison_.library_of_header(header.first) == &pair_; });
  }

  bool is_declared(const std::string& symbol) const {
    if (!has_headers_) return false;
    const ApiIndex& api = *comparison_.old.api;
    // A library may hold a copy of another, whose header is not its own.
    if (const std::string* header = api.header_of_symbol(symbol))
      return comparison_.library_of_header(*header) == &pair_;
    const std::string name = name_in_source(symbol);
    const std::string scope = name.substr(0, name.rfind("::"));
    return api.declares(name) || api.tag(scope);
  }

  // libamd_smi once held a copy of librocm_smi64. A source that calls such a function links to the original.
  bool belongs_to_other_library(const std::string& symbol) const {
    const std::string* header = comparison_.old.api ? comparison_.old.api->header_of_symbol(symbol) : nullptr;
    const LibraryPair* owner = header ? comparison_.library_of_header(*header) : nullptr;
    return owner && owner != &pair_ && owner->old &&
           exports_symbol(comparison_.old.elf_at(*owner->old), symbol);
  }

  bool is_weak(const Export& symbol) const {
    if (comparison_.old.knows_symbol_bindings()) return symbol.group->weak;
    const bool is_template_instance = has(before(demangled(symbol.name()), "("), "<");
    return is_template_instance;
  }

  bool is_internal(const Export& symbol) const {
    if (is_private_) return true;
    if (!symbol.name().starts_with("_Z")) return false;
    if (comparison_.old.api && comparison_.old.api->header_of_symbol(symbol.name())) return false;
    if (is_weak(symbol) || is_cxx_library_symbol(symbol.name())) return true;
    return has_headers_ && !is_declared(symbol.name());
  }

  Difference change_of(DifferenceKind kind, const Export& symbol) const {
    Difference change{
        .kind = kind, .name = symbol.name(), .library = pair_.name, .version = symbol.group->version};
    const std::string readable = demangled(symbol.name());
    if (readable != symbol.name()) change.demangled = readable;
    return change;
  }

  Use using_symbol(const Export& symbol) const {
    Use use{.is_private = is_internal(symbol),
            .paths = {*pair_.old},
            .symbols = {{symbol.name()}, *pair_.old, symbol.group->version}};
    // A C++ name in a source may mean any overload. The headers tell those apart.
    const bool is_c_name = !symbol.name().starts_with("_Z");
    if (!use.is_private && is_c_name && !belongs_to_other_library(symbol.name()))
      use.names.any_of = {symbol.name()};
    return use;
  }

  // Whether the sources that used the symbol still compile, and now link to another one.
  bool is_redirected(const Export& symbol) const {
    if (!has_headers_) return false;
    const ApiIndex& api = *comparison_.fresh.api;
    const std::string name = comparison_.old.api->name_behind(name_in_source(symbol.name()));
    return api.declares(name) && !api.header_of_symbol(symbol.name());
  }

  // The library that the new one loads and that now exports the symbol, if there is one.
  const Module* new_home_of(const Export& symbol) const {
    const std::string& version = symbol.group->version;
    if (!version.empty() && !contains(comparison_.fresh.elf_at(*pair_.fresh).versions, version))
      return nullptr;
    for (const Process::Loaded& each : std::span(new_process_.loaded).subspan(1)) {
      if (!each.module->elf) continue;
      const bool defines_it = any_of(each.module->elf->exports, [&](const ExportGroup& group) {
        return symbol.is_continued_by({&group, 0}) &&
               std::binary_search(group.names.begin(), group.names.end(), symbol.name());
      });
      if (defines_it) return each.module;
    }
    return nullptr;
  }

  Candidate removal_of(const Export& symbol) const {
    Candidate removal{change_of(DifferenceKind::symbol_removed, symbol), using_symbol(symbol)};
    if (is_redirected(symbol)) removal.change.effect = Effect::rebuild;
    if (const Module* home = new_home_of(symbol)) {
      // ld.so finds it there, but the linker wants that library named.
      removal.change.summary = "moved to a library that this one loads";
      removal.change.to = soname_of(home->path, *home->elf);
      removal.use->symbols = {};
    }
    return removal;
  }

  void note_loss_after_new_soname(const Export& symbol) {
    Candidate removal = removal_of(symbol);
    if (removal.change.effect == Effect::rebuild || !symbol.is_default()) return;
    if (has_headers_ && !is_declared(symbol.name())) removal.use->is_private = true;
    found_.push_back(std::move(removal));
  }

  void compare_versions(Exports old_versions, Exports new_versions) {
    const Export* new_default =
        first_where(new_versions, [](const Export& each) { return each.is_default(); });
    bool default_is_listed = false;
    for (const Export& was : old_versions) {
      const Export* now =
          first_where(new_versions, [&](const Export& each) { return was.is_continued_by(each); });
      if (!now) {
        Candidate& removal = found_.emplace_back(removal_of(was));
        if (!new_default) continue;
        // A move to another version is one change, and not also an addition.
        removal.change.to = new_default->group->version.empty() ? "no version" : new_default->group->version;
        removal.change.effect = Effect::rebuild;
        default_is_listed = true;
      } else if (!was.has_shape_of(*now)) {
        Difference change = change_of(DifferenceKind::symbol_changed, was);
        change.from = was.shape();
        change.to = now->shape();
        change.same_soname = true;
        found_.push_back({change, using_symbol(was)});
      } else if (was.is_default() && !new_default) {
        Candidate loss{change_of(DifferenceKind::symbol_changed, was), using_symbol(was)};
        loss.change.effect = Effect::source;
        loss.change.summary = "no default version, so old binaries load but nothing links";
        loss.use->symbols = {};
        found_.push_back(std::move(loss));
      }
    }
    for (const Export& now : new_versions) {
      if (&now == new_default && default_is_listed) continue;
      if (!any_of(old_versions, [&](const Export& was) { return was.is_continued_by(now); }))
        found_.push_back({change_of(DifferenceKind::symbol_added, now)});
    }
  }

  Comparison& comparison_;
  const LibraryPair& pair_;
  const bool keeps_soname_;
  const bool is_private_;
  const bool has_headers_;
  const Process new_process_;
  Candidates found_;
};

}  // namespace

Candidates compare_symbols(Comparison& comparison) {
  Candidates found;
  for (const LibraryPair& pair : comparison.pairs) {
    if (pair.old && pair.fresh) append(found, SymbolComparison(comparison, pair).run());
  }
  return found;
}

}  // namespace rocroot
