// The ways to use a release without including its headers: bindings, dlopen, and the files of a build.
#include "diff/releases.h"

namespace rocroot {

TEST_CASE("bindings in another language are reached by the numbers that they copy") {
  const Releases box;
  box.write_both("include/lib/lib.h",
                 "enum Action { LIB_OPEN, LIB_LINK }; struct Info { int a; }; int lib_do(enum Action); int "
                 "lib_get(struct Info*);",
                 "enum Action { LIB_LINK }; struct Info { int a, b; }; int lib_do(enum Action); int "
                 "lib_get(struct Info*);");
  const Library library{.source = "void lib_do() {} void lib_get() {} void lib_init() {}"};
  box.library("old/lib/liblib.so.1", library);
  box.library("new/lib/liblib.so.2", library);
  box.write("src/renamed.rs", "enum Action { Link = 1 }\nextern \"C\" { fn lib_do(action: Action); }");
  box.write("src/numbers.py", "LIB_LINK = 1");
  box.write("src/info.f90", "subroutine get(info) bind(c, name=\"lib_get\")");
  box.write("src/untouched.jl", "ccall((:lib_init, lib), Cvoid, ()) # Info");
  const Run run = box.diff("--used-by src");
  CHECK(run.changed("api-changed") == Strings{"Info", "LIB_LINK"});
  CHECK(run.changed("api-changed", "used_at") ==
        Strings{R"(["src/info.f90:1"])", R"(["src/numbers.py:1","src/renamed.rs:2"])"});
  REQUIRE_EXIT(box.diff("--used-by src/untouched.jl"), 0);
}

TEST_CASE("a library that is opened by name is used") {
  const Releases box;
  box.library("old/lib/libsmi.so.6", {.source = "void smi_init() {} void smi_gone() {}"});
  box.library("new/lib/libsmi.so.7", {.source = "void smi_init() {}"});
  const auto [opens, symbol] = GENERATE(values<std::pair<std::string, std::string>>(
      {{"OPEN(6)", "smi_init"}, {"OPEN(6) ?: OPEN(7)", "smi_init"}, {"OPEN(6) ?: OPEN(7)", "smi_gone"}}));
  const std::string calls =
      replace_all(replace_all(opens, "OPEN(", "dlopen(\"libsmi.so."), ")", "\", RTLD_NOW)");
  box.write("main.c",
            fmt::format("#include <dlfcn.h>\nint main() {{ void* h = {}; return !h || !dlsym(h, \"{}\"); }}",
                        calls, symbol));
  box.sh("cc main.c -o monitor; LD_LIBRARY_PATH=old/lib ./monitor");
  const int status = box.run("LD_LIBRARY_PATH=new/lib ./monitor").status;
  INFO(box.read("main.c"));
  CHECK(box.diff("--used-by main.c").status == status);
  CHECK(box.diff("--used-by monitor").status == status);
}

TEST_CASE("a file that the build reads is used") {
  const Releases box;
  box.library_in_both("lib/liba.so");
  box.write("old/.info/version-dev", "6.4");
  box.write("src/main.c", "int main() { anchor(); }");
  REQUIRE_EXIT(box.diff("--used-by src"), 0);
  box.write("src/CMakeLists.txt", "project(a)\nfile(READ \"${ROCM_PATH}/.info/version-dev\" version)");
  CHECK(box.diff("--used-by src").changed("file-removed", "used_at") ==
        Strings{R"(["src/CMakeLists.txt:2"])"});
}

TEST_CASE("a request for a package is refused exactly when CMake refuses it") {
  const std::string policy = GENERATE("AnyNewerVersion", "SameMajorVersion", "SameMinorVersion");
  const std::string new_version = GENERATE("6.5.0", "7.0.0");
  const Strings requests{"",       "6",         "6.1",         "6.4",      "6.4.0 EXACT",
                         "6...<7", "6.0...7.1", "6.4...6.4.9", "${WANTED}"};
  const Releases box;
  std::string script =
      "cmake_minimum_required(VERSION 3.21)\ninclude(CMakePackageConfigHelpers)\nset(WANTED 6.4)\n";
  for (const auto& [release, version] :
       {std::pair<std::string, std::string>("old", "6.4.0"), {"new", new_version}}) {
    box.write(release + "/lib/cmake/hip/hip-config.cmake", "");
    script += fmt::format(
        "write_basic_package_version_file({}/lib/cmake/hip/hip-config-version.cmake VERSION {} COMPATIBILITY "
        "{} ARCH_INDEPENDENT)\n",
        release, version, policy);
  }
  for (size_t i = 0; i < requests.size(); ++i) {
    box.write(fmt::format("src/{}.cmake", i),
              fmt::format("set(WANTED 6.4)\nfind_package(hip {})", requests[i]));
    script += fmt::format(R"(foreach(release old new)
        unset(hip_DIR CACHE)
        find_package(hip {} QUIET NO_DEFAULT_PATH PATHS ${{CMAKE_SOURCE_DIR}}/${{release}})
        set(${{release}}_found ${{hip_FOUND}})
      endforeach()
      if(old_found AND NOT new_found)
        message("src/{}.cmake")
      endif()
    )",
                          requests[i], i);
  }
  box.write("ask.cmake", script);
  const Strings refused = words(box.sh("cmake -P ask.cmake 2>&1"));
  INFO(policy << " " << new_version);
  CHECK(box.diff("--used-by src").changed("package-changed", "needed_by") == Strings{Json(refused).dump()});
}

TEST_CASE("a package that starts to need another from the build machine has changed") {
  const Releases box;
  box.write_both("lib/cmake/hip/hip-config.cmake", "", "");
  box.write_both("lib/cmake/smi/smi-config.cmake", "",
                 "find_dependency(hip)\nfind_package(PkgConfig REQUIRED)\nfind_package(numa "
                 "QUIET)\npkg_check_modules(DRM REQUIRED IMPORTED_TARGET libdrm>=2)");
  CHECK(box.diff().changed("package-changed", "summary") ==
        Strings{"needs libdrm from the build machine now"});
}

TEST_CASE("a new stack or file name breaks a library and a compiler's marker does not") {
  const Releases box;
  box.library("old/lib/libmarked.so", {.source = "char __hip_cuid_1a; int anchor;"});
  box.library("new/lib/libmarked.so", {.source = "char __hip_cuid_2b; int anchor;"});
  box.library("old/lib/libstack.so");
  box.library("new/lib/libstack.so", {.flags = "-Wl,-z,execstack"});
  box.library("old/lib/libplain.so.1", {.soname = ""});
  box.library("new/lib/libplain.so.2", {.soname = ""});
  CHECK(breaks_in(box.diff()) == Strings{"library-broken libstack.so", "soname-changed libplain.so rebuild"});
}

TEST_CASE("a product that holds no ROCm is not broken by the libraries that it leaves to others") {
  const Releases box;
  for (const char* name : {"libamdhip64.so.6", "libamdhip64.so.7", "libtorch.so"})
    box.library(std::string("elsewhere/") + name);
  box.library("old/plugin/gpu.so", {.needs = {"elsewhere/libamdhip64.so.6"}});
  box.library("new/plugin/gpu.so", {.needs = {"elsewhere/libamdhip64.so.7", "elsewhere/libtorch.so"}});
  const Run run = box.diff();
  REQUIRE_EXIT(run, 0);
  CHECK(run.changed("needed-added") == Strings{"libamdhip64.so.7", "libtorch.so"});
}

}  // namespace rocroot
