// The options of `rocroot kernels`.
#include "commands/kernels.h"
#include "cli/command.h"

namespace rocroot {

Command kernels_command() {
  return {
      "kernels", "List the GPU kernels of a built library, with their registers, spills and occupancy",
      with_shared({positional("INPUT", "A library, program, code object, wheel, tarball, folder or recipe"),
                   {"--uses", "GLOB", "Keep the kernels that hold such an instruction, as in 'v_wmma*'"}},
                  {"--targets", "--set", "fetching"}),
      [](const Arguments& given) {
        return run_kernels({given.one("INPUT"), given.targets(), lower(given.one("--uses"))},
                           given.run_options());
      }};
}

}  // namespace rocroot
