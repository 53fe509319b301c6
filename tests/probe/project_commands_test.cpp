// How the commands of a compilation database are read, and turned into compiles against a release.
#include <random>

#include "probe/hip_project.h"
#include "probe/project/units.h"

namespace rocroot {
namespace {

std::vector<ProjectUnit> units_for(const Sandbox& box, const Strings& commands) {
  write_database(box, commands);
  const std::vector<CommandLine> lines = parse_command_lines(read_compile_database(box / "").commands);
  return plan_units(lines, OldRocm(lines), {.targets = {Target("gfx90a")}}).units;
}

// The program, and the flags up to those that rocroot adds to every compile.
std::string adapted(const Sandbox& box, const std::string& command) {
  const std::vector<ProjectUnit> units = units_for(box, {command});
  if (units.empty()) return "passed over";
  const CompileJob& job = units[0].job;
  const std::string flags = join(job.flags, " ");
  const std::string program = job.is_from_host ? fs::path(job.program).filename().native() : "clang";
  return fmt::format("{} {}: {}", program, job.flags.back(),
                     trim(before(before(before(flags, "--rocm-path"), "-Wno-unused"), "-x ")));
}

}  // namespace

TEST_CASE("the release takes the place of the old ROCm in each command") {
  const auto [command, expected] = GENERATE(table<std::string, std::string>({
      {"/opt/rocm/bin/hipcc -Ia -I/opt/rocm/include -isystem b -c a.cpp",
       "clang hip: -O3 -I a -I <release>/include -isystem b"},
      {"ccache /gone/x/lib/llvm/bin/clang++ -isystem/gone/x/include/hipblas -xhip a.cu",
       "clang hip: -isystem <release>/include/hipblas"},
      {"env A=1 sccache clang++ --rocm-path=/gone/y -idirafter /gone/y/include --offload-arch=gfx906 a.hip",
       "clang hip: -idirafter <release>/include"},
      {"clang++ -I/opt/rocm-examples/include -I/gone/rocm-6.2/include a.hip",
       "clang hip: -I /opt/rocm-examples/include -I <release>/include"},
      {"/usr/bin/hipcc -I/usr/include/eigen3 -I/usr/include/hipblas -isystem /usr/include a.hip",
       "clang hip: -O3 -I /usr/include/eigen3 -I <release>/include/hipblas -isystem <release>/include "
       "-isystem /usr/include"},
      {"wrapper -fno-canonical-system-headers -frandom-seed=a.o -iquote . -x rocm a.cc",
       "clang hip: -iquote ."},
      {"clang++ -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h -D N=1 a.hip",
       "clang hip: -Xclang -include -Xclang p.h -D N=1"},
      {"g++ -I/opt/rocm/include -Wall -MT x -MF y -o a.o -c a.cpp",
       "g++ c++: -include /dev/null -I <release>/include -Wall"},
      {"gcc -include p.h a.c", "gcc c: -include /dev/null -include p.h -isystem <release>/include"},
      {"clang++-15 -isystem /usr/lib/llvm-15/lib/clang/15.0.6/include/.. -O1 a.hip", "clang hip: -O1"},
      {"amdclang++ -I/opt/rocm/include -Wno-shadow a.cpp", "clang c++: -I <release>/include -Wno-shadow"},
      {"g++ -I/nix/store/0c5qg0ahhjzjk8pl7m4xnbx0hvrdmm1w-rocblas-6.0.2/include a.cpp",
       "g++ c++: -include /dev/null -I <release>/include"},
      {"clang++ -I/s/hipblas-5.7.1-k3v5xq2mzt7c4wz6hbn2d5yqfaoe7u4r/include "
       "-I/s/hipace-24.02-k3v5xq2mzt7c4wz6hbn2d5yqfaoe7u4r/include a.hip",
       "clang hip: -I <release>/include -I /s/hipace-24.02-k3v5xq2mzt7c4wz6hbn2d5yqfaoe7u4r/include"},
      {"clang++ -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target -march=gfx906 a.cpp",
       "clang c++: -fopenmp"},
      {"cd . && g++ @unwritten.modmap -O1 -c a.cpp",
       "g++ c++: -include /dev/null -O1 -isystem <release>/include"},
      {"cmake -E copy b.cpp a.cpp", "passed over"},
      {"clang-scan-deps -format=p1689 -- clang++ -c a.cpp", "passed over"},
      {"hipcc -o app @unwritten.rsp a.o", "passed over"},
      {"nvcc -c a.cpp", "passed over"},
      {"clang++ -c a.cu", "passed over"},
      {"clang -cc1 -x hip a.hip", "passed over"},
  }));
  CHECK(adapted(Sandbox(), command) == expected);
}

TEST_CASE("a file listed twice is compiled once unless its flags differ") {
  const Sandbox box;
  CHECK(units_for(box, {"hipcc -o static.o -c a.hip", "hipcc -o shared.o -c ./a.hip"}).size() == 1);
  CHECK(units_for(box, {"hipcc -DA -c a.hip", "hipcc -DB -c a.hip"}).size() == 2);
}

TEST_CASE("arguments and response files and relative paths are read") {
  const Sandbox box;
  box.write("b/compile_commands.json",
            "\xef\xbb\xbf"
            R"([{"directory": "sub", "file": "../a.hip", "arguments": ["cc", "@one", "-DC=a b"]}])");
  box.write("b/sub/one", "-I\"my inc\"\r\n@two\r\n");
  box.write("b/sub/two", "-DB");
  const CompileDatabase database = read_compile_database(box / "b");
  CHECK(database.commands[0].arguments == Strings{"cc", "-Imy inc", "-DB", "-DC=a b"});
  CHECK(database.commands[0].file.lexically_normal() == box / "b/a.hip");
  CHECK(database.inputs.size() == 3);
}

TEST_CASE("an entry with a null file is about the source in its command") {
  const Sandbox box;
  box.write("compile_commands.json",
            R"([{"directory": ".", "file": null, "command": "cc -MF a.d -c a.cpp -o a.o"}])");
  CHECK(read_compile_database(box / "").commands.at(0).file.filename() == "a.cpp");
}

TEST_CASE("a command that a shell is to run is read too") {
  const auto lines =
      parse_command_lines({{"/b", "/src/a.c", {"/bin/sh", "-c", "cd /src && cc -DA -c a.c && true"}}});
  REQUIRE(lines.size() == 1);
  CHECK(lines[0].directory == "/src");
  CHECK(lines[0].flags.at(0).name == "-DA");
}

TEST_CASE("a command is split as the shell splits it") {
  const Sandbox box;
  const Strings pieces{" ",  "a",      "-D",      "\\\"",         "\\ ", "\\\\",
                       "''", "'b \\'", "\"c d\"", "\"\\\"\\n'\"", "\\\n"};
  std::mt19937 random(14);
  std::string script;
  std::string expected;
  for (int round = 0; round < 200; ++round) {
    std::string text = "cc ";
    for (int i = 0; i < 8; ++i) text += pieces[random() % pieces.size()];
    script += "printf '[%s]' " + text + " ; echo\n";
    expected += "[" + join(split_command(text), "][") + "]\n";
  }
  CHECK(box.sh(script) == trim(expected));
}

TEST_CASE("a database that cannot be used says why and is never a pass") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.c", "");
  const auto [text, reason] = GENERATE(table<std::string, std::string>({
      {"", "does not exist"},
      {"[{", "cannot read the compilation database"},
      {"[]", "lists no file"},
      {R"([{"directory": ".", "file": "a.c"}])", "entry 1: it has neither a 'command' nor 'arguments'"},
      {R"([{"directory": ".", "file": "a.c", "command": "cc 'a.c"}])", "a quote is not closed"},
      {R"([{"directory": ".", "file": "a.c", "command": "cc @gone a.c"}])", "gone does not exist"},
      {R"([{"directory": "/gone", "file": "a.c", "command": "cc a.c"}])",
       "its directory /gone does not exist"},
      {R"([{"directory": ".", "file": "a.c", "command": "/gone/cc a.c"}])",
       "/gone/cc is not on this machine"},
      {R"([{"directory": ".", "file": "a.c", "command": "cc a.c"}])",
       "uses ROCm (1 passed over, 0 excluded)"},
  }));
  if (!text.empty()) box.write("compile_commands.json", text);
  const Run run = check_project(box);
  CHECK(run.status == 2);
  CHECK(state_of_check(run, "project").starts_with("skipped"));
  CHECK_HAS(state_of_check(run, "project"), reason);
}

}  // namespace rocroot
