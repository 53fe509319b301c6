#include "commands/stages/own_inputs.h"

#include "base/listing.h"
#include "publish/ledger.h"

namespace rocroot {
namespace {

// True of the place itself too.
bool lies_in(const fs::path& path, const fs::path& place) {
  const fs::path way =
      fs::weakly_canonical(fs::absolute(path)).lexically_relative(fs::weakly_canonical(fs::absolute(place)));
  return !way.empty() && *way.begin() != "..";
}

void refuse_to_replace(const Inputs& inputs, const fs::path& folder, const std::string& output,
                       const Strings& names) {
  for (const auto& [input, its_fingerprint] : inputs) {
    for (const std::string& name : names) {
      if (!lies_in(input, folder / name)) continue;
      fail_with_hint(
          fmt::format("the output {} would replace {}, which the recipe reads", output, printable(input)),
          "build elsewhere with -o, or give the output another name under 'outputs'");
    }
  }
}

Strings names_taken_by(const OutputSpec& spec) {
  Strings names = files_beside(spec.name);
  names.push_back(spec.name);
  return spec.is_wheel ? Strings() : names;
}

}  // namespace

Inputs inputs_of(const Recipe& recipe) {
  Inputs inputs = recipe.inputs;
  for (const Source& source : recipe.pins()) {
    if (!source.is_remote()) inputs.try_emplace(fs::absolute(source.location), fingerprint(source.location));
  }
  return inputs;
}

void refuse_to_spoil_inputs(const Recipe& recipe, const Inputs& inputs, const fs::path& folder,
                            const OutputSpecs& specs) {
  const auto refuse_if_inside = [&](const fs::path& input, std::string_view what) {
    if (input.empty() || !fs::is_directory(input) || !lies_in(folder, input)) return;
    fail_with_hint(fmt::format("the folder that outputs go in, {}, is inside {} {}",
                               printable(folder.native()), what, printable(input.native())),
                   "build elsewhere with -o");
  };
  for (const RecipeSource& source : recipe.sources)
    refuse_if_inside(source.pinned.is_folder() ? fs::path(source.pinned.location) : source.sysroot,
                     "the recipe's source,");
  for (const OutputSpec* spec : specs) {
    for (const AddRule& rule : spec->add) refuse_if_inside(rule.path, "its input,");
    refuse_to_replace(inputs, folder, spec->name, names_taken_by(*spec));
  }
}

void refuse_to_spoil_inputs(const Inputs& inputs, const fs::path& folder, const Outputs& outputs) {
  for (const Output& output : outputs) {
    const OutputSpec& spec = *output.spec;
    refuse_to_replace(inputs, folder, spec.name,
                      spec.is_wheel ? Strings{output.wheel_file} : names_taken_by(spec));
  }
}

}  // namespace rocroot
