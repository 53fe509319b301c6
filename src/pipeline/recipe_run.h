// One run of a recipe, from its source to outputs that are ready to publish. `build` publishes them;
// `bump` and the commands that take a recipe as input only look.
#pragma once

#include <deque>

#include "output/materialize.h"
#include "pipeline/prepare.h"
#include "report/report.h"

namespace rocroot {

struct Output {
  const OutputSpec& spec;
  Manifest manifest;
  Closure reasons;
  bool is_whole = false;  // it has the whole tree, unchanged
  fs::path folder;        // once it is on the disk
};

class RecipeRun {
 public:
  // `work` is an empty folder on the file system where the outputs should be made.
  // `shipped` is as for prepare(), and only those outputs are cut. None stands for all.
  RecipeRun(const Recipe& recipe, const RunOptions& options, fs::path work,
            std::vector<const OutputSpec*> shipped = {});

  const Manifest& whole() const { return prepared_.whole; }
  uint64_t release_bytes() const { return prepared_.untouched.bytes(); }
  std::deque<Output>& outputs() { return outputs_; }
  // The headers that the recipe's kernels include.
  const Strings& headers() const { return headers_; }

  // The stages, in order.
  void cut_outputs();
  void audit(const AuditOptions& options = {});
  void probe(const std::function<fs::path(const Output&)>& place);
  void skip_probes(const std::string& reason);
  Report finish(const std::string& command);

  void materialize(Output& output, const fs::path& folder);
  // Once every output has been materialized.
  void discard_staged_files() { staging_.clear(); }
  // The whole tree on the disk, for running its compiler. No output may have been materialized yet.
  fs::path view_of_whole();

 private:
  void add_findings(Findings findings, const std::string& output);
  void audit_tree(const Manifest& manifest, const AuditOptions& options, const std::string& output,
                  bool only_what_is_required);
  void probe_tree(const fs::path& root, const Requirements& require, const Strings& targets,
                  const std::vector<Manifest*>& holders, const std::string& output);

  const Recipe& recipe_;
  const RunOptions& options_;
  std::vector<const OutputSpec*> shipped_;
  fs::path work_;
  Staging staging_;
  Prepared prepared_;
  Materializer materializer_;
  std::deque<Output> outputs_;
  Report report_;
  std::set<Strings> reported_;
  Strings headers_;
  bool is_partial_ = false;
};

}  // namespace rocroot
