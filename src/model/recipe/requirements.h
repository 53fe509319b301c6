// A `require` block, with its profiles merged in. Paths of the user's machine are never serialized.
#pragma once

#include <map>

#include "base/error.h"
#include "base/files.h"
#include "model/gpu/target.h"

namespace rocroot {

// A library or file that must be there.
struct NameRule {
  Strings any_of;
  std::string profile;
  Where where;

  static void fields(auto& self, auto& field) {
    field("any_of", self.any_of);
    field.optional("profile", self.profile);
  }
};

struct BuiltinRule {
  Strings any_of;
  Targets targets;
  std::map<std::string, std::string> emits;  // by target
  std::string call;
  // It is probed for the table, and is never an error.
  bool is_optional = false;
  // It is enough that it compiles with -mwavefrontsize64.
  bool allows_wave64 = true;
  Where where;

  static void fields(auto& self, auto& field) {
    field("any_of", self.any_of);
    field("targets", self.targets);
    field.optional("emits", self.emits);
    field.optional("call", self.call);
  }
};

struct ScanRule {
  fs::path folder;
  Targets targets;
  Strings flags;
  std::vector<fs::path> include_folders;

  static void fields(auto& self, auto& field) { field("targets", self.targets); }
};

// Limits on a compiled kernel's figures, by their name.
using KernelFigures = std::map<std::string, uint64_t>;
const Strings& kernel_figure_names();

struct KernelRule {
  fs::path source;
  fs::path records;
  Strings flags;
  std::vector<fs::path> include_folders;
  Targets targets;
  KernelFigures limits;
  std::string name;  // the source's file name
  Where where;

  static void fields(auto& self, auto& field) {
    field("source", self.name);
    field("targets", self.targets);
    field.optional("limits", self.limits);
  }
};

// The user's own project, which must compile.
struct ProjectRule {
  fs::path commands;  // its compile_commands.json, or the folder of that
  fs::path folder;    // that `exclude` starts from
  Strings exclude;
  Targets targets;  // none means the GPUs that each command names
  fs::path records;
  KernelFigures limits;
  Where where;

  bool measures_kernels() const { return !records.empty() || !limits.empty(); }

  static void fields(auto& self, auto& field) {
    field("targets", self.targets);
    field.optional("limits", self.limits);
  }
};

// A command, or the first calls of ROCm's libraries, which must work on a phantom of each GPU.
struct RunRule {
  Strings command;         // empty for the first calls
  Strings libraries{"*"};  // wildcards of those to call
  Targets targets;
  fs::path folder;  // that the command runs in
  // If this machine cannot run it, it is listed as not checked, and the job still counts as done.
  bool is_optional = false;
  Where where;

  // The program's file name, and as many arguments as fit in a table.
  std::string name() const;
};

// An instruction that a library's code must hold for each of the GPUs.
struct InstructionRule {
  std::string file;  // these two are globs
  std::string uses;
  Targets targets;
  Where where;
};

// The part of the tree that a consumer copies, and must be able to run on alone.
struct StagedSubset {
  std::string consumer;
  Strings globs;

  static void fields(auto& self, auto& field) {
    field("consumer", self.consumer);
    field("globs", self.globs);
  }
};

struct Requirements {
  Strings profiles;
  std::vector<NameRule> libraries;
  std::vector<NameRule> files;
  std::vector<BuiltinRule> builtins;
  std::vector<ScanRule> scans;
  std::vector<KernelRule> kernels;
  std::vector<InstructionRule> instructions;  // not stored
  std::vector<NameRule> smoke;                // drivers that must compile a HIP source
  std::vector<ProjectRule> projects;
  std::vector<RunRule> runs;  // not stored
  std::vector<StagedSubset> subsets;
  std::string glibc;
  Strings host_libraries;

  bool needs_compiler() const {
    return !builtins.empty() || !scans.empty() || !kernels.empty() || !smoke.empty() || !projects.empty();
  }
  bool names_entries() const { return !libraries.empty() || !files.empty() || !subsets.empty(); }
  void add(const Requirements& more);

  static void fields(auto& self, auto& field) {
    field.optional("profiles", self.profiles);
    field.optional("libraries", self.libraries);
    field.optional("files", self.files);
    field.optional("builtins", self.builtins);
    field.optional("scans", self.scans);
    field.optional("kernels", self.kernels);
    field.optional("smoke", self.smoke);
    field.optional("projects", self.projects);
    field.optional("subsets", self.subsets);
    field.optional("glibc", self.glibc);
    field.optional("host_libraries", self.host_libraries);
  }
};

}  // namespace rocroot
