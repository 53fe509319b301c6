// Indexes an Api by name, symbol and tag.
#include "analysis/diff/api/api_index.h"

#include "base/containers.h"
#include "model/api/type_text.h"

namespace rocroot {
namespace {

// Macros may name each other in a circle.
constexpr int deepest_chain = 16;

bool may_compile(const std::string& name, const Header& header) {
  const auto is_missing_include = [](const HeaderFault& fault) {
    return fault.kind == HeaderFaultKind::missing_include;
  };
  return !fault_in_every_language(name, header) || any_of(header.faults, is_missing_include);
}

}  // namespace

ApiIndex::ApiIndex(const Api& api) : api_(&api) {
  for (const auto& [header_name, header] : api.headers) {
    if (header.is_public && may_compile(header_name, header))
      usable_headers_.merge(included_from(api.headers, header_name));
    for (const Declaration& declaration : header.declarations) {
      const std::string& name = declaration.name;
      by_name_[name].push_back({&declaration, &header_name});
      if (!declaration.symbol.empty()) headers_by_symbol_.emplace(declaration.symbol, &header_name);
      if (declaration.expands_to.starts_with(name))
        macro_of_versioned_name_.emplace(declaration.expands_to, name);

      if (declaration.kind == DeclarationKind::alias) typedef_types_.insert(declaration.type);

      // A typedef of another typedef is not the tag's own name.
      const std::string_view tag_name = sole_tag(declaration.type);
      if (declaration.kind != DeclarationKind::alias || tag_name.empty()) continue;
      if (name == tag_name || has(declaration.written, " ")) typedef_of_tag_.emplace(tag_name, name);
    }
  }
}

const Declarations& ApiIndex::named(std::string_view name) const {
  static const Declarations none;
  const Declarations* found = lookup(by_name_, name);
  return found ? *found : none;
}

std::string ApiIndex::expanded(const std::string& name) const {
  std::string current = name;
  for (int step = 0; step < deepest_chain; ++step) {
    const Declared* alias =
        first_where(named(current), [](Declared each) { return !each->expands_to.empty(); });
    if (!alias) break;
    current = (*alias)->expands_to;
  }
  return current;
}

std::string ApiIndex::name_behind(const std::string& name) const {
  const std::string_view* macro = lookup(macro_of_versioned_name_, name);
  return macro ? std::string(*macro) : name;
}

const Declared* ApiIndex::tag(std::string_view name) const {
  const Declarations& found = named(name);
  const Declared* defined =
      first_where(found, [](Declared each) { return each->is_tag() && each->is_defined; });
  return defined ? defined : first_where(found, [](Declared each) { return each->is_tag(); });
}

std::string ApiIndex::usual_name_of_tag(const std::string& tag) const {
  const std::string_view* alias = lookup(typedef_of_tag_, tag);
  return name_behind(alias ? std::string(*alias) : tag);
}

const std::string* ApiIndex::header_of_symbol(const std::string& symbol) const {
  const auto* header = lookup(headers_by_symbol_, symbol);
  return header ? *header : nullptr;
}

bool ApiIndex::declares(const std::string& name) const {
  if (!named(name).empty()) return true;
  const size_t separator = name.rfind("::");
  if (separator == std::string::npos) return false;
  const Declared* record = tag(name.substr(0, separator));
  if (!record) return false;
  const std::string member = name.substr(separator + 2);
  const auto has_member = [&](const std::string& holder) {
    // The members of a template's instance, or of the host's classes, are not known.
    const Declared* known = tag(holder);
    return !known || !named(holder + "::" + member).empty() ||
           any_of((*known)->members,
                  [&](const RecordField& field) { return field.name == member && !field.is_private; });
  };
  return has_member((*record)->name) || any_of(all_bases_of(**record), has_member);
}

Strings ApiIndex::all_bases_of(const Declaration& record) const {
  Strings bases;
  for (const std::string& base : record.bases) bases.emplace_back(sole_tag(base));
  for (size_t i = 0; i < bases.size(); ++i) {
    const Declared* known = tag(bases[i]);
    for (const std::string& base : known ? (*known)->bases : Strings()) add_once(bases, sole_tag(base));
  }
  return bases;
}

bool ApiIndex::is_doubtful(std::string_view name) const {
  return std::binary_search(api_->doubtful_names.begin(), api_->doubtful_names.end(), last_name_part(name));
}

}  // namespace rocroot
