// Slims the binaries of an output: takes the code of other GPUs, and debug information, out of them.
#pragma once

#include "formats/slim/slim.h"
#include "model/results/slimming.h"
#include "transform/workspace/workspace.h"

namespace rocroot {

// Of a fat file's bundles, the bytes that no GPU of these targets can use.
uint64_t bundled_bytes_for_other_gpus(const FileFacts& facts, const Targets& targets);

// It remembers its work, so a library that several outputs ship alike is slimmed once.
class Slimmer {
 public:
  explicit Slimmer(Staging& staging) : staging_(staging) {}

  // With no targets, the code of every GPU stays.
  SlimmingSummary slim(Workspace& workspace, const Targets& targets, bool strips_debug);

 private:
  struct Outcome {
    std::shared_ptr<const Content> content;  // the original, if nothing was taken out
    std::string why_code_is_left;
    std::string why_debug_is_left;
  };

  Outcome try_to_slim(const TreePath& path, const Entry& entry, SlimChoice choice) const;
  std::shared_ptr<const Content> proven_slim_copy(const TreePath& path, const Entry& entry,
                                                  std::string_view original, const SlimChoice& choice) const;
  void slim_all(const Tree& tree, const std::vector<TreePath>& paths, const SlimChoice& choice);

  Staging& staging_;
  std::map<std::pair<std::shared_ptr<const Content>, SlimChoice>, Outcome> outcomes_;
};

}  // namespace rocroot
