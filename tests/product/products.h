// A tiny release with ROCm's names, and products that use it.
#pragma once

#include "support/fixtures.h"

namespace rocroot {

// HIP opens comgr by name, as ROCm 6 does. hipInit() gives `answer`, so a test can tell whose HIP it got.
inline void tiny_rocm(const Sandbox& box, const std::string& tree = "release", int answer = 0) {
  box.write(tree + "/.info/version", "6.4.0\n");
  box.library(
      tree + "/lib/libamd_comgr.so.3.0",
      {.source = fmt::format("int answer(void) {{ return {}; }}", answer), .soname = "libamd_comgr.so.3"});
  box.library(tree + "/lib/libamdhip64.so.6.4", {.source = R"(#include <dlfcn.h>
      int hipInit(void) {
        void* comgr = dlopen("libamd_comgr.so.3", RTLD_NOW);
        return comgr ? ((int (*)(void))dlsym(comgr, "answer"))() : 99;
      })",
                                                 .soname = "libamdhip64.so.6"});
  box.library(tree + "/lib/libhiprand.so.1");
  box.link(tree + "/lib/libamd_comgr.so.3", "libamd_comgr.so.3.0");
  box.link(tree + "/lib/libamdhip64.so.6", "libamdhip64.so.6.4");
  box.link(tree + "/lib/libamdhip64.so", "libamdhip64.so.6");
}

inline Library user_of_hip(const std::string& function, const std::string& runpath = "/opt/rocm/lib") {
  return {.source = fmt::format("int hipInit(void); int {}(void) {{ return hipInit(); }}", function),
          .needs = {"release/lib/libamdhip64.so.6"},
          .runpath = runpath};
}

// Packs the folder `name` with Python's own tool, and returns the wheel's path.
inline std::string pack_wheel(const Sandbox& box, const std::string& name,
                              const std::string& more_metadata = "") {
  const std::string dist_info = fmt::format("{0}/{0}-1.0.dist-info/", name);
  box.write(dist_info + "METADATA",
            fmt::format("Metadata-Version: 2.1\nName: {}\nVersion: 1.0\n{}", name, more_metadata));
  box.write(dist_info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n");
  box.sh("python3 -m wheel pack " + name);
  return name + "-1.0-py3-none-linux_x86_64.whl";
}

}  // namespace rocroot
