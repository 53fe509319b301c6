// Small questions about headers and the names in them.
#include "model/api/api.h"

#include "base/containers.h"

namespace rocroot {
namespace {

std::set<std::string> reached_through_includes(const auto& headers, const std::string& header) {
  std::set<std::string> reached{header};
  Strings pending{header};
  while (!pending.empty()) {
    const auto* current = lookup(headers, pending.back());
    pending.pop_back();
    if (!current) continue;
    for (const std::string& included : current->includes) {
      const bool is_new = reached.insert(included).second;
      if (is_new) pending.push_back(included);
    }
  }
  return reached;
}

}  // namespace

const HeaderFault* fault_in_every_language(const std::string& name, const Header& header) {
  const bool compiles_as_c = name.ends_with(".h") && header.faults_in_c.empty();
  return header.faults.empty() || compiles_as_c ? nullptr : header.faults.data();
}

std::set<std::string> included_from(const Headers& headers, const std::string& header) {
  return reached_through_includes(headers, header);
}

std::set<std::string> included_from(const StandardHeaders& headers, const std::string& header) {
  return reached_through_includes(headers, header);
}

std::string_view last_name_part(std::string_view name) {
  const size_t separator = name.find_last_of(":.");
  return separator == std::string_view::npos ? name : name.substr(separator + 1);
}

}  // namespace rocroot
