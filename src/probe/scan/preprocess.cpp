#include "probe/scan/preprocess.h"

#include "base/containers.h"
#include "model/layout.h"
#include "probe/compile/errors.h"
#include "probe/scan/text_scan.h"

namespace rocroot {
namespace {

// A line such as `# 12 "common.h" 2` says where the next line comes from.
std::vector<BuiltinUse> uses_in_preprocessed(std::string_view text, const fs::path& release) {
  std::vector<BuiltinUse> uses;
  std::string_view file;
  int line_number = 0;
  for (const std::string_view line : split(text, '\n')) {
    const auto marked = line.starts_with("# ") ? parse_number(before(line.substr(2), " ")) : std::nullopt;
    if (marked) {
      file = after(line.substr(0, line.rfind('"')), "\"");
      line_number = static_cast<int>(*marked);
      continue;
    }
    for (const BuiltinUse& use : scan_text(line, "").uses) {
      const std::string path = fs::weakly_canonical(fs::absolute(unescaped_name(file)));
      if (release.empty() || !path_below(path, release)) uses.push_back({use.builtin, {path, line_number}});
    }
    ++line_number;
  }
  return uses;
}

}  // namespace

Preprocessed preprocess_for(CompileSession& session, const ScanRule& rule, const fs::path& source,
                            const Target& target) {
  Compiler& compiler = session.compiler();
  CompileJob job{fs::current_path(), device_flags(target, false), source};
  job.checkout = checkout_of({job.directory, fs::absolute(source).parent_path()});
  for (const fs::path& folder : rule.include_folders) job.flags.push_back("-I" + folder.native());
  append(job.flags, rule.flags);
  if (compiler.has_tree()) append(job.flags, release_flags());
  job.flags.emplace_back("-nogpulib");
  if (auto known = session.recall<Preprocessed>("scan", job)) return *known;

  const fs::path& root = compiler.location().root;
  Strings action{"-E", "-w"};
  // Clang includes some of HIP's headers unasked, and a source may well need none.
  if (root.empty() || !fs::exists(root / layout_data().at("hip-header").text()))
    action.emplace_back("-nogpuinc");
  const fs::path output = session.scratch_path();
  Strings to_file = action;
  append(to_file, Strings{"-o", output});
  const TracedRun run = session.run_traced(job, to_file);
  const std::string text = take_output(output);

  std::vector<CompileError> errors = errors_of(run.process, job, compiler);
  if (const auto from_host = rocm_file_from_host(run.trace, compiler)) errors = {*from_host};
  Preprocessed result;
  if (errors.empty()) {
    result.uses = uses_in_preprocessed(text, root);
  } else {
    append(action, Strings{"-o", "/dev/null"});
    result.failure = errors[0].message;
    result.command = session.command(job, action);
  }
  session.remember("scan", job, run, result);
  return result;
}

}  // namespace rocroot
