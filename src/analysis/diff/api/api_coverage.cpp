// Lists the headers and declarations that the comparison had to leave out.
#include "analysis/diff/api/api_coverage.h"

#include "base/containers.h"
#include "base/demangle.h"
#include "model/api/public_interface.h"

namespace rocroot {
namespace {

std::string fault_text(const HeaderFault& fault) {
  if (fault.kind == HeaderFaultKind::missing_include)
    return fmt::format("{} lacks {}", fault.header, fault.text);
  return fmt::format("{}: {}", fault.header, fault.text);
}

// A header that lacks an #include of its own is compared whole through a header that includes it.
const HeaderFault* lasting_fault(const ApiIndex& api, const std::string& name) {
  const HeaderFault* fault = fault_in_every_language(name, api.headers().at(name));
  if (!fault) return nullptr;
  const bool compiles_elsewhere = any_of(api.headers(), [&](const auto& other) {
    return other.second.is_public && other.second.faults.empty() &&
           included_from(api.headers(), other.first).contains(name);
  });
  return compiles_elsewhere ? nullptr : fault;
}

// Why the header could not be compared in this reading. Empty if it could, or if only one release has it.
std::string obstacle_to(const std::string& header, const ApiPair& reading) {
  if (!reading.old.headers().contains(header) || !reading.fresh.headers().contains(header)) return "";
  if (const HeaderFault* fault = lasting_fault(reading.fresh, header))
    return "in the new release, " + fault_text(*fault);
  if (const HeaderFault* fault = lasting_fault(reading.old, header))
    return "in the old release, " + fault_text(*fault);
  return "";
}

// A header that only GPU code can include is compared whole as that.
void list_failing_headers(const Comparison& comparison, std::vector<NotCompared>& left_out) {
  const ApiPair& last = comparison.readings.back();
  for (const auto& [name, was] : comparison.old.api->headers()) {
    const Header* for_gpu = last.is_for_gpu ? lookup(last.old.headers(), name) : nullptr;
    const std::string obstacle =
        obstacle_to(name, for_gpu && for_gpu->is_public ? last : comparison.readings[0]);
    if (!obstacle.empty()) left_out.push_back({name, obstacle, NotCompared::Kind::header});
  }
}

void list_opt_in_macros(const Interfaces& interfaces, std::vector<NotCompared>& left_out) {
  // Headers that are equal are equal under every macro.
  if (interfaces.are_headers_equal) return;
  std::map<std::string, Strings> functions = interfaces.old.api->opt_in_macros;
  functions.insert(interfaces.fresh.api->opt_in_macros.begin(), interfaces.fresh.api->opt_in_macros.end());
  // A report names the first few, so those that hide most come first.
  std::multimap<size_t, std::string, std::greater<>> by_size;
  for (const auto& [macro, hidden] : functions) by_size.emplace(hidden.size(), macro);
  for (const auto& each_macro : by_size) {
    const std::string& macro = each_macro.second;
    if (any_of(interfaces.other_readings,
               [&](const OtherReading& each) { return contains(each.macros, macro); }))
      continue;
    left_out.push_back({macro, "none of your code is seen to define this macro", NotCompared::Kind::macro});
  }
}

void list_unread_folders(const ComparedRelease& old, std::vector<NotCompared>& left_out) {
  for (const TreePath& child : old.tree.children(*old.include_folder)) {
    const std::string folder = std::string(child.name()) + "/";
    if (is_unread_header(folder))
      left_out.push_back(
          {folder, "templates, GPU code or another project's headers", NotCompared::Kind::folder});
  }
}

bool is_compared_in(const ApiPair& reading, const std::string& name) {
  const auto is_unsure = [](Declared each) { return each->is_unsure; };
  const Declarations& declarations = reading.old.named(name);
  const bool is_usable =
      any_of(declarations, [&](Declared each) { return reading.old.is_usable(*each.header); });
  const bool was_not_seen = reading.fresh.is_doubtful(name) && !reading.fresh.declares(name);
  return is_usable && !was_not_seen && !any_of(declarations, is_unsure) &&
         !any_of(reading.fresh.named(name), is_unsure);
}

void list_unsure_declarations(const Comparison& comparison, std::vector<NotCompared>& left_out) {
  for (const auto& [key, declarations] : comparison.old.api->by_name()) {
    const std::string name(key);
    const bool is_compared =
        any_of(comparison.readings, [&](const ApiPair& reading) { return is_compared_in(reading, name); });
    if (!is_compared && !is_private_name(name))
      left_out.push_back(
          {name, "it depends on a header that does not compile", NotCompared::Kind::declaration});
  }
}

std::string summary_of(const std::vector<NotCompared>& not_compared) {
  std::map<NotCompared::Kind, Strings> names;
  for (const NotCompared& each : not_compared) names[each.kind].push_back(each.name);
  Strings parts;
  if (const Strings* headers = lookup(names, NotCompared::Kind::header)) {
    parts.push_back(fmt::format("{} could not be parsed whole ({})", counted(headers->size(), "header"),
                                join_some(*headers, 3)));
  }
  if (const Strings* declarations = lookup(names, NotCompared::Kind::declaration))
    parts.push_back(counted(declarations->size(), "declaration") + " not compared");
  if (const Strings* macros = lookup(names, NotCompared::Kind::macro))
    parts.push_back("what is declared only under " + join_some(*macros, 3) + " was not compared");
  if (const Strings* folders = lookup(names, NotCompared::Kind::folder))
    parts.push_back("only the paths of " + join_some(*folders, 4) + " were compared");
  return join(parts, "; ");
}

}  // namespace

Strings opt_in_macros_of(const UserCode& users, const Api& old, const Api& fresh) {
  if (old.opt_in_macros.empty() && fresh.opt_in_macros.empty()) return {};
  std::set<std::string> used;
  for (const UserSource& source : users.sources) {
    for (const auto& [name, line] : source.names) used.insert(name);
    for (const auto& [text, line] : source.strings) used.insert(text);
  }
  for (const auto& [name, entry] : users.binaries) {
    if (!elf_of(entry)) continue;
    for (const ImportGroup& group : elf_of(entry)->imports) {
      for (const std::string& symbol : group.names)
        used.emplace(last_name_part(before(demangled(symbol), "(")));
    }
  }
  Strings macros;
  for (const Api* api : {&old, &fresh}) {
    for (const auto& [macro, functions] : api->opt_in_macros) {
      if (used.contains(macro) || any_is_in(functions, used)) add_once(macros, macro);
    }
  }
  return macros;
}

std::vector<NotCompared> find_not_compared(const Comparison& comparison, const Interfaces& interfaces) {
  std::vector<NotCompared> left_out;
  if (!comparison.old.api) return left_out;
  list_failing_headers(comparison, left_out);
  list_unread_folders(comparison.old, left_out);
  list_unsure_declarations(comparison, left_out);
  list_opt_in_macros(interfaces, left_out);
  return left_out;
}

CheckResults check_api_coverage(const Comparison& comparison, const Interfaces& interfaces,
                                const std::vector<NotCompared>& not_compared) {
  if (!comparison.old.api) {
    return {.coverage = {{.check = Check::api,
                          .left_out = interfaces.why_unread,
                          .was_asked_for = interfaces.hides_changes}}};
  }
  return {.coverage = {{.check = Check::api,
                        .examined = comparison.old.api->headers().size(),
                        .if_none = "the old release has no public header",
                        .left_out = summary_of(not_compared)}}};
}

}  // namespace rocroot
