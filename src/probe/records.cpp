#include "probe/records.h"

#include "base/containers.h"
#include "base/json.h"
#include "base/log.h"
#include "model/kernels/changes.h"

namespace rocroot {
namespace {

constexpr uint64_t records_format = 1;

struct Records {
  uint64_t format = records_format;
  CompilerStamp compiler;
  std::vector<KernelUsage> kernels;

  static void fields(auto& self, auto& field) {
    field("format", self.format);
    field("compiler", self.compiler);
    field("kernels", self.kernels);
  }
};

std::optional<Records> read_records(const fs::path& path) {
  if (!fs::exists(path)) return std::nullopt;
  return with_context(printable(path.native()) + " is not a file of kernel records", [&] {
    const JsonDocument document(read_file(path, 256 << 20));
    check_format(document.root(), records_format);
    Records records;
    read_json(document.root(), records);
    return records;
  });
}

using KernelKey = std::tuple<std::string, std::string, Target>;
KernelKey key_of(const KernelUsage& kernel) { return {kernel.source, kernel.kernel, kernel.target}; }

bool is_covered_by(const RecordsUpdate& update, const KernelUsage& kernel) {
  const bool has_source = update.sources.empty() || contains(update.sources, kernel.source);
  return has_source && contains(update.targets, kernel.target);
}

std::vector<KernelUsage> covered_by(const RecordsUpdate& update, std::vector<KernelUsage> kernels) {
  std::erase_if(kernels, [&](const KernelUsage& kernel) { return !is_covered_by(update, kernel); });
  return kernels;
}

Finding records_finding(const RecordsUpdate& now, const std::string& kind, const std::string& message,
                        const std::string& hint) {
  return {.check = Check::kernel_resources,
          .message = kind + ": " + message,
          .hint = hint,
          .subject = now.file.filename(),
          .kind = kind};
}

class RecordsComparison {
 public:
  RecordsComparison(const Records& records, const RecordsUpdate& now)
      : now_(now),
        recorded_(as_gpu_code(covered_by(now, records.kernels))),
        measured_(as_gpu_code(now.kernels)),
        matches_(match_kernels(recorded_, measured_)) {
    std::vector<KernelUsage> all = records.kernels;
    append(all, now.kernels);
    names_ = short_kernel_names(all);
    std::stable_sort(matches_.pairs.begin(), matches_.pairs.end(),
                     [](const KernelPair& a, const KernelPair& b) { return cost_of(a) > cost_of(b); });
  }

  // One finding for all that differs. It shows the changes that cost speed or, if there are none, a few
  // others.
  Finding as_one(const std::string& kind, const std::string& message, const std::string& hint) const {
    constexpr size_t most_costly = 10;
    constexpr size_t most_harmless = 3;
    const KernelChanges changes = sum_up(matches_);
    Strings lines = worse_kernel_lines(changes.worse, most_costly);
    for (const KernelPair& pair : matches_.pairs) {
      if (changes.worse.empty() && lines.size() < most_harmless && !figure_changes(pair).empty())
        lines.push_back(describe_change(pair));
    }
    Finding finding = records_finding(
        now_, kind, fmt::format("{}; {}", lines.empty() ? "no figure differs" : lines[0], message), hint);
    if (!lines.empty()) lines.erase(lines.begin());
    lines.push_back(describe(changes));
    finding.detail = join(lines, "\n");
    return finding;
  }

  bool has_changed_figures() const {
    return any_of(matches_.pairs, [](const KernelPair& pair) { return !figure_changes(pair).empty(); });
  }

  // A finding for each kernel that differs, and one for those that the records do not have as they are named.
  Findings one_by_one() const {
    Findings findings;
    Strings unrecorded;
    for (const PlacedKernel& kernel : matches_.added) unrecorded.push_back(place_of(kernel) + " is new");
    for (const PlacedKernel& kernel : matches_.gone) unrecorded.push_back(place_of(kernel) + " is gone");
    for (const KernelPair& pair : matches_.pairs) {
      const auto& [code, kernel] = pair.fresh;
      if (*pair.old.kernel->symbol != *kernel->symbol || pair.old.code->file != code->file ||
          pair.old.code->target != code->target)
        unrecorded.push_back(fmt::format("{} was {}", place_of(pair.fresh), place_of(pair.old)));
      if (figure_changes(pair).empty()) continue;
      Finding& finding =
          findings.emplace_back(records_finding(now_, "overrun", describe_change(pair),
                                                "the compiler is the same, so a source or flag changed; if "
                                                "that is meant, run with --update-records"));
      finding.subject = *kernel->symbol;
      finding.target = code->target;
    }
    if (!unrecorded.empty()) {
      const std::string message =
          fmt::format("since {} was written, {}", now_.file.filename().native(), join_some(unrecorded, 4));
      findings.push_back(records_finding(now_, "unrecorded", message, "run with --update-records"));
    }
    return findings;
  }

 private:
  std::string place_of(const PlacedKernel& placed) const {
    return fmt::format("{} on {}", names_.at(*placed.kernel->symbol), placed.code->target);
  }

  std::string describe_change(const KernelPair& pair) const {
    return fmt::format("{} in {}", describe(figure_changes(pair)), place_of(pair.fresh));
  }

  const RecordsUpdate& now_;
  std::vector<GpuCode> recorded_;
  std::vector<GpuCode> measured_;
  KernelMatches matches_;  // the costliest change first
  std::map<std::string, std::string> names_;
};

Findings findings_on_records(const RecordsUpdate& now, bool is_rewriting) {
  const std::string file = now.file.filename();
  const auto records = read_records(now.file);
  if (!records && is_rewriting) return {};
  if (!records)
    return {records_finding(now, "unrecorded", file + " does not exist", "write it with --update-records")};

  const RecordsComparison comparison(*records, now);
  if (is_rewriting) {
    if (!comparison.has_changed_figures()) return {};
    Finding note =
        comparison.as_one("rewritten", file + " gets the new figures", "review them before you commit it");
    note.weight = Weight::note;
    return {note};
  }
  if (records->compiler.digest == now.compiler.digest) return comparison.one_by_one();
  const std::string cause = fmt::format(
      "{} was made by another compiler (clang {}, {:.8}; this is {}, {:.8})", file, records->compiler.version,
      records->compiler.digest, now.compiler.version, now.compiler.digest);
  return {comparison.as_one("stale", cause, "review the new figures, then run with --update-records")};
}

void apply_update(Records& records, const RecordsUpdate& update) {
  if (records.compiler.digest != update.compiler.digest) records.kernels.clear();
  std::erase_if(records.kernels, [&](const KernelUsage& kernel) { return is_covered_by(update, kernel); });
  records.compiler = update.compiler;
  append(records.kernels, update.kernels);
  std::sort(records.kernels.begin(), records.kernels.end(),
            [](const KernelUsage& a, const KernelUsage& b) { return key_of(a) < key_of(b); });
}

}  // namespace

Findings judge_records(const RecordsUpdate& now, const Where& rule, bool is_rewriting) {
  Findings findings = findings_on_records(now, is_rewriting);
  for (Finding& finding : findings) finding.where = rule;
  return findings;
}

void write_records(const std::vector<RecordsUpdate>& updates) {
  std::map<fs::path, Records> files;
  for (const RecordsUpdate& update : updates) {
    const fs::path file = update.file.lexically_normal();
    if (!files.contains(file)) files[file] = read_records(file).value_or(Records());
    apply_update(files[file], update);
  }
  for (const auto& [file, records] : files) {
    make_folders(fs::absolute(file).parent_path());
    replace_file(file, to_json(records));
    log("wrote " + file.native());
  }
}

}  // namespace rocroot
