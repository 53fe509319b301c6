// What the probes found out about builtins, kernels and projects.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "base/containers.h"
#include "base/text.h"
#include "model/finding.h"
#include "model/gpu/target.h"

namespace rocroot {

enum class ProbeStatus { ok, missing, needs_feature, no_codegen, wrong_code, unknown_target, not_run };
constexpr auto names_of(ProbeStatus /*tag*/) {
  return std::to_array<std::string_view>(
      {"ok", "missing", "needs-feature", "no-codegen", "wrong-code", "unknown-target", "not-run"});
}

struct ProbeCell {
  std::string builtin;
  Target target;
  ProbeStatus status = ProbeStatus::not_run;
  Strings instructions;
  bool wave64 = false;  // it compiles only with -mwavefrontsize64
  std::string signature;
  // These two hold paths and the compiler's words, so they are cleared before a cell enters a manifest.
  std::string detail;
  std::string command;

  static void fields(auto& self, auto& field) {
    field("builtin", self.builtin);
    field("target", self.target);
    field("status", self.status);
    field("instructions", self.instructions);
    field.optional("wave64", self.wave64);
    field.optional("signature", self.signature);
    field.optional("detail", self.detail);
    field.optional("command", self.command);
  }
};

struct KernelFigure {
  std::string name;  // one of kernel_figure_names()
  uint64_t value = 0;
  bool more_is_better = false;  // so a limit on it is the least that is allowed
};

struct KernelUsage {
  std::string source;  // its file name; in a project, its path
  std::string kernel;  // its symbol
  Target target;
  uint64_t vgpr = 0;
  uint64_t sgpr = 0;
  uint64_t scratch = 0;  // bytes for each thread
  uint64_t lds = 0;      // bytes for each block
  // Records and manifests may lack these two.
  std::optional<uint64_t> spills;     // registers of both kinds
  std::optional<uint64_t> occupancy;  // waves for each SIMD

  // Those that are known.
  std::vector<KernelFigure> figures() const;

  static void fields(auto& self, auto& field) {
    field("source", self.source);
    field("kernel", self.kernel);
    field("target", self.target);
    field("vgpr", self.vgpr);
    field("sgpr", self.sgpr);
    field("scratch", self.scratch);
    field("lds", self.lds);
    field.optional("spills", self.spills);
    field.optional("occupancy", self.occupancy);
  }
};

// For each kernel's symbol, a name such as "mul_mat<8, true>". One is longer only where it must be to tell
// two kernels apart.
std::map<std::string, std::string> short_kernel_names(const std::vector<KernelUsage>& kernels);

struct BuiltinUse {
  std::string builtin;
  Where where;
  bool guarded = false;      // it stands under a condition
  Targets targets;           // on which it is compiled
  bool unevaluated = false;  // its file could not be preprocessed, so it may be compiled on any

  static void fields(auto& self, auto& field) {
    field("builtin", self.builtin);
    field("file", self.where.file);
    field("line", self.where.line);
    field("guarded", self.guarded);
    field.optional("targets", self.targets);
    field.optional("unevaluated", self.unevaluated);
  }
};

enum class CompileErrorKind { compile_error, missing_header, missing_rocm_header, missing_source, from_host };
constexpr auto names_of(CompileErrorKind /*tag*/) {
  return std::to_array<std::string_view>(
      {"compile-error", "missing-header", "missing-rocm-header", "missing-source", "from-host"});
}

struct CompileError {
  CompileErrorKind kind = CompileErrorKind::compile_error;
  std::string message;
  Where where;        // in the user's code, if the error or one of its notes points there
  std::string words;  // the compiler's line, and its first notes

  static void fields(auto& self, auto& field) {
    field("kind", self.kind);
    field("message", self.message);
    field("file", self.where.file);
    field("line", self.where.line);
    field("words", self.words);
  }
};

// A compile of one of a project's files that gave errors.
struct FailedPass {
  std::string file;
  std::string pass;  // "host", or a target
  std::vector<CompileError> errors;
  Strings causes;  // for each error, the subject of its finding

  static void fields(auto& self, auto& field) {
    field("file", self.file);
    field("pass", self.pass);
    field("causes", self.causes);
  }
};

struct ProjectSummary {
  std::string commands;  // the path of its compilation database
  Targets targets;
  // Counts of files.
  size_t checked = 0;
  size_t passed_over = 0;  // they use no ROCm
  size_t excluded = 0;
  size_t linked_later = 0;  // their GPU code reaches the back end only when the program is linked
  // Counts of passes over the checked files.
  size_t compiles = 0;
  size_t cached = 0;
  size_t in_full = 0;           // that went through the optimizer and the back end
  bool ran_back_end = false;    // for every HIP file, and not only for those in doubt
  Strings dropped_definitions;  // that only the old ROCm's CMake targets gave
  std::vector<FailedPass> failures;

  static void fields(auto& self, auto& field) {
    field("commands", self.commands);
    field("targets", self.targets);
    field("checked", self.checked);
    field("passed_over", self.passed_over);
    field("excluded", self.excluded);
    field("compiles", self.compiles);
    field("cached", self.cached);
    field.optional("in_full", self.in_full);
    field("ran_back_end", self.ran_back_end);
    field.optional("linked_later", self.linked_later);
    field.optional("dropped_definitions", self.dropped_definitions);
    field("failures", self.failures);
  }
};

// What a report shows of the probes, besides their findings.
struct ProbeTables {
  std::vector<ProbeCell> cells;
  std::vector<KernelUsage> kernels;
  std::vector<BuiltinUse> uses;
  std::vector<ProjectSummary> projects;

  void add(const ProbeTables& more) {
    append(cells, more.cells);
    append(kernels, more.kernels);
    append(uses, more.uses);
    append(projects, more.projects);
  }

  static void fields(auto& self, auto& field) {
    field("probes", self.cells);
    field("kernels", self.kernels);
    field.optional("uses", self.uses);
    field.optional("projects", self.projects);
  }
};

}  // namespace rocroot
