#include "analysis/analysis.h"

#include "base/containers.h"
#include "model/facts/library_names.h"
#include "model/facts/rocm_libraries.h"

namespace rocroot {
namespace {

bool is_usable_library(const Tree& tree, const TreePath& path) {
  const Resolution real = resolve(tree, path);
  if (!real.is_file()) return false;
  const FileFacts& facts = facts_of(*real.entry);
  // A damaged one is there, and has its own finding.
  return facts.elf || facts.is_linker_script || !facts.damage.empty() || path.str().ends_with(".a");
}

// lib comes first and the compiler's folders last. Otherwise the shallower folder does.
bool is_likelier_place(const TreePath& a, const TreePath& b) {
  const auto rank = [](const TreePath& path) {
    return std::tuple(path.parent().str() != "lib", has(path.str(), "llvm/"),
                      std::count(path.str().begin(), path.str().end(), '/'));
  };
  return rank(a) < rank(b);
}

bool has_older_version(const TreePath& a, const TreePath& b) {
  return version_less(library_version(a.name()), library_version(b.name()));
}

}  // namespace

Analysis::Analysis(const Manifest& analysed) : manifest(analysed), tree(analysed.tree), loader(analysed) {
  for (const auto& [path, entry] : tree) {
    if (!entry.is_directory() && (has(path.name(), ".so") || path.name().ends_with(".a")))
      libraries_.emplace(path.name(), path);
  }
}

size_t Analysis::binary_count() const {
  return count_where(tree.notable(), [](const auto& each) { return elf_of(each.second) != nullptr; });
}

std::vector<TreePath> Analysis::libraries_named(const std::string& pattern) const {
  // Only the names that start as the pattern does need to be tried.
  const std::string_view start = std::string_view(pattern).substr(0, pattern.find_first_of("*?[\\"));
  std::vector<TreePath> found;
  for (auto at = libraries_.lower_bound(start); at != libraries_.end() && at->first.starts_with(start);
       ++at) {
    if (wildcard_match(pattern, at->first)) found.push_back(at->second);
  }
  return found;
}

std::vector<TreePath> Analysis::find_library(const std::string& name, bool any_version) const {
  std::vector<TreePath> found = has(name, "/") ? Glob(name).find(tree) : libraries_named(name);
  std::erase_if(found, [&](const TreePath& path) { return !is_usable_library(tree, path); });
  if (!found.empty()) {
    std::stable_sort(found.begin(), found.end(), is_likelier_place);
    return found;
  }
  if (!has(name, ".")) return find_library(name + ".so", any_version);
  if (!any_version || !name.ends_with(".so")) return {};

  const std::vector<TreePath> versions = find_library(name + ".*");
  if (versions.empty()) return {};
  return {*std::max_element(versions.begin(), versions.end(), has_older_version)};
}

std::vector<TreePath> Analysis::find_file(const std::string& pattern) const {
  std::vector<TreePath> found = Glob(pattern).find(tree);
  std::erase_if(found, [&](const TreePath& path) { return !resolve(tree, path); });
  return found;
}

std::vector<TreePath> Analysis::entries_for(const NameRule& rule, bool is_library) const {
  for (const std::string& name : rule.any_of) {
    // A flat folder has no linker names.
    std::vector<TreePath> found = is_library ? find_library(name, manifest.flat) : find_file(name);
    if (found.empty()) continue;
    // A name is one library, wherever else there may be copies.
    if (is_library && !has(name, "/")) {
      std::set<std::string> seen;
      std::erase_if(found, [&](const TreePath& path) { return !seen.emplace(path.name()).second; });
    }
    return found;
  }
  return {};
}

RuntimeNeed Analysis::locate(const Module& module, const RuntimeRule& rule) const {
  RuntimeNeed need{rule};
  if (rule.is_path()) {
    const auto find_from = [&](const TreePath& root, const TreePath& pattern) {
      if (need.found.empty())
        need.found = Glob((TreePath(escape_glob(root.str())) / pattern.str()).str()).find_covered(tree);
    };
    find_from({}, TreePath(rule.pattern));
    // A product, or a source's `into`, may put ROCm in any folder, in its own layout or flat.
    for (TreePath root = module.path.parent().parent(); !root.is_root(); root = root.parent())
      find_from(root, TreePath(rule.pattern));
    if (manifest.is_product || manifest.flat)
      find_from(manifest.flat ? TreePath() : module.path.parent(),
                without_top_folder(TreePath(rule.pattern)));
    return need;
  }
  for (const TreePath& path : find_library(rule.pattern)) {
    // Its own folder counts: a program that found this library there has that on its own path.
    const bool in_reach = path.parent() == module.path.parent() ||
                          any_of(module.search_folders,
                                 [&](const SearchFolder& folder) { return folder.path == path.parent(); });
    if (in_reach) {
      need.found.push_back(path);
    } else {
      need.elsewhere.push_back(path);
    }
  }
  // Some versions link to what others open. Packaging tools rename such a library, and its NEEDED entry with
  // it.
  const auto is_the_library = [&](const std::string& name) {
    return library_identity(name) == library_identity(rule.pattern);
  };
  need.is_linked = any_of(module.elf->needed, is_the_library);
  return need;
}

std::vector<RuntimeNeed> Analysis::runtime_needs(const Module& module) const {
  std::vector<RuntimeNeed> needs;
  if (!module.elf) return needs;
  const std::string identity = identity_of(module.path, *module.elf);
  for (const RuntimeRule& rule : runtime_rules(identity)) needs.push_back(locate(module, rule));
  const std::string& launched = facts_of(*module.entry).launches;
  if (const auto program = module.path.parent().lexically(launched); program && !launched.empty())
    needs.push_back(locate(module, {escape_glob(program->str())}));
  if (const Strings* from_recipe = lookup(manifest.needs, identity)) {
    for (const std::string& pattern : *from_recipe) needs.push_back(locate(module, {pattern}));
  }
  return needs;
}

bool Analysis::is_part_of_product(const TreePath& path) const {
  // What lies beside a product, installed or in AMD's wheels, counts only where the product uses it.
  if (!manifest.installed_folders.empty()) return tree.find(path) && tree.find(path)->is_users();
  return manifest.is_product && !is_in_sdk_wheel(path);
}

bool Analysis::is_own_binary(const TreePath& path) const {
  const Entry* entry = tree.find(path);
  if (!entry || !elf_of(*entry)) return false;
  return (entry->is_users() || is_part_of_product(path)) && !is_rocm_library(path, *entry);
}

const Closure& Analysis::required() {
  if (!required_) {
    std::vector<TreePath> roots;
    for (const NameRule& rule : manifest.require.libraries) append(roots, entries_for(rule, true));
    for (const NameRule& rule : manifest.require.files) append(roots, entries_for(rule, false));
    for (const auto& [path, entry] : tree.notable()) {
      if (elf_of(entry) && (entry.is_users() || is_part_of_product(path))) roots.push_back(path);
    }
    required_ = closure_of(*this, roots, manifest.targets);
  }
  return *required_;
}

const LoadSurvey& Analysis::survey() {
  if (!survey_) survey_ = survey_loading(*this);
  return *survey_;
}

std::string reference_path(const Tree& tree, const TreePath& file, const std::string& reference) {
  if (!reference.starts_with(import_prefix_variable)) return reference;
  // foo-targets-release.cmake is included by foo-targets.cmake, which sets the prefix.
  const std::string_view name = file.name();
  if (!has(name, "-")) return "";
  const Entry* includer = tree.find(file.sibling(std::string(name.substr(0, name.rfind('-'))) + ".cmake"));
  if (!includer || facts_of(*includer).import_prefix.empty()) return "";
  return facts_of(*includer).import_prefix + reference.substr(import_prefix_variable.size());
}

}  // namespace rocroot
