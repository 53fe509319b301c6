// What C++ lets code do with a function or a class, beyond what its types say.
#pragma once

#include "formats/headers/libclang.h"
#include "model/api/api.h"

namespace rocroot {

bool is_deleted_function(CXCursor function);
std::vector<Restriction> restrictions_of_function(CXCursor function, bool is_gpu_compile);
// Only what the class itself declares counts. A member or base that changes has a change of its own.
std::vector<Restriction> restrictions_of_class(CXCursor record);

}  // namespace rocroot
