// Works out what the kinds of difference share: the pairs of libraries, the new faults in loading, and which
// library each header describes.
#include "analysis/diff/comparison.h"

#include "analysis/checks/audit.h"
#include "analysis/judge/known_findings.h"
#include "base/containers.h"
#include "base/parallel.h"
#include "model/api/public_interface.h"
#include "model/facts/host.h"
#include "model/facts/library_names.h"

namespace rocroot {
namespace {

Findings find_new_load_faults(Analysis& old, Analysis& fresh) {
  const std::array sides{&old, &fresh};
  std::array<Findings, 2> faults;
  parallel_for(sides.size(),
               [&](size_t side) { faults[side] = run_audit(*sides[side], {}, is_about_loading).findings; });
  // An old fault is known, however much it counts now.
  for (Finding& finding : faults[0]) finding.severity = Severity::error;
  return new_findings(faults[1], faults[0]);
}

std::optional<ApiIndex> index_of(const ReleaseInterface& interface) {
  if (!interface.api) return std::nullopt;
  return ApiIndex(*interface.api);
}

// How many functions of some headers each library exports.
using Votes = std::map<const LibraryPair*, size_t>;

const LibraryPair* winner_of(const Votes& votes) {
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return votes.empty() ? nullptr : std::max_element(votes.begin(), votes.end(), fewer)->first;
}

bool is_public_old_library(const LibraryPair& pair) { return pair.old && !is_private_library(*pair.old); }

}  // namespace

ComparedRelease::ComparedRelease(const Manifest& manifest, const ReleaseInterface& interface)
    : analysis(manifest),
      tree(manifest.tree),
      packages(interface.packages),
      include_folder(rocroot::include_folder(manifest.tree)),
      api(index_of(interface)) {}

bool ComparedRelease::knows_symbol_bindings() const {
  return contains(analysis.manifest.gathered, weak_symbol_facts);
}

std::set<TreePath> ComparedRelease::public_files() {
  std::set<TreePath> files;
  for (const auto& [path, entry] : tree.notable()) {
    if (!elf_of(entry) || is_private_library(path) || entry.is_users()) continue;
    const Process process = load(path);
    for (const Process::Loaded& each : process.loaded) files.insert(each.module->path);
  }
  return files;
}

Comparison::Comparison(const Manifest& old_manifest, const Manifest& new_manifest,
                       const Interfaces& interfaces, const DiffScope& diff_scope)
    : scope(diff_scope),
      old(old_manifest, interfaces.old),
      fresh(new_manifest, interfaces.fresh),
      pairs(pair_libraries(old.tree, fresh.tree)),
      new_load_faults(find_new_load_faults(old.analysis, fresh.analysis)),
      source_names(scope.users.sources) {
  if (!old.api) return;
  readings.push_back({*old.api, *fresh.api});
  for (const OtherReading& other : interfaces.other_readings)
    readings.push_back({other_indexes_.emplace_back(*other.old), other_indexes_.emplace_back(*other.fresh),
                        other.is_for_gpu});
  find_libraries_of_headers();
  if (scope.users.sources.empty()) return;
  for (const ApiPair& reading : readings) source_names.add_release(reading.old);
}

bool Comparison::keeps_soname(const LibraryPair& pair) const {
  if (!pair.old || !pair.fresh) return false;
  const ElfFacts& was = old.elf_at(*pair.old);
  const ElfFacts& now = fresh.elf_at(*pair.fresh);
  if (!was.soname.empty()) return was.soname == now.soname;
  // A library that had no SONAME went by its file name, in which a build suffix does not count.
  return without_build_suffix(pair.old->name()) == without_build_suffix(soname_of(*pair.fresh, now)) ||
         (now.soname.empty() && resolve(fresh.tree, pair.fresh->sibling(pair.old->name())).is_file());
}

const LibraryPair* Comparison::exporter_of(const std::string& symbol) const {
  if (exporters_.empty()) index_exports();
  const auto* exporter = lookup(exporters_, symbol);
  return exporter ? *exporter : nullptr;
}

UserSource::Words Comparison::symbols_used_by(const UserSource& source) const {
  UserSource::Words symbols;
  for (const auto& [name, line] : source.names) {
    if (source.kind == UserSource::Kind::build_file || !exporter_of(name) || host_may_define({}, name))
      continue;
    if (source.is_c_or_cxx() ? !source_names.is_own_variable(source, name) : is_distinctive_name(name))
      symbols.emplace(name, line);
  }
  std::set<const LibraryPair*> opened;
  for (const auto& [text, line] : source.strings) opened.insert(library_named(text));
  opened.erase(nullptr);
  for (const auto& [text, line] : source.strings) {
    if (opened.contains(exporter_of(text))) symbols.emplace(text, line);
  }
  return symbols;
}

const LibraryPair* Comparison::library_named(std::string_view text) const {
  const std::string_view name = text.substr(text.rfind('/') + 1);
  if (!is_library_name(name)) return nullptr;
  return first_where(pairs, [&](const LibraryPair& pair) {
    return is_public_old_library(pair) && pair.name == library_identity(name) &&
           resolve(old.tree, pair.old->sibling(name)).is_file();
  });
}

void Comparison::index_exports() const {
  for (const LibraryPair& pair : pairs) {
    if (!is_public_old_library(pair)) continue;
    for (const ExportGroup& group : old.elf_at(*pair.old).exports) {
      for (const std::string& symbol : group.names) exporters_.emplace(symbol, &pair);
    }
  }
}

void Comparison::find_libraries_of_headers() {
  // A sample is enough, and some headers declare thousands of functions.
  constexpr size_t sample_size = 20;
  std::map<std::string, Votes> folder_votes;
  for (const auto& [name, header] : old.api->headers()) {
    Votes votes;
    size_t sampled = 0;
    for (const Declaration& declaration : header.declarations) {
      if (declaration.symbol.empty()) continue;
      if (++sampled > sample_size) break;
      for (const LibraryPair& pair : pairs) {
        if (!pair.old || !exports_symbol(old.elf_at(*pair.old), declaration.symbol)) continue;
        if (is_public_old_library(pair)) ++votes[&pair];
      }
    }
    // One library may export another's functions too, as amd_smi does those of rocm_smi.
    for (auto& [pair, count] : votes) {
      if (has(lower(pair->name), lower(component_of_header(name)))) ++count;
      folder_votes[component_of_header(name)][pair] += count;
    }
    if (!votes.empty()) by_header_[name] = winner_of(votes);
  }
  for (const auto& [folder, votes] : folder_votes) by_folder_[folder] = winner_of(votes);
}

const LibraryPair* Comparison::library_of_header(const std::string& header) const {
  const auto* known = lookup(by_header_, header);
  return known ? *known : library_of_component(component_of_header(header));
}

const LibraryPair* Comparison::library_of_component(const std::string& component) const {
  if (const auto* known = lookup(by_folder_, component)) return *known;
  const std::string name = "lib" + lower(component) + ".so";
  return first_where(pairs, [&](const LibraryPair& pair) {
    return lower(pair.name) == name && is_public_old_library(pair);
  });
}

bool exports_symbol(const ElfFacts& elf, const std::string& symbol) {
  return any_of(elf.exports, [&](const ExportGroup& group) {
    return std::binary_search(group.names.begin(), group.names.end(), symbol);
  });
}

bool is_distinctive_name(std::string_view name) {
  constexpr size_t shortest = 6;
  return name.size() >= shortest && (has(name, "_") || lower(name.substr(1)) != name.substr(1));
}

std::string component_of_header(const std::string& header) {
  return header.substr(0, header.find_first_of("/."));
}

}  // namespace rocroot
