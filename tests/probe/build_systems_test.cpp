// The databases of other build systems than plain CMake, and what the old ROCm left in them.
#include "probe/hip_project.h"

namespace rocroot {
namespace {

constexpr std::string_view reads_gcn_arch = "int arch(hipDeviceProp_t p) { return p.gcnArch; }\n";

// The old ROCm, in the folder `old`, has a field and a header that the release lacks.
void write_old_and_new(const Sandbox& box) {
  tiny_release(box);
  box.sh("mkdir old; cp -r release/include old; : >old/include/hip/gone.h");
  box.write("release/include/hip/hip_runtime.h", replace_all(tiny_hip_header, "int gcnArch;", ""));
}

}  // namespace

TEST_CASE("links to the old ROCm's headers are followed to the release") {
  const auto [links, folder, prefix] = GENERATE(table<std::string, std::string, std::string>({
      {"mkdir -p b/_virtual_includes/h/rocm; cp -rs $PWD/old/include b/_virtual_includes/h/rocm",
       "b/_virtual_includes/h", "rocm/include/"},
      {"mkdir -p b/_virtual_includes; cp -rs $PWD/old/include b/_virtual_includes/h", "b/_virtual_includes/h",
       ""},
      {"mkdir external; ln -s ../old external/rocm", "external", "rocm/include/"},
      {"ln -s old/include headers", "headers", ""},
  }));
  INFO(links);
  const Sandbox box;
  write_old_and_new(box);
  box.sh(links);
  box.write("a.cc", fmt::format("#include \"{}hip/hip_runtime.h\"\n{}", prefix, reads_gcn_arch));
  box.write("b.cc", fmt::format("#include \"{}hip/gone.h\"\n", prefix));
  box.sh("sleep 0.02");
  write_database(box, {"g++ -I" + folder + " -c a.cc", "g++ -I" + folder + " -c b.cc"});
  const Run run = check_project(box);
  REQUIRE(failed_passes(run) == Strings{"a.cc host", "b.cc host"});
  CHECK_HAS(box.run(of_findings(run, "command").at(0)).err, "gcnArch");
  CHECK(check_project(box).json()["projects"][0]["cached"] == 2);

  box.write("release/include/hip/hip_runtime.h", tiny_hip_header);
  box.write("release/include/hip/gone.h", "");
  REQUIRE_EXIT(check_project(box), 0);
}

TEST_CASE("a precompiled header of Meson's is replaced by its text") {
  const std::string use =
      GENERATE("g++ -Iapp.p -include pch.hpp", "clang++-15 -include-pch app.p/pch.hpp.gch");
  const Sandbox box;
  write_old_and_new(box);
  box.write("pch/pch.hpp", "#include <hip/hip_runtime.h>");
  box.write("a.cpp", reads_gcn_arch);
  const std::string make = "g++ -w -Iold/include -o app.p/pch.hpp.gch -c pch/pch.hpp";
  box.sh("mkdir app.p; " + make);
  write_database(box, {make, use + " -Iold/include -c a.cpp"});
  CHECK_HAS(of_findings(check_project(box), "message").at(0), "member named 'gcnArch'");
}

TEST_CASE("OpenMP offload is compiled for each GPU") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.cpp", "#ifdef __gfx1030__\n#error\n#endif\nvoid f() {\n#pragma omp target\n{}\n}");
  write_database(box, {"amdclang++ -fopenmp -nogpulib --offload-arch=gfx906 -c a.cpp"});
  CHECK(failed_passes(check_project(box)) == Strings{"a.cpp gfx1030"});
}

TEST_CASE("Ninja's database loses a definition that only the old ROCm's CMake target gave") {
  const Sandbox box;
  write_old_and_new(box);
  const auto package = [](const std::string& definitions) {
    return "add_library(hip::host INTERFACE IMPORTED)\nset_target_properties(hip::host PROPERTIES\n"
           "INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR}/../../../include\n"
           "INTERFACE_COMPILE_DEFINITIONS \"" +
           definitions + "\")";
  };
  box.write("old/lib/cmake/hip/hip-config.cmake",
            package("KEPT=1;GONE=1;$<$<COMPILE_LANGUAGE:CXX>:ALSO_MINE=1>"));
  box.write("release/lib/cmake/hip/hip-config.cmake", package("KEPT=1"));
  box.write("app/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.21)
project(app CXX)
find_package(hip REQUIRED)
add_executable(app a.cpp)
target_compile_definitions(app PRIVATE ALSO_MINE=1)
target_link_libraries(app hip::host))");
  box.write("app/a.cpp", "#include <hip/hip_version.h>\nint main() { return KEPT + ALSO_MINE + GONE; }");
  box.sh(
      "cmake -S app -B b -GNinja -Dhip_DIR=$PWD/old/lib/cmake/hip -DCMAKE_CXX_COMPILER_FORCED=ON;"
      "ninja -C b -t compdb >compile_commands.json");
  const Run run = check_project(box);
  CHECK(of_findings(run, "subject") == Strings{"'GONE' was not declared in this scope"});
  CHECK(run.json()["projects"][0]["dropped_definitions"] == Json{"GONE=1"});
  CHECK(run.json()["projects"][0]["passed_over"] == 0);
}

}  // namespace rocroot
