// What ROCm's libraries open at run time, and how each kind of output provides it.
#include "support/fixtures.h"

namespace rocroot {
namespace {

void hipblas_and_rocsolver(const Sandbox& box) {
  box.library("release/lib/librocsolver.so.0");
  box.library("release/lib/libhipblas.so.2",
              {.source = "int hipblasSgemm(void) { return 0; } int hipblasSgetrf(void) { return 0; }"});
}

void program_that_calls(const Sandbox& box, const std::string& function) {
  box.program("app", {.source = fmt::format("int main(void) {{ return {}(); }}", function),
                      .needs = {"release/lib/libhipblas.so.2"}});
}

}  // namespace

TEST_CASE("a closure says which optional library it left out and what stops working") {
  const Sandbox box;
  hipblas_and_rocsolver(box);
  const Run run = box.build("outputs: {runtime: {closure: [libhipblas.so]}}");
  REQUIRE_EXIT(run, 0);
  CHECK_FALSE(box.exists("out/runtime/lib/librocsolver.so.0"));
  CHECK(run.found("dlopen-missing") == Strings{"note lib/libhipblas.so.2"});
  CHECK_HAS(box.sh("rocroot build recipe.yaml --strict -o again"), "librocsolver.so is left out");
  CHECK(box.build("outputs: {runtime: {closure: [libhipblas.so, librocsolver.so]}}")
            .found("dlopen-missing")
            .empty());
}

TEST_CASE("an optional library ships if the user's binary makes a call that needs it") {
  const Sandbox box;
  hipblas_and_rocsolver(box);
  const std::string function = GENERATE(as<std::string>(), "hipblasSgemm", "hipblasSgetrf");
  program_that_calls(box, function);
  REQUIRE_EXIT(box.build("outputs: {runtime: {used-by: [app]}}"), 0);
  CHECK(box.exists("out/runtime/lib/librocsolver.so.0") == (function == "hipblasSgetrf"));
}

TEST_CASE("an unversioned name in a flat output opens the library that is already loaded") {
  const Sandbox box;
  box.library("release/lib/libhsa-runtime64.so.1", {.source = "int state;"});
  box.library("release/lib/librccl.so.1", {.source = R"(
      #include <dlfcn.h>
      extern int state;
      int shares_state(void) { return dlsym(dlopen("libhsa-runtime64.so", RTLD_NOW), "state") == &state; })",
                                           .needs = {"release/lib/libhsa-runtime64.so.1"}});
  const Run run = box.build("outputs: {flat: {closure: [librccl.so], layout: flat}}");
  REQUIRE_EXIT(run, 0);
  CHECK(run.found("duplicate-library").empty());
  box.program("host", {.source = R"(
      #include <dlfcn.h>
      int main(void) { return !((int (*)(void))dlsym(dlopen("out/flat/librccl.so.1", RTLD_NOW), "shares_state"))(); })"});
  REQUIRE_EXIT(box.run("./host && rocroot audit out/flat --strict"), 0);
}

TEST_CASE("an audit says when a library opens a linker's name that the tree lacks") {
  const Sandbox box;
  box.library("release/lib/libamd_smi.so.26");
  box.library("release/lib/librccl.so.1");
  CHECK(box.report("audit release").found("dlopen-missing") == Strings{"warning lib/librccl.so.1"});
  CHECK(box.build("outputs: {runtime: {closure: [librccl.so]}}").found("dlopen-missing").empty());
  CHECK(box.loads("out/runtime/lib/libamd_smi.so"));
}

TEST_CASE("a MIOpen that is built without comgr is said to start a compiler") {
  const Sandbox box;
  const std::string source =
      "#include <stdio.h>\nvoid* compile(void) { return popen(\"/build/clang\", \"r\"); }";
  box.library("release/lib/libMIOpen.so.1", {.source = source});
  CHECK(box.report("audit release").found("dlopen-missing") == Strings{"warning lib/libMIOpen.so.1"});
  box.library("release/lib/libamd_comgr.so.3");
  box.library("release/lib/libMIOpen.so.1", {.source = source, .needs = {"release/lib/libamd_comgr.so.3"}});
  CHECK(box.report("audit release").found("dlopen-missing").empty());
}

TEST_CASE("MIOpen's closure holds the headers that its kernels include") {
  const Sandbox box;
  box.library("release/lib/libMIOpen.so.1");
  box.write("release/include/rocrand/rocrand_xorwow.h", "#include <hip/hip_runtime.h>\n");
  box.write("release/include/hip/hip_runtime.h", "");
  REQUIRE_EXIT(box.build("outputs: {runtime: {closure: [libMIOpen.so]}}"), 0);
  REQUIRE_EXIT(box.run("echo '#include <rocrand/rocrand_xorwow.h>' | cpp -nostdinc -Iout/runtime/include"),
               0);
}

TEST_CASE("plug-ins stay in the folder where they are looked for") {
  const Sandbox box;
  box.library("release/lib/libhipdnn_backend.so");
  box.library("release/lib/libengine.so.1");
  box.library("release/lib/hipdnn_plugins/engines/libplugin.so",
              {.needs = {"release/lib/libengine.so.1"}, .runpath = "$ORIGIN:$ORIGIN/../.."});
  REQUIRE_EXIT(box.build("outputs: {tree: {closure: [libhipdnn_backend.so]}, flat: {closure: "
                         "[libhipdnn_backend.so], layout: flat}}"),
               0);
  CHECK(box.loads("out/tree/lib/hipdnn_plugins/engines/libplugin.so"));
  CHECK(box.loads("out/flat/hipdnn_plugins/engines/libplugin.so"));
  CHECK_FALSE(box.exists("out/flat/libplugin.so"));
}

TEST_CASE("the runtime's helper libraries ship for the GPUs that use them") {
  const Sandbox box;
  for (const char* name : {"libhsa-runtime64.so.1", "librocdxg.so.1", "libhsa_hotswap_rocjitsu.so"})
    box.library(std::string("release/lib/") + name);
  const std::string target = GENERATE(as<std::string>(), "gfx1151", "gfx1250", "gfx1250-strict");
  REQUIRE_EXIT(
      box.build("targets: " + target + "\noutputs: {flat: {closure: [libhsa-runtime64.so], layout: flat}}"),
      0);
  CHECK(box.loads("out/flat/librocdxg.so"));
  CHECK(box.exists("out/flat/libhsa_hotswap_rocjitsu.so") == (target != "gfx1151"));
}

TEST_CASE("data under share ships with its library, and a flat output says that it is out of reach") {
  const Sandbox box;
  box.library("release/lib/librocprofiler-sdk.so.1");
  box.write("release/share/rocprofiler-sdk/counter_defs.yaml", "counters");
  CHECK(box.build("outputs: {tree: {closure: [librocprofiler-sdk.so]}}").found("dlopen-missing").empty());
  CHECK(box.exists("out/tree/share/rocprofiler-sdk/counter_defs.yaml"));
  CHECK_HAS(box.build("outputs: {flat: {closure: [librocprofiler-sdk.so], layout: flat}}").out,
            "no hardware counter is defined");
}

TEST_CASE("the closure of a CMake package holds the packages that it asks for") {
  const Sandbox box;
  box.write("release/lib/cmake/a/a-config.cmake", "include(CMakeFindDependencyMacro)\nfind_dependency(b)\n");
  box.write("release/lib/cmake/b/b-config.cmake", "set(b_FOUND TRUE)\n");
  box.write("release/lib/cmake/c/c-config.cmake", "set(c_FOUND TRUE)\n");
  REQUIRE_EXIT(box.build("outputs: {part: {closure: [lib/cmake/a/a-config.cmake]}}"), 0);
  CHECK(box.sh("ls out/part/lib/cmake") == "a\nb");
}

TEST_CASE("a helper program that cannot load does not stop a build") {
  const Sandbox box;
  box.library("release/lib/libdep.so");
  box.library("release/lib/librocfft.so.0");
  box.program("release/lib/rocfft/1.0/rocfft_rtc_helper",
              {.source = "int main(void) { return 0; }", .needs = {"release/lib/libdep.so"}});
  CHECK(box.build("require: {libraries: [librocfft.so]}").found("needed-unreachable") ==
        Strings{"warning lib/rocfft/1.0/rocfft_rtc_helper"});
}

TEST_CASE("the user's binaries take the C++ runtime from the host, not from the release's compiler") {
  const Sandbox box;
  box.library("release/lib/llvm/lib/libstdc++.so.6");
  box.library("release/lib/liba.so.1", {.needs = {"-lstdc++"}});
  box.library("libmine.so", {.needs = {"release/lib/liba.so.1", "-lstdc++"}});
  REQUIRE_EXIT(box.build("outputs: {runtime: {used-by: [libmine.so], layout: flat}}"), 0);
  CHECK(box.sh("ls out/runtime") == "liba.so.1");
}

TEST_CASE("the hint for the user's own missing library is to list it under used-by") {
  const Sandbox box;
  box.library("release/lib/liba.so.1");
  box.library("libbase.so");
  box.library("libmine.so", {.needs = {"release/lib/liba.so.1", "libbase.so"}});
  CHECK_HAS(box.build("outputs: {runtime: {used-by: [libmine.so]}}").out, "add it to `used-by`");
  REQUIRE_EXIT(box.build("outputs: {runtime: {used-by: [libmine.so, libbase.so]}}"), 0);
}

}  // namespace rocroot
