// Serves the bytes of an indexed archive's files to Content, whenever they are asked for.
#pragma once

#include "base/staging.h"
#include "model/source.h"
#include "source/index/index.h"

namespace rocroot {

struct ArchiveAccess {
  Source source;  // pinned
  FetchOptions fetch;
  // The archive, if this run has it in a file with no name. Otherwise it is looked for each time it is
  // needed.
  std::shared_ptr<const File> temporary_copy;
  // For files that are opened. If it is null, the unpacker makes a folder of its own.
  Staging* staging = nullptr;
};

std::shared_ptr<Unpacker> make_unpacker(std::shared_ptr<const Index> index, ArchiveAccess access);

}  // namespace rocroot
