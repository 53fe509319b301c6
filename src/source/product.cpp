#include "source/product.h"

#include "base/containers.h"
#include "formats/wheel/metadata.h"
#include "model/facts/rocm_libraries.h"
#include "model/layout.h"
#include "model/packaging.h"

namespace rocroot {
namespace {

bool says_it_is_a_release(const Tree& tree) {
  Strings marks = layout_data().texts("clang");
  append(marks, layout_data().texts("hip-header"));
  for (const auto& [kind, paths] : layout_data().at("descriptions").members()) append(marks, paths->texts());
  return any_of(marks, [&](const std::string& mark) { return !Glob(mark).find(tree).empty(); });
}

bool has_own_user_of_rocm(const Tree& tree) {
  return any_of(tree.notable(), [](const auto& each) {
    const ElfFacts* elf = elf_of(each.second);
    if (!elf || is_in_sdk_wheel(each.first) || is_rocm_library(each.first, each.second)) return false;
    return any_of(elf->needed, [](const std::string& name) { return is_rocm_library(name); });
  });
}

bool has_folders_of_a_release(const Tree& tree) {
  static const Strings names = layout_data().texts("root-names");
  return any_of(tree.children({}), [](const TreePath& top) { return contains(names, top.str()); });
}

}  // namespace

ReleaseOrProduct place_release_or_product(const Tree& as_packed, const std::string& name, Container container,
                                          SdkWheels sdk_wheels) {
  const PlacedTree placed = place_source(as_packed, name, container);
  const Tree& tree = placed.layer.tree;
  const auto is_product = [&] {
    // An output's manifest says itself whether it is a product.
    if (container == Container::system_package || tree.find(manifest_path)) return false;
    if (any_of(with_wheels_at_top(as_packed).children({}), is_in_sdk_wheel))
      return sdk_wheels == SdkWheels::belong_to_product && has_own_user_of_rocm(as_packed);
    if (says_it_is_a_release(tree) || as_packed.find(packaging_data().at("artifact-manifest").text()))
      return false;
    return has_own_user_of_rocm(as_packed) || !has_folders_of_a_release(tree) ||
           !dist_info_folders(as_packed).empty();
  };
  if (!is_product()) return {placed};
  return {{.layer = {.name = name, .tree = as_packed}, .root = TreePath()}, true};
}

void mark_as_product(Manifest& manifest) {
  std::set<std::string, std::less<>> held;
  Strings needed;
  bool holds_rocm = false;
  for (const auto& [path, entry] : manifest.tree.notable()) {
    held.emplace(path.name());
    holds_rocm = holds_rocm || is_rocm_library(path, entry);
    if (const ElfFacts* elf = elf_of(entry)) append(needed, elf->needed);
  }
  sort_unique(needed);
  std::erase_if(needed,
                [&](const std::string& name) { return held.contains(name) || !is_rocm_library(name); });
  // One that holds some of ROCm must hold all that it needs, but for what pip installs with it.
  if (holds_rocm && !needed.empty()) {
    const Strings wheels = sdk_wheels_required(manifest.tree);
    std::erase_if(needed, [&](const std::string& name) { return !contains(wheels, sdk_wheel_of(name)); });
  }
  manifest.is_product = true;
  manifest.rocm_from_host = needed;
}

}  // namespace rocroot
