// What a command found. Every format is made from this one value.
#pragma once

#include "audit/audit.h"
#include "audit/device_code.h"
#include "base/cache.h"
#include "diff/diff.h"
#include "probe/scan.h"

namespace rocroot {

enum class Result { pass, fail, error };  // also the exit status
constexpr auto names_of(Result /*tag*/) { return std::to_array<std::string_view>({"pass", "fail", "error"}); }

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
  std::string pins;  // the file that holds them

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
  std::optional<ArchiveSummary> archive;

  static void fields(auto& self, auto& field) {
    field("name", self.name);
    field("path", self.path);
    field("entries", self.entries);
    field("bytes", self.bytes);
    field("saved_bytes", self.saved_bytes);
    field("largest", self.largest);
    field.optional("archive", self.archive);
  }
};

struct BumpSummary {
  ManifestSource from;
  ManifestSource to;
  std::string pin;  // "checked" or "first-use"
  bool written = false;

  static void fields(auto& self, auto& field) {
    field("from", self.from);
    field("to", self.to);
    field("pin", self.pin);
    field("written", self.written);
  }
};

struct ChainLink {
  std::string path;
  std::string why;

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("why", self.why);
  }
};

struct Chain {
  std::string output;
  std::vector<ChainLink> links;  // from a root

  static void fields(auto& self, auto& field) {
    field.optional("output", self.output);
    field("links", self.links);
  }
};

struct Report {
  static constexpr uint64_t current_format = 1;

  uint64_t format = current_format;
  std::string command;
  Result result = Result::pass;
  std::string error;
  Strings notes;
  Toolchain toolchain;
  Strings targets;
  std::map<std::string, std::string> floors;
  std::vector<CheckStatus> checks;
  Findings findings;
  std::vector<ProbeCell> probes;
  std::vector<KernelUsage> kernels;
  Differences changes;
  std::vector<BuiltinUse> uses;
  std::vector<DeviceRow> device_code;
  std::vector<Change> edits;
  std::vector<OutputSummary> outputs;
  std::optional<BumpSummary> bump;
  std::vector<Chain> chains;
  std::vector<CacheUsage> cache;
  // Text that is the command's whole answer, as for `explain`.
  std::string text;

  // Notes that a check ran, or why it could not. Not having run somewhere outweighs having run elsewhere.
  void note_check(const CheckStatus& status);
  // Orders the findings, and sets the result and the checks' states from them.
  void conclude(bool strict);

  static void fields(auto& self, auto& field) {
    field("format", self.format);
    field.optional("command", self.command);
    field("result", self.result);
    field.optional("error", self.error);
    field.optional("notes", self.notes);
    field("toolchain", self.toolchain);
    field.optional("targets", self.targets);
    field.optional("floors", self.floors);
    field("checks", self.checks);
    field("findings", self.findings);
    field("probes", self.probes);
    field("kernels", self.kernels);
    field("changes", self.changes);
    field.optional("uses", self.uses);
    field.optional("device_code", self.device_code);
    field.optional("edits", self.edits);
    field.optional("outputs", self.outputs);
    field.optional("bump", self.bump);
    field.optional("chains", self.chains);
    field.optional("cache", self.cache);
    field.optional("text", self.text);
  }
};

// The findings of a report that was saved as JSON.
Findings read_baseline(const fs::path& path);

}  // namespace rocroot
