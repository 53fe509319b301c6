// Finds the CMake and pkg-config packages that a build no longer finds, at all or in the version that it
// asked for, and the targets that a CMake package no longer defines.
#include "analysis/diff/comparison.h"
#include "analysis/diff/new_places.h"
#include "base/containers.h"
#include "model/api/public_interface.h"
#include "model/tree/glob.h"

namespace rocroot {
namespace {

// The file by which each package is found, by the package's name.
using PackageFiles = std::map<std::string, TreePath>;

PackageFiles find_packages(const Tree& tree, const char* places, const Strings& endings) {
  PackageFiles packages;
  for (const Glob& glob : make_globs(interface_data().texts(places))) {
    for (const TreePath& path : glob.find(tree)) {
      for (const std::string& ending : endings) {
        if (!path.name().ends_with(ending) || !resolve(tree, path).is_file()) continue;
        packages.try_emplace(std::string(path.name().substr(0, path.name().size() - ending.size())), path);
      }
    }
  }
  return packages;
}

PackageFiles cmake_packages_in(const Tree& tree) {
  return find_packages(tree, "cmake-packages", {"-config.cmake", "Config.cmake"});
}

PackageFiles pkgconfig_packages_in(const Tree& tree) {
  return find_packages(tree, "pkgconfig-packages", {".pc"});
}

// The first `count` numbers of a version, with zeros for those that it lacks.
std::vector<uint64_t> version_numbers(const std::string& version, size_t count) {
  std::vector<uint64_t> numbers;
  for (const std::string& part : words(before(version, "-"), "."))
    numbers.push_back(parse_number(part).value_or(0));
  numbers.resize(count);
  return numbers;
}

// Whether find_package() accepts the package for a version or a range, as CMake's own version files decide.
bool accepts_version(const CmakePackage& package, const std::string& wanted, bool is_exact = false) {
  constexpr size_t all_numbers = 4;
  const auto numbers = version_numbers(package.version, all_numbers);
  const std::string least(before(wanted, "..."));
  const std::string_view limit = after(wanted, "...");
  const auto agrees_in = [&](size_t count, const std::string& version) {
    return version_numbers(package.version, count) == version_numbers(version, count);
  };
  if (package.policy == VersionPolicy::unknown) return true;
  if (is_exact || package.policy == VersionPolicy::exact) return limit.empty() && agrees_in(3, least);
  if (numbers < version_numbers(least, all_numbers)) return false;

  const size_t fixed = package.policy == VersionPolicy::same_minor   ? 2
                       : package.policy == VersionPolicy::same_major ? 1
                                                                     : 0;
  if (limit.empty() || !agrees_in(fixed, least)) return agrees_in(fixed, least);
  // The whole range must lie in the package's own series.
  const bool is_open = limit.starts_with('<');
  const std::string most(limit.substr(is_open ? 1 : 0));
  if (!is_open) return numbers <= version_numbers(most, all_numbers) && agrees_in(fixed, most);
  auto next_series = version_numbers(package.version, fixed);
  if (fixed > 0) ++next_series.back();
  next_series.resize(all_numbers);
  return numbers < version_numbers(most, all_numbers) &&
         (fixed == 0 || version_numbers(most, all_numbers) <= next_series);
}

// With the variables that the user's CMake files set. Empty if it is not known.
std::string version_of(const PackageRequest& request, const UserSources& sources) {
  std::string version = request.version;
  for (const UserSource& source : sources) {
    for (const auto& [name, value] : source.cmake_variables) {
      if (has(version, "$")) version = replace_all(version, "${" + name + "}", value);
    }
  }
  return has(version, "$") || version.empty() || !is_digit(version[0]) ? "" : version;
}

// The user's calls of find_package() that found the old package, and do not find the new one, which may be
// null.
std::vector<Where> refused_requests(const UserSources& sources, const std::string& name,
                                    const CmakePackage& was, const CmakePackage* now) {
  std::vector<Where> refused;
  for (const UserSource& source : sources) {
    int line = 0;
    // A file may try one version after another.
    bool has_way_out = false;
    for (const PackageRequest& request : source.package_requests) {
      if (lower(request.name) != lower(name)) continue;
      const std::string version = version_of(request, sources);
      const auto is_met_by = [&](const CmakePackage& package) {
        return version.empty() || accepts_version(package, version, request.is_exact);
      };
      const bool is_met = now && is_met_by(*now);
      if (is_met_by(was) && !is_met && line == 0) line = request.line;
      if (is_met && !is_met_by(was)) has_way_out = true;
    }
    if (line > 0 && !has_way_out) refused.push_back({source.path, line});
  }
  return refused;
}

class PackageComparison {
 public:
  explicit PackageComparison(const Comparison& comparison)
      : comparison_(comparison), new_places_(comparison.old.tree, comparison.fresh.tree) {}

  Candidates run() {
    for (const auto& [name, file] : cmake_packages_in(comparison_.old.tree)) {
      if (const TreePath* new_file = lookup(new_cmake_, name)) {
        compare_contents(name, file, *new_file);
      } else {
        note_removal(name, file, "CMake package");
        found_.back().use->cmake_word.clear();
        found_.back().use->places = refused_requests(comparison_.scope.users.sources, name, {}, nullptr);
      }
    }
    for (const auto& [name, file] : pkgconfig_packages_in(comparison_.old.tree)) {
      if (!new_pkgconfig_.contains(name)) note_removal(name, file, "pkg-config package");
    }
    return std::move(found_);
  }

 private:
  std::string library_name(const std::string& package) const {
    const LibraryPair* library = comparison_.library_of_component(package);
    return library ? library->name : "";
  }

  static Use using_package(const std::string& word, const TreePath& file) {
    return {.is_private = is_private_library(file), .paths = {file}, .cmake_word = word};
  }

  void note_removal(const std::string& name, const TreePath& file, const char* summary) {
    found_.push_back({{.kind = DifferenceKind::package_removed,
                       .name = name,
                       .library = library_name(name),
                       .summary = summary,
                       .from = file.str(),
                       .to = new_places_.of(file)},
                      using_package(name, file)});
  }

  void compare_contents(const std::string& name, const TreePath& old_file, const TreePath& new_file) {
    const CmakePackage* was = lookup(comparison_.old.packages, old_file.parent().str());
    const CmakePackage* now = lookup(comparison_.fresh.packages, new_file.parent().str());
    if (!was || !now) return;
    // A build asks for the major and minor version that it was written for, and seldom for more.
    const bool has_version = !was->version.empty() && is_digit(was->version[0]);
    const std::vector<uint64_t> usual = version_numbers(was->version, 2);
    const std::string usual_request =
        was->policy == VersionPolicy::exact ? was->version : fmt::format("{}.{}", usual[0], usual[1]);
    const bool refuses_usual = has_version && !accepts_version(*now, usual_request);
    const std::vector<Where> refused = refused_requests(comparison_.scope.users.sources, name, *was, now);
    if (refuses_usual || !refused.empty()) {
      found_.push_back(
          {{.kind = DifferenceKind::package_changed,
            .name = name,
            .summary = "find_package() refuses the old version",
            .from = was->version,
            .to = now->version},
           Use{.is_private = is_private_library(old_file), .paths = {old_file}, .places = refused}});
    }
    for (const std::string& need : now->needs) {
      if (contains(was->needs, need) || is_at_hand(need)) continue;
      found_.push_back({{.kind = DifferenceKind::package_changed,
                         .name = name,
                         .library = library_name(name),
                         .summary = fmt::format("needs {} from the build machine now", need)},
                        using_package(name, old_file)});
    }
    for (const std::string& target : was->targets) {
      if (is_defined_anywhere(target)) continue;
      found_.push_back({{.kind = DifferenceKind::package_changed,
                         .name = target,
                         .library = library_name(name),
                         .owner = name,
                         .summary = "no such CMake target"},
                        using_package(target, old_file)});
    }
  }

  // CMake itself has the first two.
  bool is_at_hand(const std::string& need) const {
    const auto is_it = [&](const auto& package) { return lower(package.first) == lower(need); };
    return need == "Threads" || need == "PkgConfig" || any_of(new_cmake_, is_it) ||
           any_of(new_pkgconfig_, is_it);
  }

  // A target may move to a package that this one depends on.
  bool is_defined_anywhere(const std::string& target) const {
    return any_of(comparison_.fresh.packages,
                  [&](const auto& package) { return contains(package.second.targets, target); });
  }

  const Comparison& comparison_;
  const NewPlaces new_places_;
  const PackageFiles new_cmake_ = cmake_packages_in(comparison_.fresh.tree);
  const PackageFiles new_pkgconfig_ = pkgconfig_packages_in(comparison_.fresh.tree);
  Candidates found_;
};

}  // namespace

Candidates compare_packages(Comparison& comparison) { return PackageComparison(comparison).run(); }

}  // namespace rocroot
