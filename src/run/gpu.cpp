#include "run/gpu.h"

#include <fcntl.h>

#include <fstream>
#include <thread>

#include "base/containers.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

using Properties = std::vector<std::pair<std::string_view, uint64_t>>;

constexpr std::string_view topology_folder = "sys/devices/virtual/kfd/kfd/topology";
constexpr uint64_t phantom_gpu_id = 4242;  // as in phantom/driver.c
constexpr uint64_t gibibyte = uint64_t{1} << 30;

// The driver's number for a processor: 90010 for gfx90a.
uint64_t version_of_processor(std::string_view processor) {
  const std::string_view digits = before(after(processor, "gfx"), "-");
  const size_t major_size = digits.size() - 2;
  const auto part = [&](size_t at, size_t size, int base) {
    return parse_number(digits.substr(at, size), base).value_or(0);
  };
  return part(0, major_size, 10) * 10000 + part(major_size, 1, 16) * 100 + part(major_size + 1, 1, 16);
}

Target processor_of_version(uint64_t major, uint64_t minor, uint64_t stepping) {
  return Target(fmt::format("gfx{}{:x}{:x}", major, minor, stepping));
}

struct PhantomPart {
  const Yaml& row;

  uint64_t operator[](std::string_view key) const { return row.find(key) ? row.at(key).number() : 0; }
};

void write_text(const fs::path& path, std::string_view text) {
  make_folders(path.parent_path());
  File(path, O_WRONLY | O_CREAT).write_at(0, text);
}

void write_properties(const fs::path& folder, const Properties& properties) {
  std::string text;
  for (const auto& [name, value] : properties) text += fmt::format("{} {}\n", name, value);
  write_text(folder / "properties", text);
}

void write_node(const fs::path& nodes, uint64_t node, uint64_t memory, const Properties& own) {
  const fs::path folder = nodes / std::to_string(node);
  Properties properties{{"mem_banks_count", 1}, {"io_links_count", 1}, {"p2p_links_count", 0}};
  append(properties, own);
  write_properties(folder, properties);
  write_text(folder / "gpu_id", fmt::format("{}\n", node * phantom_gpu_id));
  write_text(folder / "name", node == 0 ? "\n" : "phantom\n");
  // The GPU's memory is of type 1, which the CPU can reach too.
  write_properties(
      folder / "mem_banks/0",
      {{"heap_type", node}, {"size_in_bytes", memory}, {"flags", 0}, {"width", 256}, {"mem_clk_max", 1000}});
  constexpr uint64_t pcie = 2;
  write_properties(
      folder / "io_links/0",
      {{"type", pcie}, {"node_from", node}, {"node_to", 1 - node}, {"weight", 20}, {"flags", 1}});
}

void write_gpu_node(const fs::path& nodes, const Target& target, const PhantomPart& part) {
  constexpr uint64_t first_simd = 0x80001000;
  constexpr uint64_t has_aql_doorbells = 2 << 12;
  constexpr uint64_t has_sram_ecc = 1 << 26;
  const uint64_t version = version_of_processor(target.processor());
  const bool has_wave32 = version >= 100000;
  const uint64_t simds = has_wave32 ? 2 : 4;
  const uint64_t arrays = has_wave32 ? 2 : 1;
  const bool has_ecc = contains(target.features(), "sramecc+") ||
                       (part.row.find("ecc") && !contains(target.features(), "sramecc-"));
  write_node(nodes, 1, part["memory"] * gibibyte,
             {{"cpu_cores_count", 0},
              {"simd_count", part["units"] * simds},
              {"caches_count", 2},
              {"simd_id_base", first_simd},
              {"max_waves_per_simd", 32 / simds},
              {"lds_size_in_kb", target.processor() == "gfx950" ? 160 : 64},
              {"wave_front_size", has_wave32 ? 32 : 64},
              {"array_count", arrays},
              {"simd_arrays_per_engine", arrays},
              {"cu_per_simd_array", part["units"] / arrays},
              {"simd_per_cu", simds},
              {"max_slots_scratch_cu", 32},
              {"gfx_target_version", version},
              {"vendor_id", 0x1002},
              {"device_id", std::max<uint64_t>(part["device"], 1)},
              {"location_id", 0x100},
              {"domain", 0},
              {"drm_render_minor", 128},
              {"hive_id", 0},
              {"num_sdma_engines", 0},
              {"num_cp_queues", 8},
              {"num_gws", 64},
              {"num_xcc", 1},
              {"max_engine_clk_fcompute", 2000},
              {"fw_version", 1000},
              {"capability", has_aql_doorbells | (has_ecc ? has_sram_ecc : 0)},
              {"unique_id", 1}});
  constexpr uint64_t data_cache_of_gpu = 9;
  for (const auto& [level, kibibytes] : {std::pair<uint64_t, uint64_t>(1, 32), {2, 4096}}) {
    write_properties(nodes / "1/caches" / std::to_string(level - 1), {{"processor_id_low", first_simd},
                                                                      {"level", level},
                                                                      {"size", kibibytes},
                                                                      {"cache_line_size", 128},
                                                                      {"type", data_cache_of_gpu}});
  }
}

// What ROCm SMI reads, through which RCCL learns of the GPU.
void write_drm_card(const fs::path& root) {
  const fs::path device = root / "sys/devices/pci0000:00/0000:01:00.0";
  write_text(device / "vendor", "0x1002\n");
  write_text(device / "device", "0x0001\n");
  write_text(device / "class", "0x030000\n");
  make_folders(root / "sys/class/drm");
  for (const char* node : {"card0", "renderD128"}) {
    make_folders(device / "drm" / node);
    fs::create_directory_symlink(device, device / "drm" / node / "device");
    fs::create_directory_symlink("../../devices/pci0000:00/0000:01:00.0/drm" / fs::path(node),
                                 root / "sys/class/drm" / node);
  }
  const fs::path bus = device.parent_path() / "pci_bus/0000:01";
  for (const fs::path& folder : {bus, root / "sys/class/pci_bus"}) make_folders(folder);
  fs::create_directory_symlink(bus, root / "sys/class/pci_bus/0000:01");
  write_text(root / "sys/module/amdgpu/initstate", "live\n");
}

}  // namespace

Strings write_phantom_gpu(const fs::path& root, const Target& target) {
  const Yaml& parts = embedded_yaml("gpus.yaml");
  const Yaml* listed = parts.find(before(target.processor(), "-"));
  const PhantomPart part{listed ? *listed : parts.at("default")};

  const fs::path topology = root / topology_folder;
  write_text(topology / "generation_id", "1\n");
  write_text(topology / "system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 0\n");
  write_node(topology / "nodes", 0, 64 * gibibyte,
             {{"cpu_cores_count", std::thread::hardware_concurrency()},
              {"simd_count", 0},
              {"caches_count", 0},
              {"cpu_core_id_base", 0},
              {"max_engine_clk_ccompute", 3000}});
  write_gpu_node(topology / "nodes", target, part);
  write_drm_card(root);
  fs::create_directory_symlink(root / "sys/devices/virtual/kfd", root / "sys/class/kfd");
  for (const char* device : {"dev/kfd", "dev/dri/renderD128"}) write_text(root / device, "");

  Strings variables{fmt::format("ROCROOT_PHANTOM_MEMORY={}", part["memory"] * gibibyte),
                    fmt::format("ROCROOT_PHANTOM_FAMILY={}", part["family"]),
                    fmt::format("HSA_XNACK={:d}", contains(target.features(), "xnack+")),
                    "HSA_ENABLE_SDMA=0"};
  if (part["family"] == 0) variables.emplace_back("HSA_DISABLE_IMAGE=1");
  return variables;
}

Targets native_targets() {
  Targets targets;
  for (size_t node = 0;; ++node) {
    const fs::path path = fmt::format("/{}/nodes/{}/properties", topology_folder, node);
    if (!status_of(path)) break;
    // A file of sysfs does not have the size that it claims. One of a GPU that a container lacks cannot be
    // read.
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    const uint64_t version = parse_number(before(after(text, "gfx_target_version "), "\n")).value_or(0);
    if (version != 0)
      add_once(targets, processor_of_version(version / 10000, version / 100 % 100, version % 100));
  }
  if (targets.empty())
    fail_with_hint("this machine has no AMD GPU that the amdgpu driver offers for computing",
                   "name the GPUs instead");

  const Strings pretended = words(environment("HSA_OVERRIDE_GFX_VERSION").value_or(""), ".");
  const auto part = [&](size_t i) { return parse_number(pretended[i]).value_or(0); };
  if (pretended.size() == 3) return {processor_of_version(part(0), part(1), part(2))};
  return targets;
}

}  // namespace rocroot
