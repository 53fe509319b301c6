// Real GPU code, made by clang and packed in each of the ways that it ships in.
#pragma once

#include <map>

#include "base/zstd.h"
#include "support/fixtures.h"

namespace rocroot {

// The source needs no header: GLOBAL, DEVICE and SHARED stand for HIP's attributes.
constexpr const char* bare_hip_flags =
    "-x hip --cuda-device-only -nogpulib -nogpuinc -O2 '-DGLOBAL=__attribute__((global))' "
    "'-DDEVICE=__attribute__((device))' '-DSHARED=__attribute__((shared))' ";

// It is also left in the file `target`.co, and the compiler's messages in `remarks`.
inline std::string code_object(const Sandbox& box, const std::string& source, const std::string& target,
                               const std::string& flags = "") {
  box.sh(
      fmt::format("clang-19 {0} --no-gpu-bundle-output --offload-arch={1} {2} -c {3} -o {1}.co 2>remarks || "
                  "{{ cat remarks >&2; false; }}",
                  bare_hip_flags, target, flags, source));
  return box.read(target + ".co");
}

inline std::string bundle_of_code(const Sandbox& box,
                                  const std::map<std::string, std::string>& code_by_target,
                                  const std::string& bundler_flags = "") {
  std::string inputs = "--input=/dev/null";
  std::string ids = "host-x86_64-unknown-linux-gnu";
  for (const auto& [target, code] : code_by_target) {
    box.write("code-" + target, code);
    inputs += " --input=code-" + target;
    ids += ",hipv4-amdgcn-amd-amdhsa--" + target;
  }
  box.sh(fmt::format("clang-offload-bundler-19 --type=o --targets={} {} --output=bundle {}", ids, inputs,
                     bundler_flags));
  return box.read("bundle");
}

inline void library_of_source(const Sandbox& box, const std::string& path, const std::string& source,
                              const Strings& targets, const std::string& flags = "") {
  std::map<std::string, std::string> code;
  for (const std::string& target : targets) code[target] = code_object(box, source, target, flags);
  library_with_bundles(box, path, {bundle_of_code(box, code)});
}

// Compressed, as AMD's are.
inline std::string kpack_of_code(const std::string& kernel_name, const std::string& target,
                                 const std::string& code) {
  const auto bytes_of = [](auto number) {
    return std::string(reinterpret_cast<const char*>(&number), sizeof number);
  };
  const std::string frame = zstd_compress(code);
  const std::string frames = bytes_of(uint32_t{1}) + bytes_of(static_cast<uint32_t>(frame.size())) + frame;
  Json index{{"zstd_offset", 16}, {"zstd_size", frames.size()}};
  index["toc"][kernel_name + "#0"][target] = {{"ordinal", 0}};
  const std::vector<uint8_t> packed = Json::to_msgpack(index);
  return "KPAK" + bytes_of(uint32_t{1}) + bytes_of(uint64_t{16 + frames.size()}) + frames +
         std::string(packed.begin(), packed.end());
}

}  // namespace rocroot
