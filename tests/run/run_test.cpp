// `rocroot run` and `require.runs`, on the real HIP runtime of the sample.
#include <random>

#include "run/machine.h"
#include "support/fixtures.h"

namespace rocroot {
namespace {

std::string sample_runtime_recipe(const std::string& more) {
  return "targets: [gfx90a, gfx1030]\noutputs: {runtime: {closure: [libhiprand.so], " + more + "}}\n";
}

// "HIP gfx90a passed" for each run.
Strings run_cells(const Run& run) {
  Strings cells;
  const Json report = run.json();
  for (const Json& cell : report.at("runs"))
    cells.push_back(join({cell.at("name"), cell.at("target"), cell.at("status")}, " "));
  return cells;
}

// "KIND: message" of the one finding of a run that must fail.
std::string only_fault(const Run& run) {
  REQUIRE_EXIT(run, 1);
  const Json findings = run.json().at("findings");
  INFO(findings.dump(1));
  REQUIRE(findings.size() == 1);
  return join({findings[0].at("kind"), findings[0].at("message"), findings[0].at("hint")}, ": ");
}

// Launches as many kernels as its first argument says, of as many threads as its second, and ignores errors.
// It has code only for gfx1030 and for gfx90a in xnack- mode.
void compile_launcher(const Sandbox& box) {
  box.write("launch.hip", R"(
      #include <stdio.h>
      #include <stdlib.h>
      #include <hip/hip_runtime.h>
      __global__ void mark(int* place) { *place = 1; }
      int main(int, char** words) {
        hipDeviceProp_t gpu;
        int* place;
        if (hipGetDeviceProperties(&gpu, 0) || hipMalloc(&place, 1 << 20) || hipMemset(place, 0, 1 << 20)) return 0;
        fprintf(fopen("gpu.txt", "w"), "%s %d", gpu.gcnArchName, gpu.multiProcessorCount);
        for (int i = 0; i < atoi(words[1]); ++i) mark<<<1, i == 0 ? 1 : atoi(words[2])>>>(place);
      })");
  box.sh("hipcc -w -O0 --offload-arch=gfx1030 --offload-arch=gfx90a:xnack- launch.hip -o launch");
}

}  // namespace

TEST_CASE("the sample's runtime starts on phantom GPUs, and each way to break it is told apart") {
  const Sandbox box;
  box.recipe_for(sample_tarball(), sample_runtime_recipe("require: {runs: [libraries]}"));
  const Run built = box.report("build recipe.yaml");
  REQUIRE_EXIT(built, 0);
  CHECK(run_cells(built) == Strings{"HIP gfx90a passed", "HIP gfx1030 passed", "rocRAND gfx90a passed",
                                    "rocRAND gfx1030 passed", "hipRAND gfx90a passed",
                                    "hipRAND gfx1030 passed"});

  INFO("another recipe with the same output does not repeat the runs");
  box.sh("echo '# changed' >>recipe.yaml");
  // LeakSanitizer cannot work under strace.
  box.sh("ASAN_OPTIONS=detect_leaks=0 strace -f -o started -e trace=execve rocroot build recipe.yaml");
  CHECK_LACKS(box.read("started"), "first-calls");

  INFO("launches are counted exactly, without the runtime's own");
  compile_launcher(box);
  const Run launched = box.run("rocroot run out/runtime --targets gfx90a --format json -- ./launch 7 64");
  REQUIRE_EXIT(launched, 0);
  CHECK(launched.json().at("runs").at(0).at("kernels") == 7);
  CHECK(box.read("gpu.txt") == "gfx90a:sramecc+:xnack- 104");

  INFO("the gemm line covers the data that was opened");
  const std::string data = "out/runtime/lib/rocblas/library/TensileLibrary_Type_";
  box.write(data + "HH_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx1030.co", "opened");
  box.write(data + "DD_Contraction_l_Ailk_Bljk_Cijk_Dijk_gfx1030.co", "not");
  const std::string told =
      box.sh("rocroot run out/runtime --targets gfx1030 -- sh -c 'cat " + data + "HH*; ./launch 1 1'");
  CHECK_HAS(told,
            fmt::format("{} of the {} of Tensile data was never opened", format_size(3), format_size(9)));
  CHECK_HAS(told, "`gemm: {types: [f16], layouts: [TN]}`");

  const auto fault = [&](const std::string& arguments) {
    return only_fault(box.run("rocroot run out/runtime --format json --targets " + arguments));
  };
  CHECK_HAS(fault("gfx1030 -- ./launch 0 1"), "no-kernel: launch 0 1 launches no kernel on gfx1030");
  CHECK_HAS(fault("gfx1030 -- ./launch 2 0"), "carries on after an error on gfx1030: HIP refuses a launch");
  CHECK_HAS(fault("gfx90a:xnack+ -- ./launch 1 1"), "on gfx90a:xnack+");
  CHECK_HAS(fault("gfx1201"), "does not know this GPU");

  INFO("the machine has the sample's ROCm too, so a run succeeds without this library");
  box.sh("mv out/runtime/lib/libamd_comgr* .");
  const std::string outside = fault("gfx1030");
  CHECK_HAS(outside, "outside: /usr/lib/x86_64-linux-gnu/libamd_comgr");

  INFO("a product with no ROCm takes it from --with");
  box.sh("mv libamd_comgr* out/runtime/lib; mkdir app; mv launch app");
  REQUIRE_EXIT(box.run("rocroot run app --with out/runtime --targets gfx1030 -- launch 1 1"), 0);
  CHECK_HAS(
      only_fault(box.run("rocroot run app --with out/runtime --targets gfx906 --format json -- launch 1 1")),
      "launch has code only for");
}

TEST_CASE("a build is not published if a run misses a file, and the line that ships it is named") {
  const Sandbox box;
  box.write("release/lib/rocblas/tuning.dat", "data");
  box.program("release/bin/tool", {.source = R"(
      #include <stdio.h>
      #include <string.h>
      int main(int count, char** words) {
        strcpy(strrchr(words[0] = strcpy((char[999]){}, words[0]), '/'), "/../lib/rocblas/tuning.dat");
        return !fopen(words[0], "r");
      })"});
  const Run run = box.build(
      "targets: gfx90a\nrequire: {runs: [{command: [tool]}]}\noutputs: {app: {closure: [bin/tool]}}");
  const std::string fault = only_fault(run);
  CHECK_HAS(fault, "tool exited with status 1 on gfx90a: it finds no lib/rocblas/tuning.dat");
  CHECK_HAS(fault, "`include: [\"lib/rocblas/tuning.dat\"]`");
  CHECK_FALSE(box.exists("out/app"));
  box.sh("tar -C release -cf next.tar .");
  CHECK(box.report("bump recipe.yaml --url next.tar").found("run") == Strings{"error tool"});
}

TEST_CASE("a runtime that the phantom cannot start is not blamed") {
  const Sandbox box;
  box.library("release/lib/libamdhip64.so.9",
              {.source = "const char* known = \"gfx90a\"; int hipMalloc(void) { return 100; }"});
  const Run run = box.report("run release --targets gfx90a");
  REQUIRE_EXIT(run, 2);
  CHECK(run.found("run").empty());
  CHECK_HAS(run.err, "the phantom cannot start this runtime");

  REQUIRE_EXIT(box.build("targets: gfx90a\nrequire: {runs: [libraries]}"), 2);
  CHECK_FALSE(box.exists("out/sysroot"));
  const Run optional = box.build("targets: gfx90a\nrequire: {runs: [{libraries: '*', if-possible: true}]}");
  REQUIRE_EXIT(optional, 0);
  CHECK(run_cells(optional) == Strings{"HIP gfx90a skipped"});
  CHECK_HAS(box.sh("rocroot build recipe.yaml"), "Not checked");
  CHECK_HAS(box.build("targets: gfx90a\nrequire: {runs: [{libraries: libhip.so}]}").err,
            "matches no library");
}

TEST_CASE("a first call that gives 0 and launches no kernel is a fault") {
  const Sandbox box;
  box.library("release/lib/librocrand.so.1", {.source = R"(
      int hipMalloc(void) { return 0; }
      int hipDeviceSynchronize(void) { return 0; }
      int rocrand_create_generator(void) { return 0; }
      int rocrand_generate_uniform(void) { return 0; })"});
  CHECK_HAS(only_fault(box.report("run release --targets gfx90a")),
            "rocRAND launches no kernel in rocrand_generate_uniform");
}

TEST_CASE("the option --host gives a run and its children the libraries of another system") {
  const Sandbox box;
  box.write("newer.map", "GCC_99.0 { global: newer; };");
  box.library("root/usr/lib64/libgcc_s.so.1",
              {.source = "int newer(void) { return 0; }", .flags = "-Wl,--version-script=newer.map"});
  box.sh("cp /lib/x86_64-linux-gnu/{ld-linux-x86-64.so.2,libc.so.6} root/usr/lib64");
  box.program("app/tool", {.source = R"(
      #include <stdio.h>
      #include <unistd.h>
      int main(int count, char** words) {
        char path[999] = "";
        readlink("/proc/self/exe", path, sizeof path);
        return fprintf(fopen("said", "w"), "%s %s %d", path, words[1], newer()) < 0;
      })",
                           .needs = {"root/usr/lib64/libgcc_s.so.1"}});
  const Run here = box.run("rocroot run app --targets gfx90a --format json -- tool x");
  REQUIRE_EXIT(here, 2);
  CHECK_HAS(here.err, "tool needs GCC_99.0, and the libgcc_s.so.1 of this machine is too old");

  box.write("start", "#!/bin/sh\nenv -i app/tool 'two words'\n");
  CHECK_HAS(only_fault(box.run("rocroot run app --targets gfx90a --host root --format json -- ./start")),
            "no-kernel");
  CHECK(box.read("said") == (box / "app/tool").native() + " two words 0");
  CHECK_HAS(box.run("rocroot run app --targets gfx90a --host app -- tool").err, "has no ld.so");
}

TEST_CASE("a run has an empty home, sees only the phantom, and leaves no process behind") {
  const Sandbox box;
  box.write("app/start",
            "#!/bin/sh\nls -A \"$HOME\" \"$TMPDIR\" /dev/dri | grep -v : >seen; echo "
            "\"$HIP_VISIBLE_DEVICES\" >>seen\n"
            "setsid sleep 100 & echo $! >daemon\necho waiting; exec sleep 100\n");
  const Run run =
      box.run("HIP_VISIBLE_DEVICES=3 rocroot run app --targets gfx90a --timeout 1 --format json -- start");
  CHECK_HAS(only_fault(run), "timeout: start did not finish in time");
  const std::string detail = run.json().at("findings").at(0).at("detail");
  CHECK_HAS(detail, "waiting");
  CHECK_HAS(detail, "nanosleep in libc.so.6");
  CHECK(trim(box.read("seen")) == "renderD128");
  CHECK(box.sh("cat /proc/$(cat daemon)/cmdline 2>/dev/null || true").empty());
}

// The request goes to a plain file, for which the kernel's usual answer is ENOTTY.
TEST_CASE("a program that goes around the phantom cannot make requests of a GPU driver") {
  const Sandbox box;
  box.program("app/direct", {.source = R"(
      #include <errno.h>
      #include <stdio.h>
      #include <sys/syscall.h>
      int main(void) {
        FILE* said = fopen("said", "w");
        long version;
        syscall(SYS_ioctl, fileno(said), 0x80084b01, &version);
        return fputs(errno == EPERM ? "refused" : "passed on", said) < 0;
      })"});
  CHECK(box.sh("app/direct; cat said") == "passed on");
  box.run("rocroot run app --targets gfx90a -- direct");
  CHECK(box.read("said") == "refused");
}

TEST_CASE("a trace holds just what the run and its children found and missed") {
  const Sandbox box;
  std::mt19937 random(GENERATE(1, 2, 3));
  std::set<std::string> present;
  std::set<std::string> absent;
  std::string script;
  for (int i = 0; i < 24; ++i) {
    const std::string name = fmt::format("data/{}{}file", i, " \n[$"[random() % 4]);
    const bool is_there = random() % 2 == 0;
    if (is_there) box.write(name, "text");
    (is_there ? present : absent).insert(box / name);
    const Strings ways{"cat {}", "env -i cat ./{}", "(cd /usr; sort \"$OLDPWD\"/{})", "(read line <{})"};
    script += replace_all(ways[random() % ways.size()], "{}", shell_quote(name)) + "\n";
  }
  Trace trace =
      run_on_phantom({{"/bin/sh", "-c", script}, {}, box / "", Target("gfx90a"), std::chrono::seconds(60)},
                     {}, box / "runs");
  const auto is_other = [&](const std::string& path) { return !path.starts_with((box / "data").native()); };
  std::erase_if(trace.opened, is_other);
  std::erase_if(trace.absent, is_other);
  CHECK(trace.opened == present);
  CHECK(trace.absent == absent);
}

TEST_CASE("a wheel is installed for the run") {
  const Sandbox box;
  box.write("tree/a-1.dist-info/WHEEL", "Wheel-Version: 1.0\n");
  box.write("tree/a-1.data/purelib/a.py", "open('imported', 'w')\n");
  box.sh("cd tree; python3 -m zipfile -c ../a-1-py3-none-any.whl *");
  CHECK_HAS(
      only_fault(box.run(
          "rocroot run a-1-py3-none-any.whl --targets gfx90a --format json -- python3 -S -c 'import a'")),
      "no-kernel");
  CHECK(box.exists("imported"));
}

// rocroot itself is the command here, since only the phantom can give this machine a GPU.
TEST_CASE("the target native names the GPU that the driver shows") {
  const Sandbox box;
  fat_library(box, "release/lib/liba.so", {"gfx906"});
  const std::string target = GENERATE(as<std::string>(), "gfx90a", "gfx1151");
  box.run("rocroot run release --targets " + target +
          " -- sh -c 'ASAN_OPTIONS=verify_asan_link_order=0 rocroot audit release --targets native >said'");
  CHECK_HAS(box.read("said"), "has no code for " + target);
}

TEST_CASE("the phantom needs only glibc 2.28") {
  const Sandbox box;
  box.sh("mkdir tree; cp " ROCROOT_BUILD "/libexec/rocroot/* tree");
  const Json report = box.report("audit tree").json();
  CHECK(report.at("floors").size() == 1);
  CHECK_FALSE(version_less("2.28", report.at("floors").at("GLIBC")));
  CHECK(report.at("host_libraries") == Json{"libc.so.6", "libdl.so.2", "libpthread.so.0"});
}

}  // namespace rocroot
