// Decides which headers are parsed together, and merges the results.
//
// A user includes each public header on its own. Parsing each on its own would read the HIP runtime and the
// C++ library a hundred times, so all are parsed in one batch, those that no other includes first. A header
// is parsed again alone wherever the company of the others may have changed its result:
//
//  - it has a compile error that no missing file explains, such as a struct that another header also defines;
//  - it shares an include guard with another header, or gives a macro another value than that one does;
//  - it left the parser inside a declaration. The headers after it then form a new batch;
//  - it has an #error, and tests a macro of a header that includes it ("do not include this directly").
//
// All this is done as C++, and again as C. The C pass finds the headers that C programs can include, and
// supplies the declarations of those that only C can compile.
#include "formats/headers/read_api.h"

#include "base/containers.h"
#include "base/parallel.h"
#include "formats/headers/header_batch.h"
#include "formats/headers/opt_in.h"
#include "model/api/public_interface.h"

namespace rocroot {
namespace {

// For each header, those whose text includes it.
using Includers = std::map<std::string, Strings>;

Includers find_includers(const DirectivesByHeader& directives) {
  Includers includers;
  for (const auto& [name, found] : directives) {
    for (const std::string& included : found.includes) {
      const std::string beside = (fs::path(name).parent_path() / included).lexically_normal();
      includers[directives.contains(beside) ? beside : included].push_back(name);
    }
  }
  return includers;
}

HeaderFaults faults_reached_from(const Headers& headers, const std::string& start) {
  HeaderFaults faults;
  for (const std::string& name : included_from(headers, start)) {
    if (const Header* header = lookup(headers, name)) append(faults, header->faults);
  }
  return faults;
}

bool has_only_compile_errors(const HeaderFaults& faults) {
  const auto is_compile_error = [](const HeaderFault& fault) {
    return fault.kind == HeaderFaultKind::compile_error;
  };
  return !faults.empty() && all_of(faults, is_compile_error);
}

HeaderTexts without_tables(HeaderTexts texts) {
  for (auto& [name, text] : texts) {
    if (is_table_header(name)) text = only_directives(text);
  }
  return texts;
}

// A release's headers, ready for the parser.
struct ScannedHeaders {
  HeaderTexts texts;
  HeaderView view;
  DirectivesByHeader directives;
  Includers includers;

  ScannedHeaders(HeaderTexts all, const Strings& macros)
      : texts(without_tables(std::move(all))), view(texts, macros) {
    for (const auto& [name, text] : texts) directives[name] = read_directives(text);
    includers = find_includers(directives);
  }
};

// The result of reading a list of public headers in one language.
struct Pass {
  Headers headers;
  StandardHeaders standard_headers;
  std::map<std::string, HeaderFaults> faults;  // of each public header, with all that it includes
};

class PassReader {
 public:
  PassReader(const ScannedHeaders& headers, BatchRequest request)
      : view_(headers.view),
        texts_(headers.texts),
        directives_(headers.directives),
        includers_(headers.includers),
        request_(std::move(request)) {}

  Pass read() {
    Strings pending = request_.headers;
    while (!pending.empty()) pending = read_together(pending);
    return std::move(pass_);
  }

 private:
  Batch parse(const Strings& names) const {
    return parse_batch(view_, directives_, {names, request_.language, request_.wants_declarations});
  }

  // Returns the headers that are left for another batch.
  Strings read_together(const Strings& names) {
    Batch batch = parse(names);
    pass_.standard_headers.merge(batch.standard_headers);
    if (names.size() == 1) {
      keep(batch, names[0]);
      return {};
    }
    link_hidden_copies(batch);
    for (size_t i = 0; i < batch.finished; ++i) {
      if (needs_parsing_alone(batch, names[i])) {
        read_together({names[i]});
      } else {
        keep(batch, names[i]);
      }
    }
    if (batch.finished == names.size()) return {};
    read_together({names[batch.finished]});
    return {names.begin() + static_cast<ptrdiff_t>(batch.finished) + 1, names.end()};
  }

  // A copy of a header stands for the one that it hid.
  void link_hidden_copies(Batch& batch) const {
    for (const auto& [hidden, definer] : batch.hidden_by) {
      const std::string* other_text = lookup(texts_, definer);
      if (other_text && *other_text == texts_.at(hidden)) batch.headers[hidden].includes.push_back(definer);
    }
  }

  // Whether a header that `name` includes, and that has no reading yet, was spoiled by one that it does not.
  bool reaches_spoiled_header(const Batch& batch, const std::string& name) const {
    const std::set<std::string> reached = included_from(batch.headers, name);
    return any_of(reached, [&](const std::string& header) {
      const std::string* hider = lookup(batch.hidden_by, header);
      const bool is_spoiled = batch.conflicting.contains(header) || (hider && !reached.contains(*hider));
      return is_spoiled && !pass_.headers.contains(header);
    });
  }

  bool needs_parsing_alone(const Batch& batch, const std::string& name) const {
    if (may_refuse_direct_use(name) || reaches_spoiled_header(batch, name)) return true;
    // A header that already failed alone has a fault of its own, which need not be confirmed again.
    const HeaderFaults faults = faults_reached_from(batch.headers, name);
    const auto is_unconfirmed = [&](const HeaderFault& fault) {
      const Header* kept = lookup(pass_.headers, fault.header);
      return !kept || kept->faults.empty();
    };
    return has_only_compile_errors(faults) && any_of(faults, is_unconfirmed);
  }

  bool may_refuse_direct_use(const std::string& name) const {
    const Directives& own = directives_.at(name);
    const Strings* includers = lookup(includers_, name);
    // The pass for the host has asked this already, and each parse for the GPU starts with much of the C++
    // library.
    if (!own.has_error_directive || !includers || request_.language == HeaderLanguage::hip_for_gpu)
      return false;
    return any_of(*includers, [&](const std::string& includer) {
      const std::set<std::string>& defined = directives_.at(includer).defined;
      return any_of(own.tested, [&](const std::string& macro) { return defined.contains(macro); });
    });
  }

  // Takes a public header and all that it includes from a batch. The first reading of each header stands.
  void keep(Batch& batch, const std::string& name) {
    pass_.faults[name] = faults_reached_from(batch.headers, name);
    for (const std::string& reached : included_from(batch.headers, name)) {
      Header* header = lookup(batch.headers, reached);
      if (!header || pass_.headers.contains(reached)) continue;
      pass_.headers[reached] = {.includes = header->includes,
                                .standard_includes = header->standard_includes,
                                .declarations = std::move(header->declarations),
                                .bodies = std::move(header->bodies),
                                .faults = header->faults};
    }
    if (batch.finished == 0 && pass_.faults[name].empty()) {
      const HeaderFault unfinished{HeaderFaultKind::compile_error, name, "it ends inside a declaration"};
      pass_.faults[name].push_back(unfinished);
      pass_.headers[name].faults.push_back(unfinished);
    }
  }

  const HeaderView& view_;
  const HeaderTexts& texts_;
  const DirectivesByHeader& directives_;
  const Includers& includers_;
  const BatchRequest request_;
  Pass pass_;
};

// Those that no other header includes come first, so that the rest are met where they are meant to be.
Strings public_headers_in_order(const HeaderTexts& texts, const Includers& includers) {
  Strings names;
  for (const auto& [name, text] : texts) {
    const bool fits_include_line = name.find_first_of(">\n") == std::string::npos;
    if (is_public_header(name) && fits_include_line) names.push_back(name);
  }
  std::stable_partition(names.begin(), names.end(),
                        [&](const std::string& name) { return !includers.contains(name); });
  return names;
}

Strings doubtful_names_in(const Headers& headers, const HeaderTexts& texts) {
  std::set<std::string> names;
  for (const auto& [name, header] : headers) {
    if (texts.contains(name) && !faults_reached_from(headers, name).empty())
      names.merge(identifiers_in(texts.at(name)));
  }
  return {names.begin(), names.end()};
}

std::map<std::string, std::string> switches_in(const DirectivesByHeader& directives,
                                               const Includers& includers) {
  std::map<std::string, std::string> switches;
  for (const std::string& macro : interface_data().at("headers").texts("switches")) {
    // The header that most others include is the one that users are likeliest to meet.
    size_t most_includers = 0;
    for (const auto& [name, found] : directives) {
      if (!found.tested.contains(macro) || !is_public_header(name)) continue;
      const size_t count = includers.contains(name) ? includers.at(name).size() : 0;
      if (count < most_includers) continue;
      switches[macro] = name;
      most_includers = count;
    }
  }
  return switches;
}

// Replaces the reading of headers that are valid C but not valid C++, such as one with a field named `class`.
void prefer_c_reading(Pass& as_cxx, Pass&& as_c) {
  for (auto& [name, header] : as_c.headers) {
    const Header* known = lookup(as_cxx.headers, name);
    if (known && faults_reached_from(as_cxx.headers, name).empty()) continue;
    as_cxx.headers[name] = std::move(header);
  }
}

// Those that test for the GPU, themselves or in a private header, and those that the host cannot compile.
Strings gpu_headers_in(const Api& api, const DirectivesByHeader& directives) {
  const Strings gpu_macros = interface_data().at("headers").texts("gpu-macros");
  Strings found;
  for (const auto& [name, header] : api.headers) {
    const std::string& door = name;
    const auto tests_for_gpu = [&](const std::string& reached) {
      const Directives* own = lookup(directives, reached);
      return own && (reached == door || !is_public_header(reached)) && any_is_in(gpu_macros, own->tested);
    };
    if (!header.is_public) continue;
    if (fault_in_every_language(name, header) || any_of(included_from(api.headers, name), tests_for_gpu))
      found.push_back(name);
  }
  return found;
}

// A macro that the headers define themselves is theirs, unless they only give it 0 as a default.
std::map<std::string, Strings> opt_in_macros_in(const Api& api, const ScannedHeaders& scanned) {
  std::set<std::string_view> taken;
  std::set<std::string_view> declared;
  for (const auto& [name, found] : scanned.directives)
    taken.insert(found.defined.begin(), found.defined.end());
  for (const auto& [name, header] : api.standard_headers)
    declared.insert(header.names.begin(), header.names.end());
  for (const auto& [name, header] : api.headers) {
    for (const Declaration& each : header.declarations) {
      if (each.is_macro() && each.value == "0") {
        taken.erase(each.name);
      } else {
        declared.insert(last_name_part(each.name));
      }
    }
  }
  const Yaml& data = interface_data().at("headers");
  Strings never = data.texts("never-opted-in");
  append(never, data.texts("defines"));
  const auto is_opt_in = [&](const std::string& macro) {
    // Words in lower case are operators, or the arguments of __has_attribute.
    return macro != lower(macro) && !taken.contains(macro) && !declared.contains(macro) &&
           !any_wildcard_match(never, macro);
  };

  std::map<std::string, Strings> macros;
  for (const auto& [name, header] : api.headers) {
    if (!scanned.texts.contains(name) || !any_of(scanned.directives.at(name).tested, is_opt_in)) continue;
    for (auto& [macro, functions] : text_behind_macros(scanned.texts.at(name))) {
      if (!is_opt_in(macro)) continue;
      std::erase_if(functions, [&](const std::string& function) { return declared.contains(function); });
      append(macros[macro], functions);
      sort_unique(macros[macro]);
    }
  }
  return macros;
}

Api api_of(Pass pass, const Strings& public_headers, const HeaderTexts& texts) {
  Api api{.doubtful_names = doubtful_names_in(pass.headers, texts)};
  api.headers = std::move(pass.headers);
  api.standard_headers = std::move(pass.standard_headers);
  for (auto& [name, header] : api.standard_headers) sort_unique(header.names);
  for (auto& [name, header] : api.headers) header.faults.clear();
  for (const std::string& name : public_headers) {
    api.headers[name].is_public = true;
    api.headers[name].faults = std::move(pass.faults[name]);
  }
  return api;
}

}  // namespace

Api read_api(HeaderTexts texts, const Strings& macros) {
  const ScannedHeaders scanned(std::move(texts), macros);
  const Strings public_headers = public_headers_in_order(scanned.texts, scanned.includers);
  Strings c_headers = public_headers;
  std::erase_if(c_headers, [](const std::string& name) { return !name.ends_with(".h"); });
  const std::array requests{
      BatchRequest{.headers = public_headers, .language = HeaderLanguage::cxx},
      BatchRequest{.headers = c_headers, .language = HeaderLanguage::c, .wants_declarations = false}};
  std::array<Pass, requests.size()> passes;
  parallel_for(requests.size(), [&](size_t i) { passes[i] = PassReader(scanned, requests[i]).read(); });
  Pass& as_cxx = passes[0];
  Pass& as_c = passes[1];

  std::erase_if(c_headers, [&](const std::string& name) {
    return as_cxx.faults[name].empty() || !as_c.faults[name].empty();
  });
  prefer_c_reading(as_cxx, PassReader(scanned, {c_headers, HeaderLanguage::c}).read());

  Api api = api_of(std::move(as_cxx), public_headers, scanned.texts);
  for (const std::string& name : public_headers) api.headers[name].faults_in_c = std::move(as_c.faults[name]);
  api.switches = switches_in(scanned.directives, scanned.includers);
  api.gpu_headers = gpu_headers_in(api, scanned.directives);
  api.opt_in_macros = opt_in_macros_in(api, scanned);
  return api;
}

Api read_gpu_api(HeaderTexts texts, const Strings& headers) {
  const ScannedHeaders scanned(std::move(texts), {});
  Strings chosen = public_headers_in_order(scanned.texts, scanned.includers);
  std::erase_if(chosen, [&](const std::string& name) { return !contains(headers, name); });
  // GPU code includes the runtime's header before any other.
  std::stable_partition(chosen.begin(), chosen.end(),
                        [](const std::string& name) { return name == "hip/hip_runtime.h"; });
  Api api = api_of(PassReader(scanned, {chosen, HeaderLanguage::hip_for_gpu}).read(), chosen, scanned.texts);
  for (auto& [name, header] : api.headers) header.faults_in_c = header.faults;
  return api;
}

}  // namespace rocroot
