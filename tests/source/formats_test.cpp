// Wheels, packages, artifacts and folders as a source, and where ROCm's root is in each.
#include <random>

#include "support/fixtures.h"
#include "support/packages.h"

namespace rocroot {
namespace {

void write_small_rocm(const Sandbox& box, const std::string& root) {
  box.library(root + "/lib/liba.so.1");
  box.link(root + "/lib/liba.so", "liba.so.1");
  box.write(root + "/bin/tool", "#!/bin/sh\n");
  box.write(root + "/share/café", std::string(3 << 20, 'c'));
  box.write(root + "/share/empty", "");
}

// Builds twice: on the first read, and then through the index.
void require_built_as(const Sandbox& box, const std::string& source, const std::string& expected) {
  box.sh("rm -rf rocroot.yaml cache out again; ROCROOT_CACHE=other rocroot init " + source);
  for (const char* folder : {"out", "again"}) {
    REQUIRE_EXIT(box.run(fmt::format("rocroot build rocroot.yaml -o {}", folder)), 0);
    CHECK(
        box.sh(fmt::format("diff -r --no-dereference -x .rocroot {} {}/sysroot", expected, folder)).empty());
    CHECK(box.sh(fmt::format("stat -c %a {0}/sysroot/bin/tool {0}/sysroot/share/empty", folder)) ==
          "755\n644");
  }
}

}  // namespace

TEST_CASE("a zip file is read with its modes, links and accented names") {
  const Sandbox box;
  write_small_rocm(box, "z/rocm");
  pack_zip(box, "z", "rocm.zip");
  require_built_as(box, "rocm.zip", "z/rocm");
}

TEST_CASE("a deb gives the ROCm that it would install") {
  const Sandbox box;
  const auto [root, compression] =
      GENERATE(std::pair("opt/rocm/core-10.0", "xz"), std::pair("opt/rocm-6.4.1", "zstd"),
               std::pair("opt/rocm", "gzip"), std::pair("usr", "none"));
  INFO(root);
  write_small_rocm(box, std::string("p/") + root);
  box.write("p/etc/ld.so.conf.d/rocm.conf", "left out");
  pack_deb(box, "p", "rocm.deb", compression);
  require_built_as(box, "rocm.deb", std::string("p/") + root);
}

TEST_CASE("an rpm with a member's name of gigabytes is refused before that is read") {
  const Sandbox box;
  box.write("p/usr/share/a", "a");
  pack_rpm(box, "p", "plain.rpm", "w.ufdio");
  const std::string plain = box.read("plain.rpm");
  const size_t payload = plain.find("070701");
  constexpr size_t place_of_name_size = 94;
  box.write("headers", plain.substr(0, payload));
  box.write("member", plain.substr(payload, place_of_name_size) + "f000000000000000");
  box.sh("(cat headers; (cat member; head -c 64M /dev/zero) | zstd) >long.rpm");
  CHECK_HAS(box.run("rocroot audit long.rpm").err, "a member's header is longer than");
}

TEST_CASE("an rpm gives the ROCm that it would install, with the bytes of its hard links") {
  const Sandbox box;
  write_small_rocm(box, "p/opt/rocm-7.0.0");
  box.sh("cd p/opt/rocm-7.0.0/bin; ln tool a-tool; ln tool z-tool");
  pack_rpm(box, "p", "rocm.rpm", GENERATE(as<std::string>(), "w1.gzdio", "w1.xzdio", "w1.zstdio"));
  require_built_as(box, "rocm.rpm", "p/opt/rocm-7.0.0");
}

TEST_CASE("a distribution's libraries move to lib, and its CMake package still finds them") {
  const Sandbox box;
  const std::string lib = "p/usr/lib/x86_64-linux-gnu";
  box.library(lib + "/liba.so.1");
  box.link(lib + "/liba.so", "liba.so.1");
  box.write("p/usr/share/a/kernel", "kernel");
  box.link(lib + "/a/kernel", "../../../share/a/kernel");
  box.write(lib + "/cmake/a/a-config.cmake",
            R"(get_filename_component(P "${CMAKE_CURRENT_LIST_DIR}/../../../.." ABSOLUTE)
file(SIZE "${P}/lib/x86_64-linux-gnu/liba.so.1" size))");
  pack_deb(box, "p", "a.deb");
  box.recipe_for("a.deb");
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml --strict"), 0);
  CHECK(box.sh("stat -c %F out/sysroot/lib/liba.so.1") == "regular file");
  CHECK(box.read("out/sysroot/lib/a/kernel") == "kernel");
  REQUIRE_EXIT(box.run("cmake -P out/sysroot/lib/x86_64-linux-gnu/cmake/a/a-config.cmake"), 0);
}

TEST_CASE("a package's absolute link into its own root becomes relative") {
  const Sandbox box;
  box.write("p/opt/rocm/lib/llvm/bin/clang-22", "clang");
  box.link("p/opt/rocm/bin/clang", "/opt/rocm/lib/llvm/bin/clang-22");
  pack_deb(box, "p", "rocm.deb");
  REQUIRE_EXIT(box.run("rocroot audit rocm.deb --strict"), 0);
  box.recipe_for("rocm.deb");
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml"), 0);
  CHECK(box.link_target("out/sysroot/bin/clang") == "../lib/llvm/bin/clang-22");
}

TEST_CASE("a package or zip that is cut short or damaged is refused") {
  const Sandbox box;
  box.sh("mkdir -p p/usr/lib; seq 100000 >p/usr/lib/numbers");
  pack_deb(box, "p", "whole.deb", "gzip");
  pack_rpm(box, "p", "whole.rpm");
  pack_zip(box, "p", "whole.zip");
  for (const char* name : {"whole.deb", "whole.rpm", "whole.zip"}) {
    const std::string whole = box.read(name);
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 0x10;
    for (const std::string& bytes : {whole.substr(0, 100), whole.substr(0, whole.size() - 6), flipped}) {
      INFO(name << " with " << bytes.size() << " of " << whole.size() << " bytes");
      box.write("given", bytes);
      const Run run = box.run("rocroot audit given");
      CHECK(run.status == 2);
      CHECK((has(run.err, "damaged") || has(run.err, "truncated") || has(run.err, "empty")));
    }
  }
}

TEST_CASE("a zip that could write outside the tree is refused as a tarball is") {
  const Sandbox box;
  const auto [members, cause] =
      GENERATE(std::pair("z.writestr('lib/../../escaped', 'x')", "holds '..'"),
               std::pair("z.writestr('/escaped', 'x')", "is absolute"),
               std::pair("i = zipfile.ZipInfo('lib'); i.external_attr = 0o120777 << 16; z.writestr(i, '..'); "
                         "z.writestr('lib/escaped', 'x')",
                         "written through the link lib"));
  box.sh(fmt::format("python3 -c \"import zipfile; z = zipfile.ZipFile('bad.zip', 'w'); {}; z.close()\"",
                     members));
  const Run run = box.run("rocroot audit bad.zip");
  CHECK(run.status == 2);
  CHECK_HAS(run.err, cause);
}

TEST_CASE("TheRock's wheels make one tree whose libraries find each other") {
  const Sandbox box;
  box.library("core/_rocm_sdk_core/lib/libcore.so.1", {.source = "int core(void) { return 1; }"});
  box.library("libs/_rocm_sdk_libraries_gfx1151/lib/libmath.so.1",
              {.source = "int core(void); int math(void) { return core(); }",
               .needs = {"core/_rocm_sdk_core/lib/libcore.so.1"},
               .runpath = "$ORIGIN/../../_rocm_sdk_core/lib",
               .flags = "-Wl,--disable-new-dtags"});
  box.write("core/_rocm_sdk_core/__init__.py", "");
  box.write("core/rocm_sdk_core/_cli.py", "python");
  box.write("core/rocm_sdk_core-10.0.0.dist-info/RECORD", "");
  box.write("inner/_rocm_sdk_devel/include/core.h", "int core(void);");
  box.link("inner/_rocm_sdk_devel/lib/libcore.so.1", "../../_rocm_sdk_core/lib/libcore.so.1");
  box.link("inner/_rocm_sdk_devel/lib/libcore.so", "libcore.so.1");
  box.sh(
      "mkdir -p devel/rocm_sdk_devel; tar -C inner -cJf devel/rocm_sdk_devel/_devel.tar.xz _rocm_sdk_devel");
  for (const char* name : {"devel", "core", "libs"})
    pack_zip(box, name, fmt::format("{}-10.0.0-py3-none-any.whl", name));

  REQUIRE_EXIT(
      box.run("rocroot init devel-*.whl core-*.whl libs-*.whl && rocroot build rocroot.yaml --strict"), 0);
  CHECK(box.sh("cd out/sysroot; find * ! -type d -printf '%p %y\\n' | sort") ==
        "include/core.h f\nlib/libcore.so l\nlib/libcore.so.1 f\nlib/libmath.so l\nlib/libmath.so.1 f");
  CHECK(box.loads("out/sysroot/lib/libmath.so.1"));

  // Without the wheel that it leads into, the devel wheel's link is reported.
  CHECK(box.report("audit devel-*.whl").status == 1);
}

TEST_CASE("a TheRock artifact is flattened by its manifest, as an archive or a folder") {
  const Sandbox box;
  write_small_rocm(box, "expected");
  box.sh(R"(mkdir -p a/math-libs/BLAS/stage a/core/clr/stage; cp -a expected/lib a/math-libs/BLAS/stage
cp -a expected/{bin,share} a/core/clr/stage
printf 'math-libs/BLAS/stage\ncore/clr/stage\nbase/unused/stage\n' >a/artifact_manifest.txt
tar -C a -cJf blas_lib_generic.tar.xz artifact_manifest.txt math-libs core)");
  require_built_as(box, GENERATE(as<std::string>(), "blas_lib_generic.tar.xz", "a"), "expected");

  box.write("a/stray/file", "x");
  CHECK_HAS(box.run("rocroot audit a").err, "stray/file is under none of the folders");
}

TEST_CASE("an installed folder is pinned by a hash of its tree") {
  const Sandbox box;
  write_small_rocm(box, "opt/rocm");
  require_built_as(box, "opt/rocm/", "opt/rocm");
  box.sh("find opt -exec touch -h {} +");
  REQUIRE_EXIT(box.run("rocroot build rocroot.yaml"), 0);

  const std::string change =
      GENERATE(as<std::string>(), "echo >>share/empty", "chmod +x share/empty", "mkdir share/new",
               "ln -sf other lib/liba.so", "mv share/empty share/other");
  INFO(change);
  box.sh("cd opt/rocm; " + change);
  const Run run = box.run("rocroot build rocroot.yaml");
  CHECK(run.status == 2);
  CHECK_HAS(run.err, "is not as it was pinned");
}

TEST_CASE("a folder's pin is the hash that the docs define") {
  const Sandbox box;
  box.write("f/bin/tool", "#!/bin/sh\n");
  box.link("f/lib", "bin");
  box.sh("rocroot init f");
  const std::string listing =
      fmt::format(R"(bin\0directory\0\0bin/tool\0executable\0%s\0lib\0symlink\0bin\0)");
  const std::string pin =
      box.sh(fmt::format("printf '{}' {} | sha256sum", listing, box.sha256("f/bin/tool")));
  CHECK_HAS(box.read("rocroot.yaml"), pin.substr(0, 64));
}

TEST_CASE("an /opt/rocm of links through /etc/alternatives stands for its release folder") {
  const Sandbox box;
  box.library("rocm/core-10.0/lib/liba.so.1");
  for (const char* name : {"core", "lib", "bin"})
    box.link(std::string("rocm/") + name, std::string("/etc/alternatives/rocm-") + name);
  box.write("profile.yaml", "require: {libraries: [lib/liba.so.1]}");
  REQUIRE_EXIT(box.run("rocroot audit rocm --profile profile.yaml"), 0);

  box.library("rocm/core-10.1/lib/liba.so.1");
  const Run two = box.run("rocroot audit rocm");
  CHECK(two.status == 2);
  CHECK_HAS(two.err, "more than one ROCm: core-10.0, core-10.1");
}

TEST_CASE("what macOS adds to an archive is left out") {
  const Sandbox box;
  const std::string attributes("\0\5\26\7\0\2\0\0", 8);
  box.write("given.tar", tar_of({{"._top", attributes},
                                 {".DS_Store", "view"},
                                 {"top/lib/._liba.so.1", attributes},
                                 {"top/lib/._mine", "not macOS's"},
                                 {"top/lib/x", "x"}}));
  box.recipe_for("given.tar");
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml --strict"), 0);
  CHECK(box.sh("cd out/sysroot; find * -type f | sort") == "lib/._mine\nlib/x");
}

TEST_CASE("no file of a package is left out in silence") {
  const Sandbox box;
  box.library("p/lib/x86_64-linux-gnu/libz.so.1");
  box.link("p/usr/lib/x86_64-linux-gnu/libz.so", "/lib/x86_64-linux-gnu/libz.so.1");
  box.write("p/etc/z.conf", "setting");
  pack_deb(box, "p", "z.deb");
  box.recipe_for("z.deb");
  const Run run = box.run("rocroot build recipe.yaml --strict");
  REQUIRE_EXIT(run, 0);
  CHECK(box.loads("out/sysroot/lib/libz.so"));
  CHECK_HAS(run.err, "left out 1 file outside usr: etc/z.conf");

  box.sh("mkdir -p p/opt/amdgpu; mv p/lib p/opt/amdgpu");
  pack_deb(box, "p", "other.deb");
  const Run refused = box.run("rocroot audit other.deb");
  CHECK(refused.status == 2);
  CHECK_HAS(refused.err, "opt/amdgpu/lib/x86_64-linux-gnu/libz.so.1");
}

TEST_CASE("an rpm with any damaged byte in its header or payload is refused") {
  const Sandbox box;
  box.write("p/usr/share/a", std::string(2000, 'a'));
  pack_rpm(box, "p", "whole.rpm", GENERATE(as<std::string>(), "w.ufdio", "w1.zstdio"));
  const std::string whole = box.read("whole.rpm");
  std::mt19937 random(1);
  const size_t main_header = whole.rfind("\x8e\xad\xe8\x01");
  for (int round = 0; round < 12; ++round) {
    std::string damaged = whole;
    damaged[main_header + random() % (whole.size() - main_header)] ^= 1;
    box.write("given", damaged);
    CHECK(box.run("rocroot audit given").status == 2);
  }
}

TEST_CASE("wheels are found wherever pip has put them") {
  const Sandbox box;
  const std::string site = GENERATE(as<std::string>(), "env", "env/lib/python3.12/site-packages");
  box.library(site + "/_rocm_sdk_core/lib/libamdhip64.so.7");
  box.write("env/bin/hipcc", "#!/usr/bin/python3\n");
  box.sh("rocroot init env -o recipe.yaml && rocroot build recipe.yaml");
  CHECK(box.loads("out/sysroot/lib/libamdhip64.so.7"));
}

TEST_CASE("a wheel's launcher takes along the program that it runs") {
  const Sandbox box;
  const std::string bin = "w/_rocm_sdk_core/lib/llvm/bin/";
  box.program(bin + "lld", {.source = "int main() { return 0; }"});
  box.program(bin + "ld.lld", {.source = R"(#include <stdio.h>
    #include <string.h>
    static const char target[] = "lld";
    int main(int count, char** words) {
      char path[4200] = "";
      readlink("/proc/self/exe", path, 4096);
      strcpy(strrchr(path, '/') + 1, target);
      execv(path, words);
      return fprintf(stderr, "could not exec %s: ", path);
    })"});
  pack_zip(box, "w", "core.whl");
  box.recipe_for("core.whl", "outputs: {o: {closure: [lib/llvm/bin/ld.lld]}}");
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml && out/o/lib/llvm/bin/ld.lld"), 0);
  box.sh("rm out/o/lib/llvm/bin/lld");
  CHECK(box.report("audit out/o").found("dlopen-missing").size() == 1);
}

TEST_CASE("a release for Windows is refused, and a stray DLL is listed as not checked") {
  const Sandbox box;
  box.write("win/bin/amdhip64_7.DLL", "MZ" + std::string(2000, 'x'));
  box.sh("tar -C win -czf win.tar.gz .");
  box.recipe_for("win.tar.gz");
  for (const std::string command :
       {"audit win", "audit win.tar.gz", "build recipe.yaml", "diff win win", "audit win/bin/*"}) {
    const Run run = box.run("rocroot " + command);
    CHECK(run.status == 2);
    CHECK_HAS(run.err, "built for Windows");
  }
  box.library("win/lib/liba.so.1");
  CHECK_HAS(box.sh("rocroot audit win"), "Windows files are not read: bin/amdhip64_7.DLL");
}

TEST_CASE("a closure takes what a library opens when its source has been moved with into") {
  const Sandbox box;
  box.library("release/lib/librocfft.so.0");
  box.write("release/lib/rocfft/cache.db", "kernels");
  REQUIRE_EXIT(box.build("  into: my/ext.libs\noutputs: {o: {closure: [librocfft.so]}}"), 0);
  CHECK(box.exists("out/o/my/ext.libs/lib/rocfft/cache.db"));
}

}  // namespace rocroot
