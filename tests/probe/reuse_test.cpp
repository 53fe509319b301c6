// A compile's result is reused only while all that it rested on is unchanged.
#include "probe/hip_project.h"

namespace rocroot {
namespace {

// a.hip finds config.h in the second of two include folders.
void write_configured_project(const Sandbox& box) {
  box.write("src/a.hip", "#include \"config.h\"\n#if __has_include(<extra/new.h>)\n#error extra\n#endif\n");
  box.write("src/b.hip", "");
  box.write("second/config.h", "#include <hip/hip_runtime.h>");
  write_database(box, {hip_command("src/a.hip", "-Ifirst -Isecond"), hip_command("src/b.hip")});
}

}  // namespace

TEST_CASE("after one file is edited only that file is compiled") {
  const Sandbox box;
  tiny_release(box);
  write_configured_project(box);
  REQUIRE_EXIT(check_project(box), 0);
  box.write("src/b.hip", "int edited;");
  box.sh("touch second/config.h; rm runs");
  CHECK(check_project(box).json()["projects"][0]["cached"] == 3);
  CHECK(box.sh("grep -o 'src/.*hip$' runs") == "src/b.hip\nsrc/b.hip\nsrc/b.hip");
}

TEST_CASE("a file that a compile read or would now find makes a build run again") {
  const std::string file = GENERATE("second/config.h", "first/config.h", "src/config.h", "second/extra/new.h",
                                    "second/hip/hip_runtime.h", "compile_commands.json");
  INFO(file);
  const Sandbox box;
  tiny_release(box);
  write_configured_project(box);
  REQUIRE_EXIT(box.build("targets: gfx90a\nrequire: {projects: [.]}"), 0);
  CHECK_HAS(box.sh("rocroot build recipe.yaml 2>&1"), "up to date");
  box.write(file, "#error changed");
  CHECK(box.report("build recipe.yaml").status != 0);
}

TEST_CASE("a cached pass ends with a change that no text of a source shows") {
  struct Trap {
    std::string command;
    std::string source;
    std::string before;
    std::string change;
  };
  const std::string hip = "hipcc --cuda-host-only -Iinc ";
  const Trap trap = GENERATE_COPY(values<Trap>({
      {"g++ -isystem $PWD/current", "#include <h.h>", "mkdir 1 2; ln -s 1 current; : >1/h.h; cp bad 2/h.h",
       "ln -sfn 2 current"},
      {hip, "#include <g.h>\n#include <h.h>", "echo '#pragma once' >inc/g.h; ln -s g.h inc/h.h",
       "mv bad inc/h.h"},
      {hip + "-Isame -Ilast", "#include <h.h>", "mkdir 2 last; ln -s inc same; : >last/h.h; cp bad 2/h.h",
       "ln -sfn 2 same"},
      {hip, "#define HAS(x) __has_include(<x.h>)\n#if HAS(h)\n#error\n#endif", "", ": >inc/h.h"},
      {hip, "#define NAME \"h.h\"\n#include NAME", ": >inc/h.h", "cp bad src/h.h"},
      {hip + "-include h.h", "", ": >inc/h.h", "cp bad h.h"},
      {hip + "-fsanitize=null -fsanitize-ignorelist=list", "", ": >list", "echo nonsense >list"},
      {"./cc", "#ifdef NEWER\n#error\n#endif", R"(echo '#!/bin/sh
exec g++ $(cat $HOME/flags) "$@"' >cc; chmod +x cc; : >flags)",
       "echo -DNEWER >flags"},
  }));
  INFO(trap.command + " " + trap.source);
  const Sandbox box;
  tiny_release(box);
  box.write("src/a.cpp", "#include <hip/hip_version.h>\n" + trap.source + "\n");
  box.write("bad", "#error");
  box.sh("mkdir inc; " + trap.before + "\nsleep 0.02");
  write_database(box, {replace_all(trap.command, "$PWD/", (box / "").native()) + " -c src/a.cpp"});
  REQUIRE_EXIT(check_project(box), 0);
  CHECK(check_project(box).json()["projects"][0]["cached"] == 1);
  box.sh(trap.change);
  CHECK(check_project(box).status == 1);
}

TEST_CASE("results survive when the cache, the checkout and the release are restored elsewhere") {
  const std::string release = GENERATE("release", "release.tar");
  const Sandbox box;
  tiny_release(box);
  box.write("first/inc/config.h", "#include <hip/hip_runtime.h>");
  box.write("first/src/a.hip", "#include <config.h>\n__global__ void k() { __builtin_amdgcn_s_sleep(1); }");
  box.write("first/src/b.cpp", "#include <config.h>\nint broken = ;");
  box.write("first/configure",
            R"(mkdir -p build; entry() { echo "{\"directory\": \"$PWD/build\", \"file\": \"$PWD/src/$2\",
\"command\": \"$1 -w -I$PWD/inc -c $PWD/src/$2\"}"; }
echo "[$(entry hipcc a.hip), $(entry g++ b.cpp)]" >build/compile_commands.json)");
  box.sh("tar -cf first/release.tar -C release .; mv release first; sleep 0.02");
  const auto probe_in = [&](const std::string& folder) {
    return box.run(fmt::format(
        "cd {0}; sh configure; ROCROOT_CACHE=$PWD/cache rocroot probe {1} --targets gfx90a --project build "
        "--kernel src/a.hip --scan src -I inc --format json",
        folder, release));
  };
  REQUIRE_EXIT(probe_in("first"), 1);
  box.sh("cp -r first second; rm -r first; : >runs; sleep 0.02");
  const Run run = probe_in("second");
  CHECK(run.json()["projects"][0]["cached"] == 3);
  CHECK_LACKS(box.read("runs"), "offload-arch");
  CHECK_LACKS(run.out, "/first/");
  CHECK_HAS(run.out, "/second/src/b.cpp:2");
}

TEST_CASE("a packed release that runs the host's clang is probed again when that changes") {
  const Sandbox box;
  tiny_release(box);
  box.write("release/lib/llvm/bin/clang", "#!/bin/sh\nexec $(readlink -f $HOME/chosen) \"$@\"\n");
  box.write("a.cpp", "#if __clang_major__ > 15\n#error\n#endif");
  write_database(box, {"amdclang++ -c a.cpp"});
  box.sh(
      "chmod +x release/lib/llvm/bin/clang; tar -cf release.tar -C release .; cp $(which clang-15) chosen");
  REQUIRE_EXIT(box.report("probe release.tar --project ."), 0);
  box.sh("cp $(which clang-19) chosen");
  CHECK(box.report("probe release.tar --project .").status == 1);
}

TEST_CASE("a cached error goes away when the missing header appears") {
  const Sandbox box;
  tiny_release(box);
  box.write("release/include/rocm_smi/rocm_smi.h", "#include <drm/drm.h>");
  box.write("a.cpp", "#include <rocm_smi/rocm_smi.h>");
  write_database(box, {GENERATE("hipcc -nostdinc -Iinc a.cpp", "g++ -nostdinc -Iinc a.cpp")});
  box.sh("tar -czf release.tar.gz -C release .");
  const std::string probe = "probe release.tar.gz --project . --targets gfx90a";
  CHECK(box.report(probe).status == 1);
  box.write("inc/drm/drm.h", "");
  REQUIRE_EXIT(box.report(probe), 0);
}

TEST_CASE("a file saved during its compile is compiled again") {
  const Sandbox box;
  tiny_release(
      box, "release",
      R"(if [[ "$*" == *offload-arch*a.hip ]]; then clang-15 "$@"; s=$?; echo broken >a.hip; exit $s; fi)");
  box.write("a.hip", "");
  write_database(box, {"hipcc --cuda-device-only a.hip"});
  REQUIRE_EXIT(box.build("targets: gfx90a\nrequire: {projects: [.]}"), 0);
  CHECK(box.report("build recipe.yaml").status == 1);
}

TEST_CASE("a compiler that was killed gives no verdict and leaves none in the cache") {
  const std::string death = GENERATE(
      "kill -KILL $$", "exit 137", "{ echo 'clang: error: unable to execute command: Killed' >&2; exit 1; }");
  const std::string what = GENERATE("--builtin ds_bpermute", "--project .", "--kernel k.hip");
  INFO(death + what);
  const Sandbox box;
  tiny_release(box, "release", R"([[ -e $HOME/dying && "$*" == *offload-arch* ]] && )" + death);
  box.write("k.hip", "__attribute__((global)) void k() {}");
  write_database(box, {"hipcc --cuda-device-only k.hip"});
  box.write("dying", "");
  CHECK(box.report("probe release --targets gfx90a " + what).status == 2);
  box.sh("rm dying");
  REQUIRE_EXIT(box.report("probe release --targets gfx90a " + what), 0);
}

}  // namespace rocroot
