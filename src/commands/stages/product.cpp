#include "commands/stages/product.h"

#include "analysis/library_links.h"
#include "base/containers.h"
#include "base/listing.h"
#include "formats/headers/user_source.h"
#include "model/facts/rocm_libraries.h"
#include "model/user_layer.h"
#include "source/host_libraries.h"
#include "source/product.h"
#include "source/user_binaries.h"
#include "transform/outputs/relocate.h"
#include "transform/outputs/shape.h"

namespace rocroot {
namespace {

// pip puts a wheel's scripts in a folder whose way to site-packages cannot be known. So a program moves to
// site-packages, and this takes its place.
constexpr std::string_view script_that_starts_program = R"(#!python
import os
import sys
import sysconfig

program = os.path.join("@FOLDER@", os.path.basename(sys.argv[0]))
folders = [sysconfig.get_path("platlib"), *sys.path]
found = [path for path in (os.path.join(folder, program) for folder in folders) if os.path.exists(path)]
os.execv(found[0], sys.argv)
)";

// A link that leaves the folder would break when the product is moved, so the file that it leads to is
// shipped.
Tree with_links_kept_inside(const Tree& files, const fs::path& folder) {
  Tree kept = files;
  for (const TreePath& link : files.links()) {
    const Resolution::Status status = resolve(files, link).status;
    const bool is_link_out =
        files.at(link).target.starts_with('/') || !link.parent().lexically(files.at(link).target);
    if (!is_link_out || (status != Resolution::Status::absolute && status != Resolution::Status::escapes))
      continue;
    const fs::path on_disk = folder / link.str();
    if (!fs::exists(on_disk)) fail("the link {} leads nowhere", printable(on_disk.native()));
    const fs::path from_top = fs::canonical(on_disk).lexically_relative(fs::canonical(folder));
    if (*from_top.begin() != "..") {
      kept.put(link, Entry::link(TreePath(from_top.native()).relative_to(link.parent())));
    } else if (fs::is_directory(on_disk)) {
      fail_with_hint(fmt::format("the link {} leads to a folder elsewhere", printable(on_disk.native())),
                     "copy that folder in its place, or remove it");
    } else {
      kept.put(link, read_user_file(on_disk).begin()->second);
    }
  }
  return kept;
}

// A binary that calls dlopen, and holds the name of a library of the release, is taken to open that.
void add_libraries_opened_by_name(Manifest& release, const Tree& binaries) {
  RuntimeNeeds opened;
  const Analysis analysis(release);
  for (const auto& [path, entry] : binaries.notable()) {
    const ElfFacts* elf = elf_of(entry);
    if (!elf || !elf->calls_dlopen() || is_rocm_library(path, entry)) continue;
    for (const auto& [name, line] :
         read_strings_of_binary(path.str(), open_content(*entry.content).bytes()).strings) {
      const bool is_opened = !has(name, "/") && is_rocm_library(name) && !contains(elf->needed, name);
      if (is_opened && !analysis.find_library(escape_glob(name)).empty())
        opened[identity_of(path, *elf)].push_back(name);
    }
  }
  for (const auto& [binary, names] : opened) append(release.needs[binary], names);
}

// A library that was copied out of a build folder may have lost the link that others know it by.
void add_missing_sonames(Tree& files) {
  for (const MissingName& name : missing_library_names(files)) {
    if (name.is_soname && name.target)
      files.put(name.path, Entry::link(name.target->relative_to(name.path.parent())));
  }
}

// Two files at one path are a fault unless they are the same.
void merge_into(Tree& tree, const TreePath& folder, const Tree& more, std::string_view what_is_there) {
  for (const auto& [from_folder, entry] : more) {
    const TreePath path = folder / from_folder.str();
    const Entry* there = tree.find(path);
    const bool is_same = there && there->type == entry.type && there->target == entry.target &&
                         (!entry.is_file() || sha256_of(*there->content) == sha256_of(*entry.content));
    if (there && !is_same)
      fail_with_hint(fmt::format("{} is added, and is also {}", shown(path), what_is_there),
                     "leave one of them out, or add it under another folder with `into`");
    tree.put(path, entry);
  }
}

}  // namespace

Product::Product(const Recipe& recipe, const OutputSpec& spec, fs::path host)
    : spec_(spec), host_(std::move(host)), has_release_(!recipe.sources.empty()) {
  for (const AddRule& rule : spec.add) with_context(printable(rule.path.native()), [&] { add_files(rule); });
  if (files_.empty()) fail("{} holds no file", printable(spec.add[0].path.native()));
  if (!spec.is_wheel) {
    if (has_release_) add_missing_sonames(files_);
    return;
  }
  sdk_wheels_ = sdk_wheels_required(files_);
  if (has_release_) place_wheel_data();
}

void Product::add_files(const AddRule& rule) {
  Tree files = read_user_files(rule.path);
  if (fs::is_directory(rule.path)) {
    files = with_links_kept_inside(files, rule.path);
    files.erase(TreePath(own_folder));
  } else if (is_wheel_file(rule.path)) {
    wheel_ = WheelName::parse(rule.path.filename());
    check_record(files);
  }
  merge_into(files_, rule.into, files, "among the other files that are added");
}

// Moves the binaries under NAME.data to where their way to the libraries is known.
void Product::place_wheel_data() {
  const std::string stem = dist_info_of(files_).str();
  const TreePath data(stem.substr(0, stem.rfind('.')) + ".data");
  const TreePath programs(wheel_->distribution + ".scripts");
  const Tree as_packed = files_;
  for (const auto& [path, entry] : as_packed.below(data)) {
    const std::string_view scheme = before(path.below(data), "/");
    const std::string_view rest = after(path.below(data), "/");
    if (!entry.is_file()) continue;
    if (scheme == "platlib" || scheme == "purelib") {
      files_.erase(path);
      files_.put(TreePath(rest), entry);
    } else if (scheme == "scripts" && elf_of(entry)) {
      Content script = content_in_memory(replace_all(script_that_starts_program, "@FOLDER@", programs.str()));
      script.origin = Origin::user;
      files_.put(programs / rest, Entry::file(entry.content, 0755));
      files_.put(path, Entry::file(std::make_shared<const Content>(script), 0755));
    } else if (elf_of(entry)) {
      fail_with_hint(
          fmt::format("pip installs {} outside site-packages, from where it could not find its libraries",
                      shown(path)),
          "move it into the package's own folder");
    }
  }
}

TreePath Product::rocm_root() const {
  return spec_.is_wheel ? TreePath(wheel_->distribution + ".libs") : TreePath();
}

// A copied library may need others in turn, and ROCm's too.
void Product::copy_host_libraries(Manifest& release, const Tree& binaries) {
  HostLibraryFinder finder(host_);
  std::set<std::string> sought;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    const Manifest joined = with_user_files(release, binaries, OwnLibraries::found_anywhere);
    Analysis analysis(joined);
    for (const auto& [path, reason] : analysis.required().members) {
      const Entry& user = joined.tree.at(path);
      if (!elf_of(user)) continue;
      for (const Dependency& dependency : analysis.loader.module_at(path)->dependencies) {
        const std::string& name = dependency.name;
        if (dependency.host_has_it || dependency.may_be_absent() ||
            !analysis.find_library(escape_glob(name)).empty())
          continue;
        const auto copy =
            sought.insert(name + " " + path.str()).second ? finder.find(name, user) : std::nullopt;
        if (!copy || release.tree.find(TreePath("lib") / name)) continue;
        release.tree.put(TreePath("lib") / name, copy->entry);
        copied_from_host_.push_back(fmt::format("{} ({})", name, copy->path.native()));
        const std::string soname = soname_of(TreePath(name), *elf_of(copy->entry));
        for (const auto& [file, licence] : copy->licences)
          release.tree.put(TreePath("share/doc") / soname / file.str(), licence);
        if (copy->package) host_packages_[soname] = *copy->package;
        has_grown = true;
      }
    }
  }
  std::sort(copied_from_host_.begin(), copied_from_host_.end());
  for (const fs::path& path : finder.tried()) host_files_.try_emplace(path, fingerprint(path));
}

Selection Product::select(const Manifest& release) {
  if (!has_release_) return {};
  Tree binaries = binaries_among(files_);
  for (const auto& [path, entry] : moved_clear_of(read_user_binaries(spec_.used_by), {&binaries}))
    binaries.put(path, entry);

  // What is left to the user's environment is not there to be taken, whoever needs it.
  Manifest available = release;
  available.targets = spec_.targets;
  available.require = {.host_libraries = release.require.host_libraries};
  append(available.require.host_libraries, spec_.require.host_libraries);
  for (const auto& [path, entry] : release.tree.notable()) {
    const std::string name = elf_of(entry) ? soname_of(path, *elf_of(entry)) : std::string(path.name());
    const bool is_in_sdk = contains(sdk_wheels_, sdk_wheel_of(name));
    if (is_in_sdk) add_once(available.require.host_libraries, escape_glob(name));
    if (is_in_sdk || (has(name, ".so") && any_wildcard_match(available.require.host_libraries, name)))
      available.tree.erase(path);
  }
  add_libraries_opened_by_name(available, binaries);
  needs_ = available.needs;
  copy_host_libraries(available, binaries);

  Analysis analysis(available);
  Selection selection = select_output(analysis, spec_, binaries);
  // The audit of the output finds the user's faults, but cannot say what the release has in place of a
  // library.
  std::erase_if(selection.findings, [&](const Finding& finding) {
    const bool is_users = binaries.find(finding.path) && !release.tree.find(finding.path);
    return is_users && !(finding.check == Check::needed_missing && is_rocm_library(finding.subject));
  });
  for (Finding& finding : selection.findings) {
    if (finding.check == Check::needed_missing) finding.where = {};
  }
  selection.roots = {};
  return selection;
}

void Product::add_own_files(Workspace& workspace, Manifest& output) const {
  if (has_release_) output.needs = needs_;
  Tree tree;
  merge_into(tree, rocm_root(), workspace.tree(), "");
  merge_into(tree, {}, files_, "a file of the release that the output needs");
  workspace.narrow_to(tree);
  if (spec_.is_wheel && has_release_) replace_links(workspace, output);
}

void Product::relocate(Workspace& workspace, const Manifest& output) const {
  if (has_release_)
    relocate_product(workspace, output, spec_.flat ? TreePath() : rocm_root() / "lib", sdk_wheels_);
}

void Product::finish(Workspace& workspace, Output& output) const {
  output.copied_from_host = copied_from_host_;
  output.inputs.insert(host_files_.begin(), host_files_.end());
  Manifest& now = output.manifest;
  now.tree = workspace.tree();
  // With a release at hand, a library of ROCm's that the product lacks is a fault, and is not left to the
  // machine.
  mark_as_product(now);
  if (has_release_)
    std::erase_if(now.rocm_from_host,
                  [&](const std::string& name) { return !contains(sdk_wheels_, sdk_wheel_of(name)); });
  if (!spec_.is_wheel) return;

  WheelName name = *wheel_;
  if (has_release_) name.platforms = platforms_for(name.platforms, Analysis(now).survey().highest_floors());

  workspace.actor = "archive";
  const TreePath dist_info = dist_info_of(now.tree);
  if (name.platforms != wheel_->platforms)
    workspace.write(dist_info / "WHEEL", with_tags(workspace.read(dist_info / "WHEEL"), name), 0644);
  // The signatures were of the RECORD that is replaced.
  for (const char* signature : {"RECORD.jws", "RECORD.p7s"}) workspace.erase(dist_info / signature);
  workspace.write(dist_info / "RECORD", record_of(workspace.tree()), 0644);
  output.wheel_file = name.file_name();
}

}  // namespace rocroot
