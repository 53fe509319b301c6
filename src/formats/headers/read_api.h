// Reads a release's API from the text of its headers. Nothing in them is run.
#pragma once

#include "formats/headers/header_view.h"
#include "model/api/api.h"

namespace rocroot {

// As a compile for the host sees it that defines `macros`.
// Throws a ParserError if libclang or the host's standard headers are not installed.
Api read_api(HeaderTexts texts, const Strings& macros);
// The same for some of the public headers, as the GPU's side of a HIP compile sees them.
Api read_gpu_api(HeaderTexts texts, const Strings& headers);

}  // namespace rocroot
