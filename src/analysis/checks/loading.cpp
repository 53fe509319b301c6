// The checks that rest on the model of ld.so.
#include "analysis/checks/functions.h"
#include "base/containers.h"
#include "base/demangle.h"
#include "model/facts/host.h"
#include "model/facts/library_names.h"
#include "model/facts/rocm_libraries.h"

namespace rocroot {
namespace {

// A file that lacks a library may import any symbol from it, so nothing is known of its symbols.
std::string files_with_unknown_symbols(const LoadSurvey& survey) {
  Strings paths;
  for (const LoadFault& fault : survey.libraries) paths.push_back(shown(fault.path));
  sort_unique(paths);
  if (paths.empty()) return "";
  return fmt::format("a library is missing, so the symbols of {} and of what loads {} were not looked up",
                     join_some(paths, 3), paths.size() == 1 ? "it" : "them");
}

// A product that leaves ROCm to the machine cannot be checked against it.
std::string unchecked_rocm(const Manifest& manifest) {
  if (manifest.rocm_from_host.empty()) return "";
  return fmt::format("it takes {} from the machine; `audit --with RELEASE` checks it against one",
                     release_that_has(manifest.rocm_from_host));
}

std::string hint_for_missing(Analysis& analysis, const TreePath& user, const std::string& missing) {
  const bool is_product = analysis.manifest.is_product;
  if (!is_product && !analysis.is_own_binary(user))
    return "ship it, or list it under require.host-libraries if every host has it";
  for (const TreePath& namesake : analysis.find_library(escape_glob(linker_name(missing)), true)) {
    const Module* module = analysis.loader.module_at(namesake);
    if (!module || !module->elf || analysis.is_own_binary(module->path)) continue;
    return fmt::format("this release has {} instead, so build the binary again against it",
                       printable(soname_of(module->path, *module->elf)));
  }
  if (!is_product) {
    return "if it is a library of your own, add it to `used-by`; if every host has it, list it under "
           "require.host-libraries; otherwise use a release that has it";
  }
  if (is_rocm_library(missing)) return "`rocroot bundle --with` a release that has it takes it along";
  return "it loads only if the user's environment brings that, as another wheel may";
}

std::string why_out_of_reach(const ElfFacts& elf) {
  if (!elf.search_path()) return "it has none";
  const Strings entries = words(*elf.search_path(), ":");
  const bool moves_with_it =
      any_of(entries, [](const std::string& entry) { return from_origin(entry).has_value(); });
  return printable(join_some(entries, 3)) + (moves_with_it ? "" : ", which does not start from $ORIGIN");
}

// A plug-in may take symbols from the program that loads it, but none with a version, and none of ROCm's.
bool may_come_from_its_program(const ElfFacts& elf, const Strings& symbols) {
  return !elf.is_program && !any_of(symbols, [](const std::string& symbol) {
    return has(symbol, "@") || symbol.starts_with("version ") || is_rocm_symbol(symbol);
  });
}

Finding missing_library(Analysis& analysis, const LoadFault& fault) {
  const std::string& name = fault.lacking[0];
  const ElfFacts& elf = *elf_of(analysis.tree.at(fault.path));
  Finding finding{
      .check = Check::needed_missing,
      .is_used = fault.used,
      .path = fault.path.str(),
      .message = fmt::format("{} needs {}, which is not in the tree", shown(fault.path), printable(name)),
      .hint = hint_for_missing(analysis, fault.path, name),
      .subject = name};
  // What another wheel or the user's system brings is not the product's to hold.
  const bool may_come_from_outside = analysis.is_own_binary(fault.path) && !is_rocm_library(name);
  if (analysis.manifest.is_product && may_come_from_outside) finding.weight = Weight::warning;

  auto elsewhere = analysis.find_library(escape_glob(name.substr(name.rfind('/') + 1)));
  std::erase_if(elsewhere, [&](const TreePath& path) {
    const Module* module = analysis.loader.module_at(path);
    return !module || (module->elf && module->elf->machine != elf.machine);
  });
  if (elsewhere.empty()) return finding;
  finding.check = Check::needed_unreachable;
  finding.message =
      fmt::format("{} needs {}, which is in {} but not on its search path ({})", shown(fault.path),
                  printable(name), shown(elsewhere[0].parent()), why_out_of_reach(elf));
  finding.hint =
      "it loads only if something else has loaded that first, or the host has it; a set-runpath step can "
      "add the folder";
  if (analysis.manifest.is_product) {
    finding.weight = Weight::warning;
    finding.hint =
        "it loads only if a launcher or Python code has found that for it; `rocroot run` shows whether one "
        "does";
  }
  return finding;
}

Finding missing_at_run_time(const Manifest& manifest, const TreePath& path, const RuntimeNeed& need) {
  const std::string why = need.elsewhere.empty()
                              ? "is not in the tree"
                              : fmt::format("is in {}, out of its reach", shown(need.elsewhere[0].parent()));
  const bool launcher_may_help = manifest.is_product && !need.elsewhere.empty();
  return {.check = Check::dlopen_missing,
          .weight = launcher_may_help ? Weight::warning : Weight::by_use,
          .path = path.str(),
          .message = fmt::format("{} opens {} at run time, which {}", shown(path),
                                 printable(need.rule.pattern), why),
          .hint = fmt::format("no NEEDED entry shows this; {} takes it along",
                              manifest.is_product ? "`rocroot bundle`" : "an output's closure"),
          .subject = need.rule.pattern};
}

// Built without comgr, MIOpen compiles each kernel by running a command that was fixed when it was built.
std::optional<Finding> compiler_of_build_machine(const TreePath& path, const ElfFacts& elf) {
  const auto is_comgr = [](const std::string& name) { return library_identity(name) == "libamd_comgr.so"; };
  const auto runs_commands = [](const ImportGroup& group) { return contains(group.names, "popen"); };
  if (!any_of(elf.imports, runs_commands) || any_of(elf.needed, is_comgr) ||
      identity_of(path, elf) != "libMIOpen.so")
    return std::nullopt;
  return Finding{.check = Check::dlopen_missing,
                 .weight = Weight::warning,
                 .path = path.str(),
                 .message = shown(path) +
                            " is built without comgr, so it starts a compiler at a path of its build machine",
                 .hint = "its first kernel fails on a machine that lacks that path; `rocroot run` names it",
                 .subject = "compiler",
                 .kind = "compiler"};
}

// Packages for running, unlike those for building, have no libfoo.so beside libfoo.so.1.
std::optional<Finding> missing_linker_name(Analysis& analysis, const TreePath& path,
                                           const RuntimeNeed& need) {
  if (!need.in_tree().empty() || need.rule.without.empty() || need.rule.is_path()) return std::nullopt;
  const std::vector<TreePath> versioned = analysis.find_library(need.rule.pattern, true);
  if (versioned.empty()) return std::nullopt;
  return Finding{
      .check = Check::dlopen_missing,
      .weight = Weight::warning,
      .path = path.str(),
      .message = fmt::format("{} opens {} at run time, which the tree has only as {}; without it, {}",
                             shown(path), need.rule.pattern, shown(versioned[0]), need.rule.without),
      .hint = "add a link of that name, as `rocroot build` does",
      .subject = need.rule.pattern,
      .kind = "linker-name"};
}

}  // namespace

CheckResults check_needed(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  for (const LoadFault& fault : analysis.survey().libraries)
    results.findings.push_back(missing_library(analysis, fault));
  append(results.findings, staged_subset_faults(analysis));
  results.coverage = {
      {Check::needed_missing, analysis.binary_count(), no_binaries, unchecked_rocm(analysis.manifest)},
      {Check::needed_unreachable, analysis.binary_count(), no_binaries}};
  return results;
}

CheckResults check_runtime_needs(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  for (const auto& [path, entry] : analysis.tree.notable()) {
    if (!elf_of(entry)) continue;
    if (auto finding = compiler_of_build_machine(path, *elf_of(entry)))
      results.findings.push_back(std::move(*finding));
    for (const RuntimeNeed& need : analysis.runtime_needs(*analysis.loader.module_at(path))) {
      if (need.is_essential() && need.found.empty() && !need.is_linked)
        results.findings.push_back(missing_at_run_time(analysis.manifest, path, need));
      if (auto finding = missing_linker_name(analysis, path, need))
        results.findings.push_back(std::move(*finding));
    }
  }
  results.coverage = covering({Check::dlopen_missing}, analysis.binary_count(), no_binaries);
  return results;
}

CheckResults check_host_needs(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  for (const auto& [name, paths] : analysis.survey().host_libraries) {
    const std::string advice = how_to_install(name);
    if (advice.empty() || any_wildcard_match(analysis.manifest.require.host_libraries, name)) continue;
    for (const TreePath& path : paths) {
      results.findings.push_back(
          {.check = Check::host_library,
           .path = path.str(),
           .message =
               fmt::format("{} needs {} from the host, which a minimal system lacks", shown(path), name),
           .hint = fmt::format("ship it, or have it installed and list it under require.host-libraries; {}",
                               advice),
           .subject = name});
    }
  }
  results.coverage = covering({Check::host_library}, analysis.binary_count(), no_binaries);
  return results;
}

CheckResults check_symbols(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  constexpr size_t most_named = 3;
  for (const LoadFault& fault : analysis.survey().symbols) {
    Strings names = fault.lacking;
    for (std::string& name : std::span(names).first(std::min(names.size(), most_named))) {
      name = printable(demangled(std::string(before(name, "@"))) + name.substr(before(name, "@").size()));
    }
    const bool may_be_plug_in =
        analysis.manifest.is_product && analysis.is_own_binary(fault.path) &&
        may_come_from_its_program(*elf_of(analysis.tree.at(fault.path)), fault.lacking);
    results.findings.push_back(
        {.check = Check::symbol_unresolved,
         .weight = may_be_plug_in ? Weight::warning : Weight::by_use,
         .is_used = fault.used,
         .path = fault.path.str(),
         .message = fmt::format("{} needs {}, which nothing that it loads defines", shown(fault.path),
                                join_some(names, most_named)),
         .hint = "it was built against another version of a library, or expects its program to supply them",
         .subject = join(fault.lacking, " ")});
  }
  const std::string unknown = files_with_unknown_symbols(analysis.survey());
  results.coverage = {{Check::symbol_unresolved, analysis.binary_count(), no_binaries,
                       unknown.empty() ? unchecked_rocm(analysis.manifest) : unknown}};
  return results;
}

CheckResults check_floor(Analysis& analysis, const AuditOptions& /*options*/) {
  CheckResults results;
  const std::string& limit = analysis.manifest.require.glibc;
  if (limit.empty()) return {.coverage = {{Check::glibc_floor, 0, "no limit was stated"}}};

  for (const auto& [path, floors] : analysis.survey().floors) {
    const std::string* floor = lookup(floors, "GLIBC");
    if (!floor || !version_less(limit, *floor)) continue;
    results.findings.push_back(
        {.check = Check::glibc_floor,
         .path = path.str(),
         .message = fmt::format("{} needs glibc {}, past the limit of {}", shown(path), printable(*floor),
                                printable(limit)),
         .hint = "leave the file out, raise require.glibc, or use a release built on an older system",
         .subject = *floor});
  }
  results.coverage = covering({Check::glibc_floor}, analysis.binary_count(), no_binaries);
  return results;
}

}  // namespace rocroot
