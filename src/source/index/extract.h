// Gets chosen files, or parts of them, out of an archive that has been indexed, and checks them against the
// index.
#pragma once

#include <map>

#include "base/log.h"
#include "formats/archive/archive_reader.h"
#include "source/index/index.h"

namespace rocroot {

// Where a file's bytes go: to `memory` if that is set, and else into the file at `path`, which may be
// created.
struct Destination {
  std::string path;
  uint64_t offset = 0;
  char* memory = nullptr;
};

struct Wanted {
  std::vector<Destination> destinations;
  std::vector<ByteRange> unneeded;  // which may be left unwritten
};

// By their places in Index::files. None of the files is empty.
using Extraction = std::map<size_t, Wanted>;

// Whether the file can be had without reading the archive from its start.
bool can_be_entered_for(const Index& index, size_t file);
// How many bytes have to be unpacked, and thrown away, to reach the file.
uint64_t bytes_before(const Index& index, size_t file);
// How many bytes of the archive extract_ranges() would read.
uint64_t packed_bytes_for(const Index& index, const Extraction& wanted);

// Gives a range of the archive's own bytes. It is called from several threads at once.
using OpenRange = std::function<ByteSource(ByteRange)>;

// Both throw an Error of Cause::input if the archive is not the one that was indexed.

// Reads only the ranges that hold the files, on so many threads.
void extract_ranges(const OpenRange& open, unsigned threads, const Index& index, const Extraction& wanted,
                    Progress& progress);
// `read` hands the archive to the visitor that it is given. It is left after the last wanted file.
void extract_in_order(const std::function<void(const ArchiveVisitor&)>& read, const Index& index,
                      const Extraction& wanted, Progress& progress);

}  // namespace rocroot
