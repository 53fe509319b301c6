// From one source to its tree, under the source's own names. It uses the source's index if the cache has one.
#pragma once

#include "model/source.h"
#include "source/index/indexer.h"
#include "source/layout/root.h"

namespace rocroot {

struct SourceTree {
  Tree tree;
  std::string sha256;  // its pin
  Container container = Container::archive;
  uint64_t packed_size = 0;  // of an archive
};

struct ReadOptions {
  FetchOptions fetch;
  Keep keep;
  uint32_t source_number = 0;  // for Content::source
};

// The source is an archive, remote or local, or a folder. If it is pinned, it must match the pin.
SourceTree read_source(const Source& source, const ReadOptions& options);

// Checks every byte of a pinned source, downloading it if need be, and returns its size.
uint64_t check_source(const Source& source, const FetchOptions& options);

// The pin of a folder. docs/sources.md defines it.
std::string sha256_of_tree(const Tree& tree);

}  // namespace rocroot
