// Outputs: closures, flat layouts and archives.
#include <random>

#include "support/fixtures.h"

namespace rocroot {
namespace {

// rocBLAS needs HIP, which opens comgr, which needs a bundled library.
void small_release(const Sandbox& box) {
  const std::string runpath = "$ORIGIN:$ORIGIN/deps";
  box.library("release/lib/deps/libdep.so.1.5", {.soname = "libdep.so.1"});
  box.library("release/lib/libamd_comgr.so.3",
              {.needs = {"release/lib/deps/libdep.so.1.5"}, .runpath = "$ORIGIN/deps"});
  box.library("release/lib/libamdhip64.so.7", {.runpath = runpath});
  split_library(box, "librocblas.so.5", {"gfx90a", "gfx942"},
                {.needs = {"release/lib/libamdhip64.so.7"}, .runpath = runpath});
  box.library("release/lib/libunrelated.so.1");
  for (const char* path :
       {"lib/rocblas/library/fallback.dat", "lib/rocblas/library/TensileLibrary_lazy_gfx90a.dat",
        "lib/rocblas/library/TensileLibrary_lazy_gfx942.dat", "share/doc/hip/LICENSE.md",
        "share/doc/hip/README.md", "share/doc/unrelated/LICENSE", "include/a.h"}) {
    box.write(std::string("release/") + path, path);
  }
}

const char* const runtime_recipe =
    "targets: gfx90a\noutputs:\n  sdk: {}\n  runtime: {closure: [librocblas.so]}\n  flat: {closure: "
    "[librocblas.so], layout: flat}\n";

}  // namespace

TEST_CASE("a closure holds what is needed and opened and read") {
  const Sandbox box;
  small_release(box);
  REQUIRE_EXIT(box.build(runtime_recipe), 0);
  CHECK(words(box.sh("cd out/runtime; find . -type f -printf '%P\\n' | sort")) ==
        Strings{".kpack/librocblas_gfx90a.kpack", ".rocroot/manifest.json", "lib/deps/libdep.so.1.5",
                "lib/libamd_comgr.so.3", "lib/libamdhip64.so.7", "lib/librocblas.so.5",
                "lib/rocblas/library/TensileLibrary_lazy_gfx90a.dat", "lib/rocblas/library/fallback.dat",
                "share/doc/hip/LICENSE.md"});
  for (const char* library : {"librocblas.so", "libamd_comgr.so.3"})
    CHECK(box.loads(std::string("out/runtime/lib/") + library));
  CHECK(box.sh("find out -type f -links +1").empty());

  for (const std::string& file :
       words(box.sh("cd out/runtime; find . -type f -name '*.so*' -o -name '*gfx90a*'"))) {
    INFO(file);
    CHECK(box.run("rm -rf copy; cp -a out/runtime copy; rm copy/" + file + "; rocroot audit copy").status ==
          1);
  }
  REQUIRE_EXIT(box.run("rocroot audit out/runtime --strict && rocroot verify out/runtime"), 0);
}

TEST_CASE("a runtime's build unpacks headers only if it proves to hold them") {
  const Sandbox box;
  small_release(box);
  box.write("release/include/big.h", std::string(2'000'000, 'h'));
  box.link("release/share/via-link", "../include/big.h");
  box.recipe("outputs: {runtime: {closure: [librocblas.so]}}");
  REQUIRE_EXIT(box.run("ulimit -f 1000; rocroot build recipe.yaml"), 0);
  REQUIRE_EXIT(box.build("outputs: {runtime: {closure: [librocblas.so], include: [share/via-link]}}"), 0);
  CHECK(
      box.sh("rocroot verify out/runtime >&2; cmp release/include/big.h out/runtime/share/via-link").empty());
}

TEST_CASE("why prints the chain from a root") {
  const Sandbox box;
  small_release(box);
  REQUIRE_EXIT(box.build(runtime_recipe), 0);
  for (const char* input : {"recipe.yaml", "out/runtime", "out/sdk --from librocblas.so"}) {
    const Json links =
        box.report(fmt::format("why {} lib/deps/libdep.so.1.5", input)).json()["chains"][0]["links"];
    Strings paths;
    for (const Json& link : links) paths.push_back(link["path"]);
    CHECK(paths == Strings{"lib/librocblas.so", "lib/librocblas.so.5", "lib/libamdhip64.so.7",
                           "lib/libamd_comgr.so.3", "lib/deps/libdep.so.1", "lib/deps/libdep.so.1.5"});
  }
  CHECK(box.run("rocroot why recipe.yaml libunrelated.so").status == 1);
  CHECK(box.run("rocroot why recipe.yaml absent").status == 2);
}

TEST_CASE("a flat output has one file for each SONAME and still finds its data") {
  const Sandbox box;
  small_release(box);
  box.recipe(runtime_recipe);
  box.sh("rocroot build recipe.yaml --output flat");
  CHECK(box.sh("ls out; cd out/flat; find . -type l; ls -A") ==
        "flat\n.rocroot\nkpack\nlibamd_comgr.so.3\nlibamdhip64.so.7\nlibdep.so.1\nlibrocblas.so."
        "5\nrocblas\nshare");
  for (const char* library : {"librocblas.so.5", "libamd_comgr.so.3"})
    CHECK(box.loads(std::string("out/flat/") + library));
  CHECK_HAS(box.read("out/flat/librocblas.so.5"), "././kpack/librocblas_@GFXARCH@.kpack");
  REQUIRE_EXIT(box.run("rocroot audit out/flat --targets gfx90a --strict"), 0);
}

TEST_CASE("a runtime can be cut from a sysroot for the user's own binary") {
  const Sandbox box;
  small_release(box);
  REQUIRE_EXIT(box.build(), 0);
  box.program("app", {.source = "int main(void) { return anchor(); }",
                      .needs = {"out/sysroot/lib/libamdhip64.so"},
                      .runpath = "$ORIGIN/cut/runtime/lib"});
  box.write("cut.yaml",
            "rocroot: 1\nsource: {sysroot: out/sysroot}\noutputs:\n  runtime: {used-by: [app], include: "
            "[include], exclude: [share]}");
  CHECK(box.sh("rocroot build cut.yaml -o cut >/dev/null; ./app; rocroot verify out/sysroot >/dev/null; cd "
               "cut/runtime; find * -type f | sort") ==
        "include/a.h\nlib/deps/libdep.so.1.5\nlib/libamd_comgr.so.3\nlib/libamdhip64.so.7");
  box.program("app", {.source = "int main(void) { return 0; }", .needs = {"-lz"}});
  CHECK(box.report("build cut.yaml -o cut").found("needed-missing") == Strings{"error app"});
  CHECK_HAS(box.run("echo >>out/sysroot/include/a.h; rocroot build cut.yaml -o cut").err,
            "include/a.h has other contents");
}

TEST_CASE("an output has its own targets and steps and requirements") {
  const Sandbox box;
  small_release(box);
  const std::string outputs =
      "targets: [gfx90a, gfx942]\noutputs:\n  all: {}\n  mi300:\n    targets: gfx942\n    steps: [{write: "
      "{path: mark, text: x}}]\n    require: {files: [mark";
  REQUIRE_EXIT(box.build(outputs + "]}"), 0);
  CHECK(box.sh("cd out; ls -d */mark */.kpack/*") ==
        "all/.kpack/librocblas_gfx90a.kpack\nall/.kpack/librocblas_gfx942.kpack\nmi300/.kpack/"
        "librocblas_gfx942.kpack\nmi300/mark");
  CHECK(box.build(outputs + ", absent]}").json()["findings"][0]["output"] == "mi300");
  CHECK(box.build("outputs: {a: {closure: [libgone.so], include: [absent]}}").json()["findings"].size() == 2);
}

TEST_CASE("archives are reproducible and their tree hash is git's") {
  const Sandbox box;
  small_release(box);
  const std::string format = GENERATE(as<std::string>(), "tar.zst", "tar.gz", "tar.xz");
  box.write("release/share/doc.txt/" + std::string(120, 'n') + "é", "sorts differently in git");
  // It is large enough to fill several blocks of gzip and zstd. For xz that would take too long.
  const int lines = format == "tar.xz" ? 100'000 : 1'500'000;
  box.sh(fmt::format(
      "mkdir release/empty; seq {} >release/share/big; ln release/share/big release/share/same", lines));
  box.recipe("outputs: {sdk: {archive: " + format + ", archive-url: 'https://host.invalid/a b'}}");
  const Json archive = box.report("build recipe.yaml -j 1").json()["outputs"][0]["archive"];
  box.sh("umask 077; rocroot build recipe.yaml -o again -j 5; cmp {out,again}/sdk." + format);
  CHECK(archive["sha256"] == box.sha256("out/sdk." + format));
  CHECK(archive["git_tree_sha1"] ==
        box.sh("mkdir x; tar -C x -xf out/sdk." + format +
               "; diff -r x out/sdk; rocroot verify x >&2; cd x; git init -q; git add -Af; git write-tree"));
  CHECK(box.sh("sed -n '/^# Julia/,$p' out/sdk.pins | python3 -c 'import sys, tomllib; "
               "print(tomllib.load(sys.stdin.buffer)[\"rocm_sdk\"][\"download\"][0][\"url\"])'") ==
        "https://host.invalid/a%20b/sdk." + format);
  CHECK(has(box.sh("cat out/sdk.pins"), "Julia 1.12 cannot unpack") == (format == "tar.zst"));
  CHECK(box.sh("SOURCE_DATE_EPOCH=86400 rocroot build recipe.yaml >&2; TZ=UTC tar -tvf out/sdk." + format +
               " | awk '{print $2, $4}' | sort -u") == "0/0 1970-01-02");
}

TEST_CASE("the tree hash is git's for files of any size, edited or not, from a tarball or a sysroot") {
  const Sandbox box;
  small_release(box);
  std::mt19937 random(1);
  for (const size_t size : {0, 1, 55, 56, 64, 119, 120, 127, 128, 129, 512, 32768, 32769, 1 << 20, 3000001}) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    box.write(fmt::format("release/share/{}.bin", size), bytes);
  }
  box.write("release/share/edited.txt", "before");
  const Run first = box.build(
      "steps: [{replace: {path: share/edited.txt, old: before, new: latter}}]\n"
      "outputs: {sdk: {archive: tar.zst}}");
  box.write("cut.yaml",
            "rocroot: 1\nsource: {sysroot: out/sdk}\noutputs: {part: {include: share, archive: tar.zst}}");
  const Run second = box.report("build cut.yaml");
  for (const auto& [run, name] : {std::pair(first, "sdk"), std::pair(second, "part")}) {
    CHECK(run.json()["outputs"][0]["archive"]["git_tree_sha1"] ==
          box.sh(fmt::format("mkdir {0}; tar -C {0} -xf out/{0}.tar.zst; rocroot verify {0} >&2; cd {0}; "
                             "git init -q; git add -Af; git write-tree",
                             name)));
  }
}

TEST_CASE("an archive of many frames is read whole by tar and CMake and rocroot") {
  const Sandbox box;
  small_release(box);
  // On both sides of the sizes at which a file is mapped, split, or fills a block.
  box.sh(
      "cd release/share; for size in 4194303 4194304 4000000 4000001 4000002 16777216 16777217 "
      "20971520; "
      "do seq $size 99999999 | head -c $size >$size || true; done");
  box.recipe("outputs: {sdk: {archive: tar.zst}}");
  box.sh(
      "rocroot build recipe.yaml -j 1; rocroot build recipe.yaml -j 3 -o again; cmp {out,again}/sdk.tar.zst");
  CHECK(std::stoi(box.sh("zstd -l out/sdk.tar.zst | awk 'NR == 2 {print $1}'")) > 8);
  box.sh(
      "mkdir by-tar by-cmake; tar -C by-tar -xf out/sdk.tar.zst; cmake -E chdir by-cmake cmake -E tar x "
      "../out/sdk.tar.zst");
  REQUIRE_EXIT(box.run("rocroot init out/sdk.tar.zst -o back.yaml && rocroot build back.yaml -o back"), 0);
  for (const std::string unpacked : {"by-tar", "by-cmake", "back/sysroot"})
    CHECK(box.sh("diff -r release/share " + unpacked + "/share && echo same") == "same");
}

TEST_CASE("an archive without its manifest keeps its pin when only the checks change") {
  const Sandbox box;
  small_release(box);
  const std::string output = "outputs: {sdk: {archive: tar.zst, archive-manifest: false}}\n";
  const Json before = box.build(output).json()["outputs"][0]["archive"];
  CHECK(box.build(output + "require: {files: [include/a.h]}").json()["outputs"][0]["archive"] == before);
}

TEST_CASE("CMake builds and links a HIP program from the moved sample") {
  const Sandbox box;
  box.write("app/CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(app CXX HIP)\nadd_executable(app main.hip)");
  box.write("app/main.hip",
            "#include <hip/hip_runtime.h>\n__global__ void k(float* p) { *p = sinf(*p); }\nint main(int n, "
            "char**) { if (n > 1) k<<<1, 1>>>(nullptr); }");
  const std::string log = box.sh("rocroot build " ROCROOT_SAMPLE
                                 "/recipe.yaml; mv out/sysroot moved\n"
                                 "cmake -G Ninja -S app -B b --toolchain $HOME/moved/toolchain.cmake; ninja "
                                 "-C b; ninja -C b -t deps; ldd b/app; find -L moved -type l >dangling");
  CHECK_HAS(log, (box / "moved/lib/libamdhip64.so.5").native());
  CHECK_HAS(log, (box / "moved/include/hip/hip_runtime.h").native());
  CHECK(box.read("dangling").empty());
  CHECK(box.report("audit b --targets gfx90a,gfx1030").json()["device_code"][0]["targets"] ==
        Json{"gfx1030", "gfx90a"});
  CHECK(box.loads("out/runtime/lib/libhiprand.so"));
}

}  // namespace rocroot
