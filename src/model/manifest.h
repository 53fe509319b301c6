// A tree and all that is known about it. Checks, diff and why are functions of this alone, so they give
// the same answer on a tarball, a directory and a stored manifest.
#pragma once

#include "model/change.h"
#include "model/facts/file_facts.h"
#include "model/probe_results.h"
#include "model/recipe/recipe.h"
#include "model/toolchain.h"

namespace rocroot {

struct ManifestSource {
  std::string file;
  std::string sha256;

  static void fields(auto& self, auto& field) {
    field("file", self.file);
    field("sha256", self.sha256);
  }
};

// The one source itself, or a name and a hash that stand for several.
ManifestSource combined_source(const std::vector<ManifestSource>& sources);

// The kinds of fact that every manifest holds. One lists its own kinds, plus "hashes" if it has those.
const Strings& fact_kinds();

struct Manifest {
  std::string name;
  ManifestSource source;
  std::vector<ManifestSource> sources;  // empty unless there are several; Content::source counts them
  Toolchain toolchain;
  Targets targets;
  bool flat = false;
  Strings gathered = all_fact_kinds();
  Requirements require;
  RuntimeNeeds needs;
  std::vector<Waiver> waivers;
  std::vector<ProbeCell> probes;
  std::vector<KernelUsage> kernels;
  std::vector<Change> changes;
  Tree tree;
  // It is something that the user ships, and not a release or a part of one. All its binaries must load.
  bool is_product = false;
  // Of a product: the SONAMEs of ROCm that it leaves to the machine, or to AMD's wheels.
  Strings rocm_from_host;
  // Set by with_user_files(), and not stored. The user's files find libraries here, as if through
  // ld.so.cache.
  std::vector<TreePath> installed_folders;

  // All but the tree.
  static void fields(auto& self, auto& field) {
    field.optional("name", self.name);
    field("source", self.source);
    field.optional("sources", self.sources);
    field("toolchain", self.toolchain);
    field("targets", self.targets);
    field.optional("flat", self.flat);
    field.optional("is_product", self.is_product);
    field.optional("rocm_from_host", self.rocm_from_host);
    field("gathered", self.gathered);
    field("require", self.require);
    field.optional("needs", self.needs);
    field("waivers", self.waivers);
    field("probes", self.probes);
    field("kernels", self.kernels);
    field("changes", self.changes);
  }
};

}  // namespace rocroot
