// Finds the C and C++ headers that the release's headers no longer include, and the sources that relied on
// them.
//
// One standard header includes others, so what counts is the names that a source no longer gets in any way.
#include "analysis/diff/comparison.h"
#include "base/containers.h"

namespace rocroot {
namespace {

using Names = std::set<std::string>;

// The standard headers that some #include lines name, or that the release's headers behind them do.
Names named_standard_headers(const ApiIndex& api, const Strings& includes) {
  Names found;
  for (const std::string& included : includes) {
    if (!api.headers().contains(included)) found.insert(included);
    for (const std::string& reached : included_from(api.headers(), included)) {
      if (const Header* header = lookup(api.headers(), reached))
        found.insert(header->standard_includes.begin(), header->standard_includes.end());
    }
  }
  return found;
}

class IncludeComparison {
 public:
  IncludeComparison(const ApiIndex& old, const ApiIndex& fresh)
      : old_(old), fresh_(fresh), standard_(old.standard_headers()) {
    standard_.insert(fresh.standard_headers().begin(), fresh.standard_headers().end());
  }

  // For a source with these #include lines: each standard header that it loses, with the names that go too.
  const std::map<std::string, Names>& lost_by(const Strings& includes) {
    const auto key =
        std::pair(named_standard_headers(old_, includes), named_standard_headers(fresh_, includes));
    const auto [known, is_new] = known_.try_emplace(key);
    if (!is_new || std::ranges::includes(key.second, key.first)) return known->second;

    const Names kept_headers = all_included_from(key.second);
    const Names kept = names_in(kept_headers);
    for (const std::string& header : key.first) {
      if (kept_headers.contains(header)) continue;
      Names lost = names_in(all_included_from({header}));
      // Many headers declare std::string, but it is <string> that defines it.
      std::erase_if(lost,
                    [&](const std::string& name) { return kept.contains(name) && name != "std::" + header; });
      if (!lost.empty()) known->second[header] = std::move(lost);
    }
    return known->second;
  }

 private:
  Names all_included_from(const Names& headers) const {
    Names all;
    for (const std::string& header : headers) {
      if (!all.contains(header)) all.merge(included_from(standard_, header));
    }
    return all;
  }

  Names names_in(const Names& headers) const {
    Names names;
    for (const std::string& name : headers) {
      if (const StandardHeader* header = lookup(standard_, name))
        names.insert(header->names.begin(), header->names.end());
    }
    return names;
  }

  const ApiIndex& old_;
  const ApiIndex& fresh_;
  StandardHeaders standard_;
  std::map<std::pair<Names, Names>, std::map<std::string, Names>> known_;
};

// The line on which the source first uses one of the names, or 0.
int first_use(const UserSource& source, const Names& names) {
  int first = 0;
  for (const std::string& name : names) {
    const std::string word(last_name_part(name));
    const bool is_used =
        word == name || source.own.uses_all_of_std
            ? source.own.plain_names.contains(word) && !source.own.types_of_variables.contains(word)
            : source.own.names_in_std.contains(word);
    if (is_used && (first == 0 || source.names.at(word) < first)) first = source.names.at(word);
  }
  return first;
}

}  // namespace

Candidates compare_standard_includes(Comparison& comparison) {
  if (!comparison.old.api) return {};
  IncludeComparison includes(*comparison.old.api, *comparison.fresh.api);
  std::map<std::string, Strings> losers;
  for (const auto& [name, was] : comparison.old.api->headers()) {
    const Header* now = lookup(comparison.fresh.api->headers(), name);
    if (!was.is_public || !now || !was.faults.empty() || !now->faults.empty()) continue;
    for (const auto& [header, names] : includes.lost_by({name})) losers[header].push_back(name);
  }
  if (losers.empty()) return {};

  // The user's headers are taken together, since one often includes another for the rest.
  Strings shared_includes;
  for (const UserSource& source : comparison.scope.users.sources) {
    if (source.is_header) append(shared_includes, source.includes);
  }
  std::map<std::string, std::vector<Where>> places;
  for (const UserSource& source : comparison.scope.users.sources) {
    Strings all = shared_includes;
    append(all, source.includes);
    sort_unique(all);
    for (const auto& [header, names] : includes.lost_by(all)) {
      if (const int line = first_use(source, names)) places[header].push_back({source.path, line});
    }
  }

  Candidates found;
  for (const auto& [header, doors] : losers) {
    Use use{.places = places[header]};
    for (const std::string& door : doors) use.paths.push_back(*comparison.old.include_folder / door);
    found.push_back({{.kind = DifferenceKind::include_removed,
                      .name = "<" + header + ">",
                      .header = doors[0],
                      .summary = "no longer included by " + join_some(doors, 2)},
                     use});
  }
  return found;
}

}  // namespace rocroot
