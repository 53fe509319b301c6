#include "transform/outputs/slim.h"

#include "base/containers.h"
#include "base/in_parallel.h"
#include "base/json.h"
#include "base/log.h"
#include "formats/inspect/inspector.h"
#include "formats/slim/proof.h"

namespace rocroot {
namespace {

bool has_code_for_other_gpus(const FileFacts& facts, const Targets& targets) {
  return !all_of(facts.device_targets,
                 [&](const Target& code) { return is_kept_by_slimming(code, targets); });
}

// The code objects that go need not be unpacked from an archive.
std::vector<ByteRange> unneeded_code(const FileFacts& facts, const Targets& targets) {
  std::vector<ByteRange> ranges;
  uint64_t end = 0;
  for (const CodePlace& place : facts.code_places) {
    if (place.range.offset < end) return {};  // it may share its bytes with one that stays
    end = place.range.end();
    if (!is_kept_by_slimming(place.target, targets)) ranges.push_back(place.range);
  }
  return ranges;
}

std::string loader_view(const FileFacts& facts) { return facts.elf ? to_json(*facts.elf) : ""; }

}  // namespace

uint64_t bundled_bytes_for_other_gpus(const FileFacts& facts, const Targets& targets) {
  uint64_t bytes = 0;
  for (const BundleGroup& group : facts.bundles) {
    for (size_t i = 0; i < std::min(group.targets.size(), group.bytes.size()); ++i) {
      if (!is_kept_by_slimming(group.targets[i], targets)) bytes += group.bytes[i];
    }
  }
  return bytes;
}

std::shared_ptr<const Content> Slimmer::proven_slim_copy(const TreePath& path, const Entry& entry,
                                                         std::string_view original,
                                                         const SlimChoice& choice) const {
  const std::optional<Pieces> pieces = slim_file(original, choice);
  if (!pieces) return entry.content;
  File file = staging_.create();
  pieces->write_to(file);
  const Mapping written(file.name());

  Content slim;
  std::shared_ptr<const FileFacts> facts;
  const auto prove = [&] {
    prove_slim_file(original, written.bytes(), choice);
    facts = inspector().read(path, written.bytes());
    if (!facts->damage.empty() || loader_view(*facts) != loader_view(facts_of(entry)))
      fail("ld.so would see another library");
  };
  in_parallel([&] { slim = staged_content(std::move(file)); },
              [&] { with_context("the slim copy failed its check", prove); });
  slim.facts = facts;
  slim.source = entry.content->source;
  slim.origin = entry.content->origin;
  return std::make_shared<const Content>(std::move(slim));
}

Slimmer::Outcome Slimmer::try_to_slim(const TreePath& path, const Entry& entry, SlimChoice choice) const {
  const FileFacts& facts = facts_of(entry);
  Outcome outcome{entry.content, "some of its bundles would not get smaller"};
  // With no code at all it would pass for a library that needs none, and the audit would miss the gap.
  if (!any_of(facts.device_targets,
              [&](const Target& code) { return is_kept_by_slimming(code, choice.targets); })) {
    outcome.why_code_is_left = "it has no code for this output's GPUs";
    choice.targets.clear();
  }
  // Returns why it cannot be done. If the original cannot be read, the build cannot go on.
  const auto attempt = [&](const std::vector<ByteRange>& unneeded) -> std::string {
    if (choice.targets.empty() && !choice.strips_host) return "";
    const OpenContent original = open_content_without(*entry.content, unneeded);
    try {
      outcome.content = proven_slim_copy(path, entry, original.bytes(), choice);
      return "";
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::machine) throw;
      return error.message();
    }
  };
  const auto holds_unread_code = [&] {
    return outcome.content != entry.content &&
           any_of(outcome.content->facts->code_places,
                  [&](const CodePlace& place) { return !is_kept_by_slimming(place.target, choice.targets); });
  };

  std::string failure = attempt(unneeded_code(facts, choice.targets));
  if (holds_unread_code()) {
    outcome.content = entry.content;
    failure = attempt({});
  }
  if (failure.empty()) return outcome;
  // What can be done of the rest is still done.
  if (!choice.targets.empty()) outcome.why_code_is_left = failure;
  if (!choice.targets.empty() && choice.strips_code_objects) {
    choice.strips_code_objects = false;
    if (attempt({}).empty()) return {outcome.content, outcome.why_code_is_left, failure};
  }
  if (choice.strips_host) outcome.why_debug_is_left = failure;
  choice = {.strips_host = choice.strips_host && !facts.bundles.empty()};
  attempt({});
  return outcome;
}

void Slimmer::slim_all(const Tree& tree, const std::vector<TreePath>& paths, const SlimChoice& choice) {
  std::vector<std::pair<const TreePath*, Outcome*>> fat;
  std::vector<std::pair<const TreePath*, Outcome*>> others;
  std::vector<const Content*> read_whole;
  Progress progress("slimming", ProgressUnit::bytes);
  for (const TreePath& path : paths) {
    const Entry& entry = tree.at(path);
    const auto [place, is_new] = outcomes_.try_emplace({entry.content, choice});
    if (!is_new) continue;
    (facts_of(entry).bundles.empty() ? others : fat).emplace_back(&path, &place->second);
    if (facts_of(entry).bundles.empty()) read_whole.push_back(entry.content.get());
    progress.add_to_total(entry.content->size);
  }
  const auto work_on = [&](const std::pair<const TreePath*, Outcome*>& job) {
    const Entry& entry = tree.at(*job.first);
    *job.second = try_to_slim(*job.first, entry, choice);
    progress.advance(entry.content->size);
  };
  prefetch_contents(read_whole);
  parallel_for(others.size(), [&](size_t i) { work_on(others[i]); });
  // A fat file's bundles are worked on by every core. A second file fills the pauses between its stages.
  std::atomic<size_t> next = 0;
  const auto work_on_fat_files = [&] {
    for (size_t i = next++; i < fat.size(); i = next++) work_on(fat[i]);
  };
  in_parallel(work_on_fat_files, work_on_fat_files);
}

SlimmingSummary Slimmer::slim(Workspace& workspace, const Targets& targets, bool strips_debug) {
  const SlimChoice choice{targets, strips_debug, strips_debug};
  const Tree original = workspace.tree();
  std::vector<TreePath> paths;
  for (const auto& [path, entry] : original) {
    const FileFacts& facts = facts_of(entry);
    const bool may_hold_debug = facts.has_debug_sections || !facts.bundles.empty();
    if (has_code_for_other_gpus(facts, targets) || (strips_debug && may_hold_debug)) paths.push_back(path);
  }
  slim_all(original, paths, choice);

  Tree slimmed = original;
  SlimmingSummary summary;
  for (const TreePath& path : paths) {
    const Entry& entry = original.at(path);
    const Outcome& outcome = outcomes_.at({entry.content, choice});
    const Entry result = Entry::file(outcome.content, entry.mode);
    const FileFacts& was = facts_of(entry);
    const FileFacts& now = facts_of(result);
    slimmed.put(path, result);
    if (outcome.content != entry.content && has_code_for_other_gpus(was, targets) &&
        bundled_bytes_for_other_gpus(now, targets) < bundled_bytes_for_other_gpus(was, targets)) {
      workspace.changes.push_back({"slim", ChangeAction::edited, path.str(),
                                   join_targets(was.device_targets, " "),
                                   join_targets(now.device_targets, " ")});
      summary.drops_gpus = true;
    } else if (outcome.content != entry.content) {
      workspace.changes.push_back({"strip-debug", ChangeAction::edited, path.str()});
    }
    if (has_code_for_other_gpus(now, targets))
      summary.unslimmed.push_back(
          {path.str(), bundled_bytes_for_other_gpus(now, targets), outcome.why_code_is_left});
    if (!outcome.why_debug_is_left.empty())
      summary.unstripped.push_back({path.str(), outcome.why_debug_is_left});
  }
  workspace.narrow_to(std::move(slimmed));
  return summary;
}

}  // namespace rocroot
