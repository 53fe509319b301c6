// Declares the functions that input_formats.def names.
#pragma once

#include "formats/archive/archive_reader.h"

namespace rocroot {

#define STREAM_FORMAT(function, magic, is_system_package) \
  void function(const ByteSource&, const ArchiveVisitor&);
#define FILE_FORMAT(function, magic, is_system_package) void function(const File&, const ArchiveVisitor&);
#include "formats/archive/input_formats.def"
#undef STREAM_FORMAT
#undef FILE_FORMAT

// For a tarball that is a member of another archive. It has no map.
void read_inner_tar(const ByteSource& packed, const ArchiveVisitor& visitor);

}  // namespace rocroot
