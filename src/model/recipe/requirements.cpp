#include "model/recipe/requirements.h"

#include "base/containers.h"

namespace rocroot {

const Strings& kernel_figure_names() {
  static const Strings names{"vgpr", "sgpr", "scratch", "lds", "spills", "occupancy"};
  return names;
}

std::string RunRule::name() const {
  constexpr size_t longest = 60;
  std::string name = fs::path(command[0]).filename();
  for (const std::string& word : std::span(command).subspan(1)) {
    if (name.size() + word.size() >= longest) return name + " ...";
    name += " " + word;
  }
  return name;
}

void Requirements::add(const Requirements& more) {
  for (const std::string& profile : more.profiles) add_once(profiles, profile);
  for (const std::string& library : more.host_libraries) add_once(host_libraries, library);
  append(libraries, more.libraries);
  append(files, more.files);
  append(builtins, more.builtins);
  append(scans, more.scans);
  append(kernels, more.kernels);
  append(instructions, more.instructions);
  append(smoke, more.smoke);
  append(projects, more.projects);
  append(runs, more.runs);
  append(subsets, more.subsets);
  if (!more.glibc.empty() && (glibc.empty() || version_less(more.glibc, glibc))) glibc = more.glibc;
}

}  // namespace rocroot
