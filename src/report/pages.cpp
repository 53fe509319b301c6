// The pages of the commands that have no file of their own.
#include "report/pages.h"

#include <map>
#include <span>

#include "base/containers.h"
#include "report/sections.h"

namespace rocroot {
namespace {

constexpr size_t most_named_files = 5;

void describe_other_gpus(Document& document, const OutputSummary& output, const Style& style) {
  if (output.other_gpu_bytes.value_or(0) > 0) {
    document.line(fmt::format(
        "{} of it is for other GPUs{}", format_size(*output.other_gpu_bytes),
        output.slimming.unslimmed.empty() ? "; `other-targets: drop` under `source` removes that" : ":"));
  }
  std::vector<UnslimmedFile> files = output.slimming.unslimmed;
  std::stable_sort(files.begin(), files.end(), [](const UnslimmedFile& a, const UnslimmedFile& b) {
    return a.other_gpu_bytes > b.other_gpu_bytes;
  });
  const size_t listed = std::min(files.size(), style.most(most_named_files));
  for (const UnslimmedFile& file : std::span(files).first(listed))
    document.item(
        fmt::format("{} keeps {}, since {}", file.path, format_size(file.other_gpu_bytes), file.reason));
  if (listed < files.size())
    document.line(fmt::format("and {} more (--verbose lists them)", files.size() - listed));
  if (output.slimming.drops_gpus) {
    document.line(
        "on a machine that also has another GPU, such as an integrated one, some HIP runtimes refuse slim "
        "libraries: your users there must hide it with ROCR_VISIBLE_DEVICES, or you add it to the targets");
  }
}

void describe_unstripped(Document& document, const std::vector<UnstrippedFile>& files, const Style& style) {
  Strings lines;
  for (const UnstrippedFile& file : files) lines.push_back(fmt::format("{} ({})", file.path, file.reason));
  if (!lines.empty())
    document.line("warning: debug information may be left in " +
                  join_some(lines, style.most(most_named_files)));
}

void describe_gemm(Document& document, const GemmSummary& gemm) {
  if (!gemm.dropped.empty()) {
    document.line(
        fmt::format("gemm saves {}; these matrix multiplications now return an error, also inside trsm, syrk "
                    "or a solver:",
                    format_size(gemm.saved_bytes)));
  }
  for (const std::string& calls : gemm.dropped) document.item(calls);
  if (!gemm.uncut.empty())
    document.line("warning: gemm cannot cut the data in " + join(gemm.uncut) +
                  ", whose index is too old or too new");
}

void describe_output(Document& document, const OutputSummary& output, const Style& style) {
  document.lead("Output",
                fmt::format("{}, {} entries, {}", output.path, output.entries, format_size(output.bytes)),
                Tone::plain);
  if (output.saved_bytes > output.bytes / 100) {
    Strings largest;
    for (const SizedPath& each : output.largest)
      largest.push_back(fmt::format("{} ({})", each.path, format_size(each.bytes)));
    document.line(
        fmt::format("saved {}; the largest left: {}", format_size(output.saved_bytes), join(largest)));
  }
  describe_other_gpus(document, output, style);
  if (output.slimming.gemm) describe_gemm(document, *output.slimming.gemm);
  describe_unstripped(document, output.slimming.unstripped, style);
  if (!output.unlicensed.empty())
    document.line("warning: no licence file for " +
                  join_some(output.unlicensed, style.most(most_named_files)));
  Strings copied = output.copied_from_host;
  for (std::string& library : copied)
    library.resize(style.verbose ? library.size() : before(library, " (").size());
  if (!copied.empty()) document.line("copied from the host: " + join(copied));
  if (output.can_be_displaced)
    document.line(
        "another ROCm on LD_LIBRARY_PATH displaces its libraries; with your binaries under `add`, it cannot");
  if (!output.archive) return;
  if (output.archive->pins.empty()) {
    document.line(
        fmt::format("{} as a wheel, sha256 {}", format_size(output.archive->size), output.archive->sha256));
    return;
  }
  document.line(fmt::format("archive {}, {} bytes; pins to paste in {}", output.archive->path,
                            output.archive->size, output.archive->pins));
  document.line("sha256 " + output.archive->sha256);
  document.line("git-tree-sha1 " + output.archive->git_tree_sha1);
}

void describe_outputs(Document& document, const BuildResult& result, const Style& style) {
  std::map<std::string, size_t> edits;
  for (const Change& edit : result.edits) ++edits[edit.by];
  Strings counts;
  for (const auto& [by, count] : edits) counts.push_back(fmt::format("{} by {}", count, by));
  const auto has_manifest = [](const OutputSummary& output) {
    return !output.archive || !output.archive->pins.empty();
  };
  if (!counts.empty() && any_of(result.outputs, has_manifest))
    document.lead("Changes", join(counts) + "; the manifest lists them", Tone::plain);
  for (const OutputSummary& output : result.outputs) describe_output(document, output, style);
}

}  // namespace

// A terminal shows the error on stderr, but a pull request shows only the report.
Document lay_out(const Failure& result, const Style& style) {
  Document document;
  if (style.format != Format::markdown) return document;
  document.lead("ERROR", "the job could not be done", Tone::bad);
  document.quote(result.error);
  return document;
}

Document lay_out(const PinResult& result, const Style& /*style*/) {
  Document document;
  describe_release(document, {result.toolchain});
  describe_notes(document, result.notes);
  return document;
}

Document lay_out(const BuildResult& result, const Style& style) {
  Document document;
  describe_release(document, result.release);
  describe_builtins(document, result.probes, style);
  describe_kernels(document, result.probes.kernels, style);
  describe_runs(document, result.runs);
  describe_findings(document, result.verdict.findings, style);
  describe_outputs(document, result, style);
  return concluded(document, result.verdict, result.notes, style);
}

Document lay_out(const VerifyResult& result, const Style& style) {
  Document document;
  describe_release(document, result.release);
  describe_findings(document, result.verdict.findings, style);
  return concluded(document, result.verdict, result.notes, style);
}

Document lay_out(const AuditResult& result, const Style& style) {
  Document document;
  describe_release(document, result.release);
  describe_builtins(document, result.probes, style);
  describe_kernels(document, result.probes.kernels, style);
  describe_device_code(document, result.device_code, result.release.targets, style);
  describe_findings(document, result.verdict.findings, style);
  return concluded(document, result.verdict, result.notes, style);
}

Document lay_out(const WhyResult& result, const Style& /*style*/) {
  Document document;
  for (const Chain& chain : result.chains) {
    const std::string output = chain.output.empty() ? "" : " is in " + chain.output;
    document.lead("Why", chain.links.back().path + output, Tone::plain);
    for (const ChainLink& link : chain.links) document.item(link.path + " " + link.why);
  }
  describe_notes(document, result.notes);
  return document;
}

Document lay_out(const CacheResult& result, const Style& /*style*/) {
  std::vector<Strings> rows{{"section", "files", "size"}};
  for (const CacheUsage& usage : result.sections)
    rows.push_back({usage.section, std::to_string(usage.files), format_size(usage.bytes)});
  Document document;
  document.table(rows);
  describe_notes(document, result.notes);
  return document;
}

}  // namespace rocroot
