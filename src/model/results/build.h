// The result of `rocroot build`.
#pragma once

#include "model/change.h"
#include "model/probe_results.h"
#include "model/results/release_summary.h"
#include "model/results/run.h"
#include "model/results/slimming.h"
#include "model/verdict.h"

namespace rocroot {

struct SizedPath {
  std::string path;
  uint64_t bytes = 0;

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("bytes", self.bytes);
  }
};

struct ArchiveSummary {
  std::string path;
  std::string sha256;
  uint64_t size = 0;
  std::string git_tree_sha1;
  std::string pins;  // the file that holds them; empty for a wheel

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("sha256", self.sha256);
    field("size", self.size);
    field("git_tree_sha1", self.git_tree_sha1);
    field("pins", self.pins);
  }
};

struct OutputSummary {
  std::string name;
  std::string path;
  uint64_t entries = 0;
  uint64_t bytes = 0;
  uint64_t saved_bytes = 0;  // of the release, that it does not hold
  std::vector<SizedPath> largest;
  std::optional<uint64_t>
      other_gpu_bytes;  // of code and data that its targets cannot use; absent if it has no targets
  SlimmingSummary slimming;
  Strings unlicensed;  // the libraries that it holds no licence file for
  Strings copied_from_host;
  // It is a runtime in which one of ROCm's libraries has a DT_RUNPATH, which ld.so reads after
  // LD_LIBRARY_PATH.
  bool can_be_displaced = false;
  std::optional<ArchiveSummary> archive;

  static void fields(auto& self, auto& field) {
    field("name", self.name);
    field("path", self.path);
    field("entries", self.entries);
    field("bytes", self.bytes);
    field("saved_bytes", self.saved_bytes);
    field("largest", self.largest);
    field.optional("other_gpu_bytes", self.other_gpu_bytes);
    SlimmingSummary::fields(self.slimming, field);
    field.optional("unlicensed", self.unlicensed);
    field.optional("copied_from_host", self.copied_from_host);
    field.optional("can_be_displaced", self.can_be_displaced);
    field.optional("archive", self.archive);
  }
};

struct BuildResult {
  Verdict verdict;
  Strings notes;
  ReleaseSummary release;
  ProbeTables probes;
  RunTable runs;
  std::vector<Change> edits;
  std::vector<OutputSummary> outputs;  // empty unless they were published

  static void fields(auto& self, auto& field) {
    Verdict::fields(self.verdict, field);
    field.optional("notes", self.notes);
    ReleaseSummary::fields(self.release, field);
    ProbeTables::fields(self.probes, field);
    RunTable::fields(self.runs, field);
    field.optional("edits", self.edits);
    field.optional("outputs", self.outputs);
  }
};

}  // namespace rocroot
