// Kernel records: a file of kernels' figures, stamped with the compiler that made them.
#pragma once

#include "model/probe_results.h"
#include "probe/compiler.h"

namespace rocroot {

// The figures that one rule has just measured, and the part of a records file that they stand for.
struct RecordsUpdate {
  fs::path file;
  CompilerStamp compiler;
  Strings sources;  // none means every source in the file
  Targets targets;
  std::vector<KernelUsage> kernels;
};

// Records from another compiler are one `stale` finding, however many figures differ. Under the same
// compiler, each kernel that differs is an `overrun`. If they are being rewritten, what differs is only a
// note. Throws if the path holds a file of another kind, which an update must not overwrite.
Findings judge_records(const RecordsUpdate& now, const Where& rule, bool is_rewriting);

// Keeps what the same compiler recorded for other sources and targets.
void write_records(const std::vector<RecordsUpdate>& updates);

}  // namespace rocroot
