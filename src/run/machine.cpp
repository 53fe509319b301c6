#include "run/machine.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>

#include "base/containers.h"
#include "base/system_libraries.h"
#include "model/facts/host.h"
#include "run/gpu.h"

namespace rocroot {
namespace {

constexpr const char* loader_name = "ld-linux-x86-64.so.2";
// Only the phantom shows this file. Without the phantom, the command would run on the machine's own GPU.
constexpr const char* proof_of_phantom = "/dev/kfd-phantom";

// An installed rocroot is in bin, and one in the build folder is beside libexec.
fs::path helper_file(const std::string& name) {
  const fs::path own_folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& prefix : {own_folder, own_folder.parent_path()}) {
    if (fs::path path = prefix / "libexec/rocroot" / name; fs::exists(path)) return path;
  }
  fail_with_hint(fmt::format("{} is missing", (own_folder.parent_path() / "libexec/rocroot" / name).native()),
                 "it is installed with rocroot, and the two must be moved together");
}

Strings variables_for_host(const HostSystem& host, const fs::path& folder) {
  if (host.root.empty()) return {};
  make_folders(folder / "host");
  for (const auto& [name, path] : host.libraries) fs::create_symlink(path, folder / "host" / name);
  const fs::path& loader = host.libraries.at(loader_name);
  Strings variables{"ROCROOT_PHANTOM_LOADER=" + loader.native()};
  // glibc 2.33 brought this option.
  if (has(Mapping(loader).bytes(), "--argv0")) variables.emplace_back("ROCROOT_PHANTOM_ARGV0=1");
  return variables;
}

// A daemon leaves its process group, but keeps its environment.
void kill_processes_with(const std::string& variable) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc", ignored)) {
    const auto process = parse_number(entry.path().filename().native());
    if (!process) continue;
    std::ifstream variables(entry.path() / "environ");
    for (std::string each; std::getline(variables, each, '\0');) {
      if (each == variable) kill(static_cast<pid_t>(*process), SIGKILL);
    }
  }
}

// Removes all that is left of a run, also after an interrupt.
struct RunFolder {
  fs::path path;

  std::string variable() const { return "ROCROOT_PHANTOM=" + path.native(); }
  ~RunFolder() {
    kill_processes_with(variable());
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

}  // namespace

HostSystem find_host_system(const fs::path& root, const Strings& more_libraries) {
  if (root.empty()) return {};
  HostSystem host{.root = root, .libraries = libraries_of_system(root)};
  std::erase_if(host.libraries, [&](const auto& library) {
    return !is_host_library(library.first) && !any_wildcard_match(more_libraries, library.first);
  });
  if (!host.libraries.contains(loader_name) || !host.libraries.contains("libc.so.6")) {
    fail_with_hint(fmt::format("--host: {} has no ld.so and libc for x86-64", printable(root.native())),
                   "give the root of an unpacked distribution or container image");
  }
  return host;
}

Trace run_on_phantom(const Launch& launch, const HostSystem& host, const fs::path& scratch) {
  static std::atomic<unsigned> count = 0;
  const RunFolder run{scratch / fmt::format("run-{}", ++count)};
  const fs::path& folder = run.path;
  for (const char* name : {"home", "tmp", "loader"}) make_folders(folder / name);
  Strings variables = write_phantom_gpu(folder / "system", launch.target);
  for (const std::string& path :
       {folder.native() + "/events", folder.native() + "/system" + proof_of_phantom})
    File(path, O_WRONLY | O_CREAT).close();

  // LD_PRELOAD cannot hold a path with a space or a colon.
  const File phantom(helper_file("libphantom.so"), O_RDONLY);
  const bool is_plain = phantom.name().find_first_of(" :") == std::string::npos;
  const std::string preload =
      is_plain ? phantom.name() : fmt::format("/proc/{}/fd/{}", getpid(), phantom.descriptor());
  append(variables, variables_for_host(host, folder));
  append(variables,
         Strings{run.variable(), "LD_PRELOAD=" + preload, "LD_DEBUG=libs,files",
                 "LD_DEBUG_OUTPUT=" + (folder / "loader/log").native(), "HOME=" + (folder / "home").native(),
                 "TMPDIR=" + (folder / "tmp").native(), "PYTHONDONTWRITEBYTECODE=1",
                 // RCCL would otherwise listen on the machine's network.
                 "NCCL_SOCKET_IFNAME=lo", "NCCL_IB_DISABLE=1"});
  for (const std::string& variable : launch.environment) {
    const auto has_its_name = [&](const std::string& other) {
      return before(other, "=") == before(variable, "=");
    };
    if (!any_of(variables, has_its_name)) variables.push_back(variable);
  }

  constexpr std::string_view no_phantom = "the phantom was not loaded";
  Strings command{"/bin/sh", "-c",
                  fmt::format(R"([ -e {} ] || {{ echo {}; exit; }}; ulimit -c 0; cd "$0" && exec "$@" >&2)",
                              proof_of_phantom, no_phantom),
                  launch.working_folder};
  append(command, launch.command);
  const ProcessResult process = run_process(
      {.argv = command, .environment = variables, .timeout = launch.timeout, .last_signal = SIGRTMAX - 1});
  if (process.out.starts_with(no_phantom))
    fail("/bin/sh did not load {}, so nothing was run: {}", phantom.name(), printable(trim(process.err)));
  return read_trace(folder, launch.working_folder, process);
}

Strings environment_without_rocm() {
  static const Strings dropped{"*_VISIBLE_DEVICES",
                               "GPU_DEVICE_ORDINAL",
                               "HSA_*",
                               "HIP_*",
                               "ROCM_*",
                               "ROCBLAS_*",
                               "HIPBLASLT_*",
                               "ROCFFT_*",
                               "MIOPEN_*",
                               "AMD_COMGR_*",
                               "ROCROOT_PHANTOM*",
                               "XDG_*",
                               "*_CACHE_DIR",
                               "TMP",
                               "TEMP"};
  Strings variables = inherited_environment();
  std::erase_if(variables, [](const std::string& variable) {
    return any_wildcard_match(dropped, before(variable, "="));
  });
  return variables;
}

fs::path first_calls_program() { return helper_file("first-calls"); }

}  // namespace rocroot
