// The checks that rest on the model of ld.so.
#include "audit/audit.h"
#include "base/containers.h"
#include "elf/reader.h"

namespace rocroot {
namespace {

Severity severity_of(const LoadFault& fault) { return fault.used ? Severity::error : Severity::warning; }

}  // namespace

void check_needed(Audit& audit) {
  Analysis& analysis = audit.analysis;
  for (const LoadFault& fault : analysis.survey().libraries) {
    const std::string& name = fault.lacking[0];
    const ElfFacts& elf = *elf_of(analysis.tree.at(fault.path));
    auto elsewhere = analysis.find_library(escape_glob(name.substr(name.rfind('/') + 1)));
    std::erase_if(elsewhere, [&](const TreePath& path) {
      const Module* module = analysis.loader.module_at(path);
      return !module || (module->elf && module->elf->machine != elf.machine);
    });
    Finding finding{
        .check = "needed-missing",
        .severity = severity_of(fault),
        .path = fault.path.str(),
        .message = fmt::format("{} needs {}, which is not in the tree", shown(fault.path), printable(name)),
        .hint = "ship it, or list it under require.host-libraries if every host has it",
        .subject = name};
    if (!elsewhere.empty()) {
      finding.check = "needed-unreachable";
      finding.message = fmt::format("{} needs {}, which is in {} but not on its search path ({})",
                                    shown(fault.path), printable(name), shown(elsewhere[0].parent()),
                                    printable(elf.search_path().value_or("it has none")));
      finding.hint =
          "it loads only if something else has loaded that first, or the host has it; a set-runpath step can "
          "add the folder";
    }
    audit.findings.push_back(std::move(finding));
  }
  check_staged_subsets(audit);
}

void check_runtime_needs(Audit& audit) {
  Analysis& analysis = audit.analysis;
  for (const auto& [path, entry] : analysis.tree.notable()) {
    for (const RuntimeNeed& need : elf_of(entry) ? analysis.runtime_needs(*analysis.loader.module_at(path))
                                                 : std::vector<RuntimeNeed>()) {
      if (!need.is_essential || !need.found.empty()) continue;
      const std::string why = need.elsewhere.empty() ? "is not in the tree"
                                                     : fmt::format("is in {}, out of its reach",
                                                                   shown(need.elsewhere[0].parent()));
      audit.findings.push_back({.check = "dlopen-missing",
                                .severity = audit.by_use(path),
                                .path = path.str(),
                                .message = fmt::format("{} opens {} at run time, which {}", shown(path),
                                                       printable(need.pattern), why),
                                .hint = "no NEEDED entry shows this; an output's closure takes it along",
                                .subject = need.pattern});
    }
  }
}

void check_symbols(Audit& audit) {
  constexpr size_t most_named = 3;
  for (const LoadFault& fault : audit.analysis.survey().symbols) {
    Strings names = fault.lacking;
    for (std::string& name : std::span(names).first(std::min(names.size(), most_named))) {
      name = printable(demangled(std::string(before(name, "@"))) + name.substr(before(name, "@").size()));
    }
    audit.findings.push_back(
        {.check = "symbol-unresolved",
         .severity = severity_of(fault),
         .path = fault.path.str(),
         .message = fmt::format("{} needs {}, which nothing that it loads defines", shown(fault.path),
                                join_some(names, most_named)),
         .hint = "it was built against another version of a library, or expects its program to supply them",
         .subject = join(fault.lacking, " ")});
  }
}

void check_floor(Audit& audit) {
  const std::string& limit = audit.analysis.manifest.require.glibc;
  for (const auto& [path, floors] : audit.analysis.survey().floors) {
    const std::string* floor = lookup(floors, "GLIBC");
    if (!floor || !version_less(limit, *floor)) continue;
    audit.findings.push_back(
        {.check = "glibc-floor",
         .path = path.str(),
         .message = fmt::format("{} needs glibc {}, past the limit of {}", shown(path), printable(*floor),
                                printable(limit)),
         .hint = "leave the file out, raise require.glibc, or use a release built on an older system",
         .subject = *floor});
  }
}

}  // namespace rocroot
