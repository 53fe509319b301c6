// A healthy run looks for hundreds of files in vain, so a failure's cause is taken from the first of these
// that gives one:
//   1. what no run survives: a library that is needed and absent or damaged, or a GPU that the runtime lacks;
//   2. files that were missed, and that the release has;
//   3. launches and code objects that HIP refused;
//   4. the programs and ROCm files that were missed last, and the libraries that have no code for the GPU;
//   5. the files of the input that were missed last.
#include "run/causes.h"

#include "base/containers.h"
#include "base/yaml.h"
#include "model/facts/host.h"
#include "model/facts/library_names.h"
#include "model/facts/rocm_libraries.h"
#include "model/facts/runtime_needs.h"
#include "model/gpu/target_files.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

using Causes = std::vector<Cause>;

constexpr size_t most_causes = 3;

std::string name_in(const std::string& path) { return fs::path(path).filename(); }

bool is_rocm_data(const std::string& path) {
  static const Strings patterns = embedded_yaml("first-calls.yaml").texts("rocm-files");
  return any_wildcard_match(patterns, path);
}

const Entry* entry_at(const Scene& scene, const std::string& path) {
  for (const Installed* installed : scene.installed()) {
    if (const auto inside = installed->path_in_tree(path)) return installed->tree.find(*inside);
  }
  return nullptr;
}

// The entry that a miss could have found: a library of its name, or a file of its name in a folder of that
// name.
std::optional<TreePath> namesake_in(const Tree& tree, const Miss& miss) {
  const std::string name = name_in(miss.name);
  const std::string folder = fs::path(miss.name).parent_path().filename();
  const bool is_pattern = has(name, "*");
  for (const auto& [path, entry] : tree) {
    if (is_pattern ? !wildcard_match(name, path.name()) : path.name() != name) continue;
    if ((miss.kind != Miss::Kind::file || path.parent().name() == folder) && resolve(tree, path)) return path;
  }
  return std::nullopt;
}

std::string line_that_ships(const Miss& miss, const TreePath& path, bool is_folder) {
  if (miss.is_library()) return fmt::format("`closure: [{}]`", printable(path.name()));
  return fmt::format("`include: [\"{}{}\"]`", printable(escape_glob(path.str())), is_folder ? "/**" : "");
}

// Empty unless the release has the file and the input does not.
std::string hint_from_release(const Scene& scene, const Miss& miss) {
  const auto path = scene.release ? namesake_in(*scene.release, miss) : std::nullopt;
  if (!path || namesake_in(scene.input.tree, miss)) return "";
  return fmt::format("the release has {}; {} in the output ships it, unless another line leaves it out",
                     shown(*path),
                     line_that_ships(miss, *path, resolve(*scene.release, *path).is_directory()));
}

bool is_for_absent_gpu(const Tree& tree, const Miss& miss) {
  const Targets named = targets_in_name(name_in(miss.name));
  return !named.empty() &&
         !any_of(tree, [&](const auto& each) { return has(each.first.name(), named[0].processor()); });
}

std::string hint_for_miss(const Scene& scene, const Miss& miss) {
  if (std::string hint = hint_from_release(scene, miss); !hint.empty()) return hint;
  if (const auto path = namesake_in(scene.input.tree, miss))
    return fmt::format("the input has {}, where it is not looked for", shown(*path));
  if (miss.kind == Miss::Kind::program)
    return "no user's machine has it there; use a release that does not need it, or ship it and set the path";
  if (miss.is_library() && is_rocm_library(name_in(miss.name))) {
    return scene.rocm || scene.release
               ? fmt::format("the release has no such library; it is of {}", release_that_has({miss.name}))
               : "ship it, as `rocroot bundle` does, or give the user's ROCm as --with RELEASE";
  }
  if (miss.is_library()) return "ship it, or list it under require.host-libraries if every host has it";
  if (scene.release || scene.rocm)
    return "the release has no such file; use one that is built for this GPU, or drop the target";
  if (is_for_absent_gpu(scene.input.tree, miss))
    return "the input is not made for this GPU: add it to the recipe's `targets`, or do not run on it";
  const auto inside = scene.input.path_in_tree(miss.name);
  return fmt::format("ship it from the release{}",
                     inside ? "; in a recipe, that is " + line_that_ships(miss, *inside, false) : "");
}

Cause cause_from_miss(const Scene& scene, const Miss& miss) {
  const std::string name = shown_path(scene, miss.name);
  Cause cause{"missing-file", name, "it finds no " + name, hint_for_miss(scene, miss)};
  if (miss.kind == Miss::Kind::program) cause.text = fmt::format("it starts {}, which is not there", name);
  if (miss.is_library()) {
    const bool is_ours = miss.asker == first_calls_program();
    cause.kind = "missing-library";
    cause.text = fmt::format("{} finds no {}", is_ours ? "it" : printable(name_in(miss.asker)), name);
  }
  return cause;
}

const RuntimeRule* rule_for(const Miss& miss) {
  return first_where(runtime_rules(library_identity(name_in(miss.asker))), [&](const RuntimeRule& rule) {
    return library_identity(rule.pattern) == library_identity(name_in(miss.name));
  });
}

// A program may try plug-ins that do not load, so another library counts only if the run's own words name it.
bool is_fatal(const Miss& miss, const Trace& trace) {
  if (!miss.is_library()) return false;
  if (const RuntimeRule* rule = rule_for(miss); rule && rule->strength == RuntimeRule::Strength::essential)
    return true;
  if (miss.kind == Miss::Kind::needed_library && is_rocm_library(name_in(miss.name))) return true;
  return has(trace.process.err, miss.name + ": cannot open shared object");
}

bool may_matter(const Scene& scene, const Miss& miss) {
  if (miss.is_library())
    return miss.kind == Miss::Kind::needed_library || is_rocm_library(name_in(miss.name));
  if (miss.kind == Miss::Kind::program) return true;
  return is_rocm_data(miss.name) && !miss.name.starts_with((scene.scratch / "run-").native());
}

// The runtime's libraries name each processor that they know. gfx90a is the control for that.
Causes unknown_gpu(const Scene& scene, const Target& target, const Trace& trace) {
  for (const auto& [path, loaded] : trace.loaded) {
    if (!contains(Strings{"libhsa-runtime64.so", "libamdhip64.so"}, library_identity(name_in(path))))
      continue;
    const Mapping library(path);
    if (has(library.bytes(), before(target.processor(), "-")) || !has(library.bytes(), "gfx90a")) continue;
    const std::string name = shown_path(scene, path);
    return {{"unknown-gpu", name, name + " does not know this GPU", "use a later release, or drop the target",
             true}};
  }
  return {};
}

Causes damaged_libraries(const Scene& scene, const Trace& trace) {
  Causes causes;
  for (const auto& [path, loaded] : trace.loaded) {
    const Entry* entry = entry_at(scene, path);
    if (!entry || (elf_of(*entry) && facts_of(*entry).damage.empty())) continue;
    const std::string name = shown_path(scene, path);
    causes.push_back({"damaged", name, name + " is damaged", "take it from the release again", true});
  }
  // Any that the host lacks is an obstacle, and does not get here.
  for (const std::string& words : trace.lacking_versions) {
    const std::string name = shown_path(scene, std::string(before(words, ": ")));
    causes.push_back(
        {"version", name,
         fmt::format("{} lacks the {}", name, printable(before(after(words, ": "), " not found"))),
         "use the release that it was built against, or a later one", true});
  }
  return causes;
}

std::optional<Cause> lack_of_code(const Scene& scene, const Target& target, const std::string& path) {
  const Entry* entry = entry_at(scene, path);
  if (!entry) return std::nullopt;
  const FileFacts& facts = facts_of(*entry);
  const std::string name = shown_path(scene, path);
  if (facts.device_targets.empty() || is_served(facts.device_targets, target)) return std::nullopt;
  return Cause{"no-code", name,
               fmt::format("{} has code only for {}", name, join_targets(facts.device_targets)),
               "build it for this GPU or keep that GPU's code, or drop the target"};
}

// A runtime from before kpacks takes such a library for one with no code.
std::optional<Cause> kpack_without_reader(const Scene& scene, const Trace& trace, const std::string& path) {
  const Entry* entry = entry_at(scene, path);
  const auto is_kpack = [](const std::string& each) { return each.ends_with(".kpack"); };
  if (!entry || !facts_of(*entry).kpack_reference || any_of(trace.opened, is_kpack) ||
      any_of(trace.absent, is_kpack))
    return std::nullopt;
  const std::string name = shown_path(scene, path);
  return Cause{"no-code", name, name + " keeps its code in kpacks, which this HIP runtime never looks for",
               "take the library and the runtime from one release"};
}

// A library with its own copy of std::call_once's variables lends them to a libstdc++ that is loaded along
// with it. One that is opened later, as comgr is, takes libstdc++'s own, and the two then disagree.
Causes split_call_once(const Scene& scene, const Trace& trace) {
  const auto has_the_copy = [](const ExportGroup& group) { return contains(group.names, "__once_proxy"); };
  for (const auto& [path, loaded] : trace.loaded) {
    const Entry* entry = has(trace.stack, " pthread_once\n") ? entry_at(scene, path) : nullptr;
    if (!entry || !elf_of(*entry) || is_host_library(loaded.name) ||
        !any_of(elf_of(*entry)->exports, has_the_copy))
      continue;
    const std::string name = shown_path(scene, path);
    return {{"symbol-clash", name,
             name + " exports a part of libstdc++, which breaks std::call_once in libraries that are opened "
                    "after it",
             "link it with -Wl,--exclude-libs,ALL, or load libstdc++ first, as `env "
             "LD_PRELOAD=libstdc++.so.6` does",
             true}};
  }
  return {};
}

// A library or a code object is tried under several names. The first is the usual one.
std::vector<Miss> under_first_names(std::vector<Miss> misses) {
  std::set<std::string> seen;
  std::erase_if(misses, [&](const Miss& miss) {
    const std::string plain = replace_all(replace_all(miss.name, "-xnack-", ""), "-xnack+", "");
    if (miss.kind == Miss::Kind::program) return !seen.insert("start " + plain).second;
    return !seen.insert(miss.is_library() ? miss.asker + std::string(before(name_in(plain), ".so")) : plain)
                .second;
  });
  return misses;
}

// Tensile tries a folder for the GPU and several names for its index, so these say nothing once it has one.
bool is_other_place_of_index(const Miss& miss, const Trace& trace) {
  const fs::path path = miss.name;
  if (!is_tensile_index(path.filename().native()) && !path.filename().native().starts_with("gfx"))
    return false;
  return any_of(trace.opened, [&](const fs::path& opened) {
    return opened.parent_path() == path.parent_path() && is_tensile_index(opened.filename().native());
  });
}

Causes causes_from_misses(const Scene& scene, const std::vector<Miss>& misses, const auto& counts) {
  Causes causes;
  for (auto miss = misses.rbegin(); miss != misses.rend() && causes.size() < most_causes; ++miss) {
    if (counts(*miss)) causes.insert(causes.begin(), cause_from_miss(scene, *miss));
  }
  return causes;
}

Cause joined(const Causes& causes) {
  Cause first = causes[0];
  for (size_t i = 1; i < std::min(causes.size(), most_causes); ++i) {
    constexpr std::string_view start = "it finds no ";
    const bool continues = causes[i - 1].text.starts_with(start) && causes[i].text.starts_with(start);
    first.text += continues ? ", nor " + name_in(causes[i].subject) : "; " + causes[i].text;
  }
  return first;
}

}  // namespace

std::string host_obstacle(const Scene& scene, const Trace& trace) {
  const std::string system = scene.host.root.empty() ? "this machine" : printable(scene.host.root.native());
  const auto is_hosts = [&](const std::string& name) {
    return is_host_library(name) || any_wildcard_match(scene.host_libraries, name);
  };
  for (const std::string& words : trace.lacking_versions) {
    const std::string library(before(words, ": "));
    if (!is_hosts(name_in(library)) || scene.input.path_in_tree(library)) continue;
    return fmt::format(
        "{} needs {}, and the {} of {} is too old; --host ROOT takes it from an unpacked distribution",
        printable(name_in(std::string(before(after(words, "(required by "), ")")))),
        printable(before(after(words, "`"), "'")), name_in(library), system);
  }
  for (const Miss& miss : trace.misses) {
    if (miss.kind == Miss::Kind::needed_library && is_hosts(miss.name))
      return fmt::format("{} needs {} from the host, which {} lacks", printable(name_in(miss.asker)),
                         printable(miss.name), system);
  }
  return "";
}

std::optional<Cause> cause_of_failure(const Scene& scene, const Target& target, const Trace& trace,
                                      const Trace* control) {
  std::vector<Miss> misses = under_first_names(trace.misses);
  std::erase_if(misses, [&](const Miss& miss) { return is_other_place_of_index(miss, trace); });
  if (control) std::erase_if(misses, [&](const Miss& miss) { return contains(control->misses, miss); });

  Causes causes = causes_from_misses(scene, misses, [&](const Miss& miss) { return is_fatal(miss, trace); });
  for (Cause& cause : causes) cause.is_proof = true;
  append(causes, damaged_libraries(scene, trace));
  append(causes, split_call_once(scene, trace));
  if (causes.empty() && !control) causes = unknown_gpu(scene, target, trace);
  if (!causes.empty()) return joined(causes);

  // Python tries many names for each module.
  const auto is_own_file = [&](const Miss& miss) {
    return scene.input.path_in_tree(miss.name) &&
           !any_wildcard_match({"*.py", "*.pyc", "*.so", "*__pycache__*"}, miss.name);
  };
  // A library that is known to be optional is tried by healthy runs too.
  const auto is_optional = [](const Miss& miss) { return miss.is_library() && rule_for(miss); };
  causes = causes_from_misses(scene, misses, [&](const Miss& miss) {
    return !is_optional(miss) && (may_matter(scene, miss) || is_own_file(miss)) &&
           !hint_from_release(scene, miss).empty();
  });
  if (causes.empty()) causes = refusals_in(scene, target, trace);
  if (!causes.empty()) return joined(causes);

  causes =
      causes_from_misses(scene, misses, [](const Miss& miss) { return miss.kind == Miss::Kind::program; });
  if (causes.empty())
    causes = causes_from_misses(
        scene, misses, [&](const Miss& miss) { return !is_optional(miss) && may_matter(scene, miss); });
  std::set<std::string> binaries = trace.started;
  for (const auto& [path, loaded] : trace.loaded) binaries.insert(path);
  for (const std::string& path : binaries) {
    if (const auto cause = lack_of_code(scene, target, path)) causes.push_back(*cause);
  }
  if (causes.empty() && !trace.process.ok()) causes = causes_from_misses(scene, misses, is_own_file);
  if (causes.empty() && !trace.process.ok()) causes = causes_from_misses(scene, misses, is_optional);
  return causes.empty() ? std::nullopt : std::optional(joined(causes));
}

std::vector<Cause> refusals_in(const Scene& scene, const Target& target, const Trace& trace) {
  Causes causes;
  for (const Refusal& refusal : trace.refusals) {
    // Tensile tries a file under each of its names, and for each mode of the GPU.
    const Targets named = targets_in_name(name_in(refusal.file));
    const bool is_only_tried =
        refusal.error == "hipErrorFileNotFound" || (!named.empty() && !is_served(named, target));
    if (!refusal.is_launch && is_only_tried) continue;

    const std::string name = shown_path(scene, refusal.file);
    const std::string what = refusal.is_launch ? "a launch from " + name
                             : name.empty()    ? "a code object"
                                               : name;
    Cause cause{"refused", name, fmt::format("HIP refuses {} with {}", what, printable(refusal.error)),
                "check the call's arguments, and that the code is built for this GPU and this release"};
    auto why = lack_of_code(scene, target, refusal.file);
    if (!why) why = kpack_without_reader(scene, trace, refusal.file);
    if (why)
      cause = {why->kind, name, fmt::format("{}, since {}", cause.text, replace_all(why->text, name, "that")),
               why->hint};
    causes.push_back(cause);
  }
  return causes;
}

std::vector<Cause> files_from_outside(const Scene& scene, const Trace& trace, const std::string& command) {
  Causes causes;
  const auto is_inside = [&](const std::string& path) {
    const auto holds_it = [&](const Installed* installed) {
      return installed->path_in_tree(path).has_value();
    };
    return any_of(scene.installed(), holds_it) || path.starts_with(scene.scratch.native());
  };
  const auto add_if_outside = [&](const std::string& path, const Miss& as_miss) {
    if (is_inside(path)) return;
    const bool is_at_hand =
        namesake_in(scene.input.tree, as_miss) || !hint_from_release(scene, as_miss).empty();
    causes.push_back({"outside", printable(path), printable(path) + " comes from outside the input",
                      is_at_hand
                          ? hint_for_miss(scene, as_miss)
                          : "ship it, as `rocroot bundle` does, or give the user's ROCm as --with RELEASE"});
  };
  for (const auto& [path, loaded] : trace.loaded) {
    if (is_host_library(loaded.name) || any_wildcard_match(scene.host_libraries, loaded.name)) continue;
    if (is_rocm_library(loaded.name)) {
      add_if_outside(path, {Miss::Kind::needed_library, loaded.name});
    } else if (scene.input.path_in_tree(loaded.needed_by) && !is_inside(path)) {
      causes.push_back({"from-host", printable(loaded.name),
                        printable(loaded.name) + " comes from this machine",
                        "ship it, or list it under require.host-libraries if every host has it"});
    }
  }
  for (const std::string& path : trace.opened) {
    if (is_rocm_data(path) && !trace.loaded.contains(path)) add_if_outside(path, {Miss::Kind::file, path});
  }
  for (const std::string& path : trace.started) {
    if (is_rocm_data(path) && path != fs::weakly_canonical(command))
      add_if_outside(path, {Miss::Kind::program, path});
  }
  return causes;
}

}  // namespace rocroot
