// Lists the headers and declarations that the comparison had to leave out.
#include "analysis/diff/api/api_coverage.h"

#include "base/containers.h"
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

void list_failing_headers(const Comparison& comparison, std::vector<NotCompared>& left_out) {
  for (const auto& [name, was] : comparison.old.api->headers()) {
    if (!comparison.fresh.api->headers().contains(name)) continue;
    if (const HeaderFault* fault = lasting_fault(*comparison.fresh.api, name)) {
      left_out.push_back({name, "in the new release, " + fault_text(*fault), NotCompared::Kind::header});
    } else if (const HeaderFault* old_fault = lasting_fault(*comparison.old.api, name)) {
      left_out.push_back({name, "in the old release, " + fault_text(*old_fault), NotCompared::Kind::header});
    }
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

void list_unsure_declarations(const Comparison& comparison, std::vector<NotCompared>& left_out) {
  const ApiIndex& fresh = *comparison.fresh.api;
  const auto is_unsure = [](Declared each) { return each->is_unsure; };
  for (const auto& [key, declarations] : comparison.old.api->by_name()) {
    const std::string name(key);
    if (is_private_name(name)) continue;
    const bool is_usable =
        any_of(declarations, [&](Declared each) { return comparison.old.api->is_usable(*each.header); });
    const bool was_not_seen = fresh.is_doubtful(name) && !fresh.declares(name);
    if (!is_usable || was_not_seen || any_of(declarations, is_unsure) || any_of(fresh.named(name), is_unsure))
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
  if (const Strings* folders = lookup(names, NotCompared::Kind::folder))
    parts.push_back("only the paths of " + join_some(*folders, 4) + " were compared");
  return join(parts, "; ");
}

}  // namespace

std::vector<NotCompared> find_not_compared(const Comparison& comparison) {
  std::vector<NotCompared> left_out;
  if (!comparison.old.api) return left_out;
  list_failing_headers(comparison, left_out);
  list_unread_folders(comparison.old, left_out);
  list_unsure_declarations(comparison, left_out);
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
