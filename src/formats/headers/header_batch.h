// Parses several headers in one source file, which costs little more than the largest of them alone.
//
// The source file also holds declarations by which the parser answers questions that libclang has no call
// for:
//
//     #include <a.h>
//     typedef int rocroot_after_0;          is the parser still at file scope after a.h?
//     #include <b.h>
//     typedef int rocroot_after_1;
//     #ifdef N
//     typedef int rocroot_defined_N;        is the macro N still defined at the end?
//     #endif
//     #ifdef N
//     const auto rocroot_value_N = N;       what is its value?
//     const auto rocroot_address_N = (unsigned long)(N);      and if it is a pointer?
//     #endif
#pragma once

#include "formats/headers/header_view.h"
#include "formats/headers/source_text.h"
#include "model/api/api.h"

namespace rocroot {

using DirectivesByHeader = std::map<std::string, Directives>;

struct BatchRequest {
  Strings headers;
  HeaderLanguage language = HeaderLanguage::cxx;
  bool wants_declarations = true;
};

struct Batch {
  // Each header of the release that the parser entered. `faults` has only those in the header itself.
  Headers headers;
  StandardHeaders standard_headers;
  // How many of the requested headers came before one that left the parser inside a declaration.
  size_t finished = 0;
  // The headers that the parser passed over, whole or in part, each with the one that had defined its guard.
  std::map<std::string, std::string> hidden_by;
  // The headers whose result may be wrong because an unrelated header defines the same macro.
  std::set<std::string> conflicting;
};

Batch parse_batch(const HeaderView& view, const DirectivesByHeader& directives, const BatchRequest& request);

}  // namespace rocroot
