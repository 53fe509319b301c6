// Tensile's index, from which rocBLAS and hipBLASLt learn which file has the kernels for a problem.
#pragma once

#include <functional>

#include "model/facts/file_facts.h"

namespace rocroot {

// Empty if the file is in a format that is not known here.
std::optional<TensileIndex> read_tensile_index(std::string_view file_name, std::string_view bytes);

// The same lazy index, in which the parts that are to go find no kernel. The library then returns an error
// where it would have opened them.
std::string tensile_index_without(std::string_view bytes,
                                  const std::function<bool(std::string_view part)>& is_to_go);

}  // namespace rocroot
