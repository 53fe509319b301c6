#include "run/first_calls.h"

#include "base/containers.h"
#include "model/facts/library_names.h"
#include "model/facts/rocm_libraries.h"
#include "model/gpu/gemm.h"
#include "model/gpu/target_files.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

constexpr std::string_view launch_mark = "launch ";

const Yaml& first_calls_data() { return embedded_yaml("first-calls.yaml"); }

std::optional<CalledLibrary> find_called(const Installed& installed, const std::string& identity,
                                         const Yaml& calls) {
  const Tree::Entries::value_type* best = nullptr;
  const auto depth = [](const TreePath& path) {
    return std::count(path.str().begin(), path.str().end(), '/');
  };
  for (const auto& each : installed.tree.notable()) {
    const ElfFacts* elf = elf_of(each.second);
    // One that defines nothing only forwards another name to the library.
    if (!elf || elf->is_program || elf->exports.empty() || identity_of(each.first, *elf) != identity)
      continue;
    if (!best || depth(each.first) < depth(best->first)) best = &each;
  }
  if (!best) return std::nullopt;
  CalledLibrary library{
      identity, calls.at("title").text(), best->first.str(), installed.folder / best->first.str(), {},
      &calls};
  for (const std::string& name : elf_of(best->second)->needed)
    library.needs.push_back(library_identity(name));
  return library;
}

// The name under which a binary of the tree is linked to this library. Empty if none is.
std::string linked_name(const Tree& tree, const std::string& identity) {
  for (const auto& [path, entry] : tree.notable()) {
    if (!elf_of(entry)) continue;
    for (const std::string& name : elf_of(entry)->needed) {
      if (library_identity(name) == identity) return name;
    }
  }
  return "";
}

void add_with_needs(const CalledLibrary& library, const CalledLibraries& all,
                    std::set<std::string>& identities) {
  if (!identities.insert(library.identity).second) return;
  for (const CalledLibrary& other : all) {
    if (contains(library.needs, other.identity)) add_with_needs(other, all, identities);
  }
}

// By the index, from which `gemm` removes what it drops. A file that the index names and that is absent is a
// fault.
std::set<GemmKind> kinds_with_data(const Scene& scene, const std::string& folder, const Target& target) {
  std::set<GemmKind> kinds;
  for (const Installed* installed : scene.installed()) {
    for (const auto& [path, entry] : installed->tree.notable()) {
      const std::optional<TensileIndex>& index = facts_of(entry).tensile;
      if (!index || !contains(split(path.str(), '/'), folder) ||
          names_only_other_targets(path.str(), {target}))
        continue;
      for (const std::string& part : index->parts) {
        if (const auto kind = gemm_kind_of(part)) kinds.insert(*kind);
      }
    }
    if (!kinds.empty()) break;
  }
  return kinds;
}

// The rows of the table for a type and a layout that the library has data for. Empty if there is no such
// pair.
std::vector<const Yaml*> gemm_values(const CalledLibrary& library, const Scene& scene, const Target& target) {
  const Yaml* folder = library.calls->find("data");
  const std::set<GemmKind> kinds =
      folder ? kinds_with_data(scene, folder->text(), target) : std::set<GemmKind>();
  const Yaml& gemm = first_calls_data().at("gemm");
  for (const auto& [type, of_type] : gemm.at("types").members()) {
    for (const auto& [layout, of_layout] : gemm.at("layouts").members()) {
      if (kinds.empty() || kinds.contains({type->text(), layout->text()})) return {of_type, of_layout};
    }
  }
  return {};
}

Strings calls_of(const CalledLibrary& library, const Scene& scene, const Target& target) {
  Strings calls = first_calls_data().texts("before");
  append(calls, library.calls->texts("calls"));
  for (const Yaml* values : gemm_values(library, scene, target)) {
    for (const auto& [name, value] : values->members()) {
      for (std::string& call : calls) call = replace_all(call, "${" + name->text() + "}", value->text());
    }
  }
  std::erase_if(calls, [](const std::string& call) { return has(call, "${"); });
  return calls;
}

}  // namespace

CalledLibraries libraries_with_calls(const Installed& installed) {
  CalledLibraries libraries;
  for (const auto& [identity, calls] : first_calls_data().at("libraries").members()) {
    auto library = find_called(installed, identity->text(), *calls);
    const auto has_its_title = [&](const CalledLibrary& other) { return other.title == library->title; };
    if (library && !any_of(libraries, has_its_title)) libraries.push_back(std::move(*library));
  }
  return libraries;
}

CalledLibraries libraries_to_call(const Scene& scene) {
  const CalledLibraries held = libraries_with_calls(scene.input);
  const CalledLibraries installed = scene.rocm ? libraries_with_calls(*scene.rocm) : CalledLibraries();
  CalledLibraries libraries;
  for (const auto& [key, calls] : first_calls_data().at("libraries").members()) {
    const std::string& identity = key->text();
    const auto is_it = [&](const CalledLibrary& library) { return library.identity == identity; };
    if (const CalledLibrary* own = first_where(held, is_it)) {
      libraries.push_back(*own);
    } else if (const std::string name = scene.rocm ? linked_name(scene.input.tree, identity) : "";
               !name.empty()) {
      // By the name that the input asks for, which a release of another version does not have.
      const CalledLibrary* theirs = first_where(installed, is_it);
      libraries.push_back(
          {identity, calls->at("title").text(), name, name, theirs ? theirs->needs : Strings(), calls});
    }
  }
  // hipRTC is not linked to HIP, and can ship without it. Its kernel cannot be launched then.
  if (!scene.rocm && !any_of(libraries, std::mem_fn(&CalledLibrary::is_hip)))
    std::erase_if(libraries,
                  [](const CalledLibrary& library) { return library.identity.starts_with("libhiprtc"); });
  return libraries;
}

size_t place_of_title(const std::string& title) {
  const std::vector<Yaml>& rows = first_calls_data().at("libraries").items;
  const auto has_it = [&](const Yaml& row) { return row.at("title").text() == title; };
  return std::find_if(rows.begin(), rows.end(), has_it) - rows.begin();
}

std::vector<CalledLibraries> group_by_process(const CalledLibraries& libraries) {
  std::vector<CalledLibraries> groups;
  std::set<std::string> grouped;
  for (const CalledLibrary& top : libraries) {
    if (any_of(libraries, [&](const CalledLibrary& other) { return contains(other.needs, top.identity); }))
      continue;
    std::set<std::string> needed;
    add_with_needs(top, libraries, needed);
    CalledLibraries& group = groups.emplace_back();
    for (const CalledLibrary& library : libraries) {
      if (&library != &top && needed.contains(library.identity) && grouped.insert(library.identity).second)
        group.push_back(library);
    }
    group.push_back(top);
    grouped.insert(top.identity);
  }
  // Libraries that need one another have no top.
  for (const CalledLibrary& library : libraries) {
    if (!grouped.contains(library.identity)) groups.push_back({library});
  }
  return groups;
}

bool can_be_called(const CalledLibrary& library, const Scene& scene, const Target& target) {
  return !is_declared_gap(library.identity, target) && !gemm_values(library, scene, target).empty();
}

std::string first_idle_call(const CalledLibrary& library, const TracePart& part, const Scene& scene,
                            const Target& target) {
  for (const std::string& call : calls_of(library, scene, target)) {
    std::string function(before(after(call, launch_mark), " "));
    if (call.starts_with(launch_mark) && !part.launching_calls.contains(function)) return function;
  }
  return "";
}

Strings first_calls_command(const CalledLibraries& group, const CalledLibrary* hip, const Scene& scene,
                            const Target& target) {
  Strings command{first_calls_program(), "--open", group.back().file};
  for (const CalledLibrary& library : group) {
    append(command, Strings{"--title", library.title});
    if (hip) append(command, Strings{"--open", hip->file});
    append(command, Strings{"--open", library.file});
    for (const std::string& call : calls_of(library, scene, target)) {
      const bool launches = call.starts_with(launch_mark);
      command.push_back(call.substr(launches ? launch_mark.size() : 0));
      if (launches) command.emplace_back("hipDeviceSynchronize");
    }
  }
  return command;
}

}  // namespace rocroot
