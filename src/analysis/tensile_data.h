// Whether a folder of Tensile data serves a GPU, by what its index names.
#pragma once

#include "model/facts/file_facts.h"

namespace rocroot {

struct TensileService {
  Targets targets;  // those that it serves, or that an unread index is for
  // By processor, for those that have some files here: what they lack, and an index that could not be read.
  std::map<std::string, std::string> gaps;
  std::map<std::string, TreePath> unread_indexes;
};

// `named` are the targets that the names of the folder's files mention.
TensileService tensile_service(const Tree& tree, const TreePath& folder, const Targets& named);

}  // namespace rocroot
