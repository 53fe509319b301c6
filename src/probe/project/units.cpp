#include "probe/project/units.h"

#include <set>

#include "base/containers.h"
#include "model/tree/glob.h"

namespace rocroot {
namespace {

// Patterns may start from the rule's folder, or from the deepest folder that holds all the sources.
class Exclusions {
 public:
  Exclusions(const ProjectRule& rule, const std::vector<CommandLine>& lines)
      : globs_(make_globs(rule.exclude)) {
    std::vector<fs::path> folders;
    for (const CommandLine& line : lines) folders.push_back(line.file.parent_path());
    bases_ = {(fs::absolute(rule.folder / ".")).lexically_normal().parent_path(), common_folder(folders)};
  }

  bool covers(const fs::path& file) const {
    for (const std::string& base : bases_) {
      const auto name = path_below(file, base == "/" ? "" : base);
      if (!name) continue;
      const auto matches = [&](const Glob& glob) { return glob.covers(TreePath(*name), EntryType::file); };
      if (any_of(globs_, matches)) return true;
    }
    return false;
  }

 private:
  Globs globs_;
  Strings bases_;
};

bool has_flag_in(const CommandLine& line, std::string_view list) {
  return any_of(line.flags, [&](const Flag& flag) { return flag.is_listed_in(list); });
}

Offload offload_of(const CommandLine& line) {
  if (line.language == Language::hip) return Offload::hip;
  return has_flag_in(line, "enables-openmp") && has_flag_in(line, "offloads-to-amd") ? Offload::openmp
                                                                                     : Offload::none;
}

Targets own_targets(const CommandLine& line) {
  Strings names;
  for (const Flag& flag : line.flags) {
    if (flag.is_listed_in("names-gpus")) names.emplace_back(after(flag.words().back(), "="));
  }
  std::erase(names, "native");
  if (names.empty()) {
    fail(
        "the command for {} names no GPU; say which to check with --targets, or with 'targets' in the recipe",
        printable(shown_path(line.file)));
  }
  return parse_targets(names);
}

// The command's flags, less those that name the old ROCm or its GPUs, and with its paths redirected.
std::vector<Flag> redirected_flags(const CommandLine& line, const OldRocm& old, bool is_for_release_clang) {
  std::vector<Flag> flags;
  for (const Flag& flag : line.flags) {
    if (flag.takes_path()) {
      // hipcc names its own clang's headers, which fit no other clang.
      if (is_for_release_clang && wildcard_match("*/lib/clang/[0-9]*", flag.value)) continue;
      append(flags, old.redirect(flag, line));
      continue;
    }
    const auto is_listed = [&](std::string_view list) { return flag.is_listed_in(list); };
    const std::array replaced{"names-gpus", "names-rocm", "device-only", "host-only", "dropped-for-clang"};
    if (!is_for_release_clang || !any_of(replaced, is_listed)) flags.push_back(flag);
  }
  return flags;
}

// A ROCm in /usr needs no flag, so the command may have none to redirect. Where it has an -I, a second flag
// would make that a system folder, and hide the warnings that -Werror stops at.
void add_release_headers(Strings& words) {
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i] == in_release("include") && words[i - 1] != "-iquote") return;
  }
  append(words, Strings{"-isystem", in_release("include")});
}

Strings flags_for_release_clang(const CommandLine& line, const OldRocm& old) {
  Strings words;
  // hipcc optimizes unless it is told otherwise, and a later -O wins.
  if (line.is_hipcc() && line.language == Language::hip) words.emplace_back("-O3");
  for (const Flag& flag : redirected_flags(line, old, true)) {
    if (flag.name == "-include") {
      // The driver would take the old build's precompiled header, if one lies beside the file.
      append(words, Strings{"-Xclang", flag.name, "-Xclang", flag.value});
    } else {
      append(words, flag.words());
    }
  }
  if (line.language == Language::hip) {
    append(words, release_flags());
    // Otherwise some names hold a hash of the command line.
    words.emplace_back("-cuid=rocroot");
  } else {
    if (offload_of(line) == Offload::openmp) append(words, device_library_flags());
    add_release_headers(words);
  }
  append(words, Strings{"-Wno-unused-command-line-argument", "-ferror-limit=0", "-fno-crash-diagnostics"});
  return words;
}

Strings flags_for_own_compiler(const CommandLine& line, const OldRocm& old) {
  // Only the first include can come from a precompiled header, which would hold the old ROCm.
  Strings words{"-include", "/dev/null"};
  for (const Flag& flag : redirected_flags(line, old, false)) append(words, flag.words());
  add_release_headers(words);
  return words;
}

std::string language_name(Language language) {
  if (language == Language::hip) return "hip";
  return language == Language::c ? "c" : "c++";
}

ProjectUnit unit_of(const CommandLine& line, const OldRocm& old, const ProjectRule& rule) {
  ProjectUnit unit{.file = line.file,
                   .job = {.directory = line.directory, .source = line.source},
                   .offload = offload_of(line)};
  if (unit.offload != Offload::none || old.owns_compiler(line)) {
    unit.job.flags = flags_for_release_clang(line, old);
  } else {
    unit.job.flags = flags_for_own_compiler(line, old);
    unit.job.is_from_host = true;
    unit.job.program = find_program(line.program).value_or(line.program);
    if (has(unit.job.program, "/")) unit.job.program = line.directory / unit.job.program;
  }
  append(unit.job.flags, Strings{"-x", language_name(line.language)});
  if (unit.offload == Offload::none) return unit;

  unit.links_device_code_later =
      unit.offload == Offload::openmp || has_relocatable_device_code(unit.job.flags);
  unit.has_host_pass = !has_flag_in(line, "device-only");
  if (!has_flag_in(line, "host-only")) unit.targets = rule.targets.empty() ? own_targets(line) : rule.targets;
  return unit;
}

// Two commands for one file that differ only in their output, as for a static and a shared library, or in
// their GPU, make one unit.
void add_unit(std::vector<ProjectUnit>& of_file, ProjectUnit unit) {
  ProjectUnit* same = first_where(of_file, [&](const ProjectUnit& other) {
    return other.job.flags == unit.job.flags && other.job.program == unit.job.program &&
           other.job.directory == unit.job.directory;
  });
  if (!same) {
    of_file.push_back(std::move(unit));
    return;
  }
  same->has_host_pass = same->has_host_pass || unit.has_host_pass;
  for (const Target& target : unit.targets) add_once(same->targets, target);
}

}  // namespace

bool has_relocatable_device_code(const Strings& flags) {
  bool is_relocatable = false;
  for (const std::string& flag : flags) {
    if (flag == "-fgpu-rdc" || flag == "-fno-gpu-rdc") is_relocatable = flag == "-fgpu-rdc";
  }
  return is_relocatable;
}

std::vector<CommandLine> without_excluded(std::vector<CommandLine> lines, const ProjectRule& rule) {
  const Exclusions exclusions(rule, lines);
  std::erase_if(lines, [&](const CommandLine& line) { return exclusions.covers(line.file); });
  return lines;
}

ProjectUnits plan_units(const std::vector<CommandLine>& lines, const OldRocm& old, const ProjectRule& rule) {
  const Exclusions exclusions(rule, lines);

  std::set<fs::path> excluded;
  std::map<fs::path, std::vector<ProjectUnit>> by_file;
  for (const CommandLine& line : lines) {
    if (exclusions.covers(line.file)) {
      excluded.insert(line.file);
      continue;
    }
    std::vector<ProjectUnit>& of_file = by_file[line.file];
    if (line.language != Language::other) add_unit(of_file, unit_of(line, old, rule));
  }

  ProjectUnits project{.old_rocm = old.places(), .excluded = excluded.size()};
  for (const auto& [file, units] : by_file) {
    if (units.empty()) ++project.in_other_languages;
    append(project.units, units);
  }

  std::vector<fs::path> folders;
  for (const ProjectUnit& unit : project.units)
    append(folders, std::array{unit.file.parent_path(), unit.job.directory});
  const std::string checkout = checkout_of(folders);
  for (ProjectUnit& unit : project.units) unit.job.checkout = checkout;
  return project;
}

}  // namespace rocroot
