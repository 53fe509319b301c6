// The only files that the parser can see: a release's headers, and the host's C, C++ and kernel headers.
//
// A compiler normally searches all of /usr/include. On a host with its own ROCm it would find there a header
// that the release lacks, and the answer would depend on the host. So the parser is given a virtual file
// system (clang's -ivfsoverlay) with nothing else in it:
//
//     /release/include/…    the release's headers, copied to a work folder
//     /host/0/…, /host/1/…  the host's folders, in the order in which the compiler searches them
#pragma once

#include <map>
#include <string>

#include "base/text.h"
#include "base/work_folder.h"
#include "formats/headers/parser_error.h"

namespace rocroot {

// The text of each header, by the name that an #include gives it.
using HeaderTexts = std::map<std::string, std::string>;

enum class HeaderLanguage { c, cxx, hip_for_gpu };

constexpr std::string_view release_view_folder = "/release/include/";
constexpr std::string_view host_view_folder = "/host/";

// The parser's version and the host folders that it reads. Results are comparable only if this is equal.
// Throws a ParserError if libclang or the host's headers are not installed.
std::string parser_identity();

class HeaderView {
 public:
  // `macros` are defined in every compile.
  HeaderView(const HeaderTexts& texts, Strings macros);

  Strings compiler_arguments(HeaderLanguage language) const;

 private:
  WorkFolder work_;
  Strings macros_;
};

}  // namespace rocroot
