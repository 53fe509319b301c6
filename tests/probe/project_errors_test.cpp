// What `probe --project` finds, and how it reports it.
#include "probe/hip_project.h"

namespace rocroot {
namespace {

constexpr std::string_view uses_gcn_arch =
    "#include <hip/hip_runtime.h>\nint f(hipDeviceProp_t p) { return p.gcnArch; }\n";

void remove_gcn_arch(const Sandbox& box) {
  box.write("release/include/hip/hip_runtime.h", replace_all(tiny_hip_header, "int gcnArch;", ""));
}

}  // namespace

TEST_CASE("a project that compiles passes and is left untouched") {
  const Sandbox box;
  tiny_release(box);
  box.write("p/a.hip", uses_gcn_arch);
  box.write("p/b.cpp", uses_gcn_arch);
  const std::string writers = " -MD -MF p/a.d -save-temps=obj --coverage -gsplit-dwarf -Wp,-MMD,p/b.d ";
  write_database(box, {hip_command("p/a.hip", writers + "-ftime-trace -MJ p/a.json"),
                       "g++ -I/opt/rocm/include" + writers + "-fstack-usage -o p/b.o -c p/b.cpp"});
  const std::string list_files = "find . -type f -not -path './cache/*' -not -name runs | sort";
  const std::string before = box.sh(list_files);
  const Run run = check_project(box);
  REQUIRE_EXIT(run, 0);
  CHECK(run.json()["projects"][0]["compiles"] == 4);
  CHECK(box.sh(list_files) == before);
}

TEST_CASE("a removed field is one finding for all files and targets") {
  const Sandbox box;
  tiny_release(box);
  remove_gcn_arch(box);
  for (const char* file : {"a.hip", "b.hip", "c.hip"}) box.write(file, uses_gcn_arch);
  box.sh("echo 'int again = hipDeviceProp_t().gcnArch;' >>c.hip");
  write_database(box, {hip_command("a.hip"), hip_command("b.hip"), hip_command("c.hip")});
  const Run run = check_project(box);
  CHECK(run.status == 1);
  REQUIRE(
      of_findings(run, "message") ==
      Strings{
          "no member named 'gcnArch' in 'hipDeviceProp_t', in 3 files, for the host, gfx90a and gfx1030"});
  const Json finding = run.json()["findings"][0];
  CHECK(finding["file"] == "a.hip");
  CHECK(finding["line"] == 2);
  CHECK(finding["places"] == Json{"a.hip:2", "b.hip:2", "c.hip:2", "c.hip:3"});
  const Run repeated = box.run(finding["command"]);
  CHECK(repeated.status == 1);
  CHECK_HAS(repeated.err, finding["detail"].get<std::string>());
}

TEST_CASE("a compiler that prints no error line still gives its reason") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip", "");
  write_database(box, {hip_command("a.hip", "-mllvm -gone-option")});
  CHECK_HAS(of_findings(check_project(box), "message").at(0), "Unknown command line argument '-gone-option'");
}

TEST_CASE("a builtin fails a project only for the target that lacks it") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip",
            "__attribute__((device)) int f(int a) { return __builtin_amdgcn_sdot4(a, a, a, false); }");
  write_database(box, {hip_command("a.hip")});
  CHECK(failed_passes(check_project(box, "--targets gfx90a,gfx900")) == Strings{"a.hip gfx900"});
}

TEST_CASE("without targets a project is checked for its own GPUs") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip", "");
  write_database(box, {hip_command("a.hip", "--offload-arch=gfx908:xnack-")});
  CHECK(check_project(box, "").json()["projects"][0]["targets"] == Json{"gfx906", "gfx908:xnack-"});
  write_database(box, {"hipcc -c a.hip"});
  CHECK_HAS(state_of_check(check_project(box, ""), "project"), "names no GPU");
}

TEST_CASE("an error in a release's template is placed in the user's code") {
  const Sandbox box;
  tiny_release(box);
  box.write("release/include/rocprim/size.h", "template <class T> int size(T t) { return t.size; }");
  box.write("a.hip", "#include <rocprim/size.h>\n\nint n = size(1);");
  write_database(box, {hip_command("a.hip")});
  const Json finding = check_project(box).json()["findings"][0];
  CHECK(finding["file"] == "a.hip");
  CHECK(finding["line"] == 3);
}

TEST_CASE("host files are checked with their own compiler if they use ROCm") {
  const Sandbox box;
  tiny_release(box);
  remove_gcn_arch(box);
  box.write("uses.cpp", uses_gcn_arch);
  box.write("plain.c", "this is not C, and has nothing to do with ROCm");
  box.write("solver.f90", "");
  write_database(box, {"g++ -c uses.cpp", "gcc -c plain.c", "gfortran -c solver.f90"});
  const Run run = check_project(box);
  CHECK(failed_passes(run) == Strings{"uses.cpp host"});
  CHECK_HAS(of_findings(run, "message").at(0), "has no member named 'gcnArch'");
  CHECK(run.json()["projects"][0]["passed_over"] == 2);
}

TEST_CASE("a ROCm header that only the host has fails a project") {
  const Sandbox box;
  tiny_release(box);
  const std::string command = GENERATE("g++ -c a.cpp", "hipcc -c a.cpp");
  box.write("a.cpp", "#include <amd_comgr.h>");
  write_database(box, {command});
  const Run run = check_project(box);
  CHECK(run.status == 1);
  CHECK(of_findings(run, "subject") ==
        Strings{"/usr/include/amd_comgr.h comes from the host, not from the release"});
}

TEST_CASE("a release without bitcode does not pass on the host's") {
  const Sandbox box;
  tiny_release(box);
  box.sh("rm -r release/lib/llvm/amdgcn");
  box.write("a.hip", "");
  write_database(box, {hip_command("a.hip")});
  CHECK(failed_passes(check_project(box, "--targets gfx90a")) == Strings{"a.hip gfx90a"});
}

TEST_CASE("a file that the build has yet to generate is never a pass") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip", "#include \"config.h\"");
  box.write("b.cpp", "#include \"config.h\"");
  write_database(box, {hip_command("a.hip"), "g++ -c b.cpp", hip_command("generated.hip")});
  const Run run = check_project(box);
  CHECK(run.status == 1);
  CHECK(of_findings(run, "kind") == Strings{"missing-header", "missing-source"});
  CHECK_HAS(of_findings(run, "message").at(0), "'config.h' file not found, in 2 files");
}

TEST_CASE("excluded files are counted and not compiled") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip", "");
  box.write("tests/deep/broken.hip", "broken");
  write_database(box, {hip_command("a.hip"), hip_command("tests/deep/broken.hip")});
  const Run run = box.build("targets: gfx90a\nrequire: {projects: [{commands: ., exclude: ['tests/**']}]}");
  REQUIRE_EXIT(run, 0);
  CHECK(run.json()["projects"][0]["excluded"] == 1);
  CHECK(box.build("targets: gfx90a\nrequire: {projects: [compile_commands.json]}").status == 1);
}

TEST_CASE("a bump shows only new errors with the change that explains each") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip", uses_gcn_arch);
  box.write("b.hip", "int always = broken;");
  write_database(box, {hip_command("a.hip"), hip_command("b.hip")});
  box.recipe("targets: gfx90a\nrequire: {projects: [.]}");
  remove_gcn_arch(box);
  box.sh("tar -czf new.tar.gz -C release .");
  const Run run = box.report("bump recipe.yaml --url new.tar.gz");
  CHECK(run.status == 1);
  CHECK(run.found("project") == Strings{"error a.hip", "warning"});
  CHECK_HAS(run.out, "the new release changed hipDeviceProp_t.gcnArch");
  CHECK_HAS(run.out, "not shown: 1 compile error");
}

TEST_CASE("a project's kernels are measured with its own flags") {
  const Sandbox box;
  tiny_release(box);
  box.write("k/tile.hip", R"(#include <hip/hip_runtime.h>
template <int N> __global__ void tile(int* p) { __attribute__((shared)) volatile int t[N]; p[0] = t[p[1]]; }
template __global__ void tile<SIZE>(int*);
__global__ void fill(int* p) { __attribute__((shared)) volatile int t[FILL]; p[0] = t[p[1]]; })");
  box.write("none.hip", "");
  write_database(box, {hip_command("k/tile.hip", "-O3 -DSIZE=64 -DFILL=8"), hip_command("none.hip")});
  const std::string options = "--targets gfx90a --records k/records.json";
  const Run run = check_project(box, options + " --update-records");
  REQUIRE_EXIT(run, 0);
  CHECK(run.json()["kernels"][1]["source"] == "tile.hip");
  CHECK(run.json()["kernels"][1]["lds"] == 256);

  write_database(box, {hip_command("k/tile.hip", "-O3 -DSIZE=64 -DFILL=16"), hip_command("none.hip")});
  CHECK(of_findings(check_project(box, options), "message") ==
        Strings{"overrun: lds 32 -> 64 in fill on gfx90a"});
}

TEST_CASE("CMake's database for the host's ROCm is checked against a real release") {
  const Sandbox box;
  box.write("p/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.21)
project(p CXX)
add_library(p OBJECT a.cpp)
target_compile_options(p PRIVATE --offload-arch=gfx906)
target_compile_definitions(p PRIVATE "GREETING=\"hello, world\""))");
  box.write("p/a.cpp", R"(#include <hip/hip_runtime.h>
static_assert(sizeof(GREETING) == 13, "");
__global__ void k(int* p) { p[threadIdx.x] = __builtin_amdgcn_sdot4(p[0], p[1], p[2], false); })");
  box.sh(
      "cmake -S p -B b -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CXX_COMPILER=hipcc "
      "-DCMAKE_CXX_COMPILER_FORCED=ON");
  const std::string probe = "probe " + sample_tarball() + " --project b --targets gfx90a,gfx900";
  CHECK(failed_passes(box.report(probe)) == Strings{"p/a.cpp gfx900"});
  CHECK(box.report(probe).json()["projects"][0]["cached"] == 3);
}

}  // namespace rocroot
