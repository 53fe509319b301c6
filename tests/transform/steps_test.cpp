// Each step of a recipe, on a small release.
#include "support/fixtures.h"

namespace rocroot {

TEST_CASE("linking what the release already ships changes nothing") {
  const Sandbox box;
  box.write("release/lib/llvm/amdgcn/bitcode/ocml.bc", "bc");
  const std::string step = "steps: [{link: {path: amdgcn, to: lib/llvm/amdgcn}}]";
  REQUIRE_EXIT(box.build(step), 0);
  CHECK(box.link_target("out/sysroot/amdgcn") == "lib/llvm/amdgcn");

  box.link("release/amdgcn", "lib/llvm/amdgcn");
  REQUIRE_EXIT(box.build(step), 0);
  CHECK(Json::parse(box.read("out/sysroot/.rocroot/manifest.json"))["changes"].empty());
  CHECK(box.build("steps: [{link: {path: amdgcn/amdgcn, to: amdgcn}}]").found("link-loop") ==
        Strings{"error lib/llvm/amdgcn/amdgcn"});
}

TEST_CASE("a hard-coded clang version resolves on every release") {
  const Sandbox box;
  const std::string shipped = GENERATE(as<std::string>(), "22", "23");
  box.write("release/lib/llvm/lib/clang/" + shipped + "/include/stddef.h", "shipped");
  box.write("release/.info/version", "7.10.0\n");
  REQUIRE_EXIT(box.build("steps:\n  - shim-clang: [22]\n  - write: {path: '${{ clang.resource_dir "
                         "}}/include/v.h', text: '${{ rocm.version }} ${{ clang.version }} $${{ x }}'}"),
               0);
  CHECK(box.read("out/sysroot/lib/llvm/lib/clang/22/include/stddef.h") == "shipped");
  CHECK(box.read("out/sysroot/lib/llvm/lib/clang/22/include/v.h") == "7.10.0 " + shipped + " ${{ x }}");
}

TEST_CASE("links go with a remove and follow a move or a copy") {
  const Sandbox box;
  box.write("release/share/a/file", "a");
  box.write("release/share/gone", "gone");
  box.write("release/share/outside", "outside");
  box.link("release/share/a/inner", "file");
  box.link("release/share/a/outer", "../outside");
  box.link("release/bin/to-file", "../share/a/file");
  box.link("release/bin/to-gone", "../share/gone");
  box.link("release/bin/to-link", "to-gone");
  REQUIRE_EXIT(box.build("steps:\n  - remove: [share/go*]\n  - copy: {path: share/a, to: copy}\n  - move: "
                         "{path: share/a, to: lib/deep/a}"),
               0);
  CHECK(box.sh("cd out/sysroot; find * -type l -printf '%p %l\\n' | sort") ==
        "bin/to-file ../lib/deep/a/file\ncopy/inner file\ncopy/outer ../share/outside\nlib/deep/a/inner "
        "file\nlib/deep/a/outer ../../../share/outside");
}

TEST_CASE("no step follows a link in its last component") {
  const Sandbox box;
  box.write("release/lib/real", "real");
  for (const char* name : {"written", "replaced", "moded"})
    box.link(std::string("release/lib/") + name, "real");
  box.write("mine.h", "mine");
  const Run run = box.build(
      "steps:\n  - write: {path: lib/written, from: mine.h, mode: 600}\n  - replace: {path: lib/replaced, "
      "old: real, new: x, optional: true}\n"
      "  - chmod: {path: lib/moded, mode: 700}\n    optional: true");
  REQUIRE_EXIT(run, 0);
  CHECK(box.sh("cd out/sysroot/lib; stat -c %a real written; cat real written") == "644\n600\nrealmine");
}

TEST_CASE("every stale step is reported in one run with its line") {
  const Sandbox box;
  box.library("release/lib/liba.so");
  const Run run = box.build(R"(steps:
  - shim-clang: [22]
  - link: {path: a, to: absent}
  - link: {path: lib/liba.so, to: lib}
  - write: {path: "${{ hip.version }}", text: x}
  - remove: [absent/**]
  - move: {path: absent, to: b}
  - copy: {path: lib, to: lib/liba.so/c}
  - replace: {path: lib/*, old: anchor, new: longer_anchor}
  - chmod: {path: absent, mode: 755}
  - wrap: {path: bin/hipcc}
  - set-runpath: {path: bin/*, to: $ORIGIN})");
  CHECK(run.status == 1);
  const Json findings = run.json()["findings"];
  REQUIRE(findings.size() == 11);
  for (size_t i = 0; i < findings.size(); ++i) {
    CHECK(findings[i]["check"] == "stale-step");
    CHECK(findings[i]["line"] == 6 + i);
  }
}

TEST_CASE("a launcher finds its tree at run time and passes text as text") {
  const Sandbox box;
  box.write("release/bin/hipcc", "#!/bin/sh\nprintf '[%s]' \"$MODE\" \"$@\"\n");
  REQUIRE_EXIT(box.build(R"yaml(steps:
  - wrap:
      path: bin/hipcc
      prepend: ["--rocm-path=${{ root }}", "$(touch injected) `x` 'q' *", ""]
      append: [last]
      env: {MODE: "${{ root }}/$HOME"})yaml"),
               0);
  const std::string root = box / "moved 'here'";
  CHECK(box.sh("mv out/sysroot \"moved 'here'\"; ln -s moved*/bin/hipcc alias; env -i ./alias 'a b'") ==
        fmt::format("[{0}/$HOME][--rocm-path={0}][$(touch injected) `x` 'q' *][][a b][last]", root));
  CHECK_FALSE(box.exists("injected"));
}

TEST_CASE("set-runpath edits in place or makes the file longer") {
  const Sandbox box;
  box.library("release/lib/sub/libdep.so");
  box.library("release/lib/liba.so",
              {.needs = {"release/lib/sub/libdep.so"}, .runpath = "$ORIGIN/elsewhere"});
  REQUIRE_EXIT(box.build("steps: [{set-runpath: {path: lib/liba.so, to: $ORIGIN/sub}}]"), 0);
  CHECK(box.loads("out/sysroot/lib/liba.so"));

  box.recipe("steps: [{set-runpath: {path: lib/liba.so, to: [$ORIGIN/sub, $ORIGIN/much/longer]}}]");
  CHECK_HAS(box.sh("rocroot build recipe.yaml; readelf -d out/sysroot/lib/liba.so"),
            "runpath: [$ORIGIN/sub:$ORIGIN/much/longer]");
  CHECK(box.loads("out/sysroot/lib/liba.so"));
}

TEST_CASE("set-runpath passes over a static PIE which would crash with one") {
  const Sandbox box;
  box.program("release/bin/dynamic",
              {.source = "int main(void) { return 0; }", .runpath = "/a/long/enough/path"});
  box.sh("echo 'int main(void) { return 0; }' | cc -x c - -static-pie -o release/bin/static");
  REQUIRE_EXIT(box.build("steps: [{set-runpath: {path: 'bin/*', to: $ORIGIN/../lib}}]"), 0);
  CHECK(box.read("out/sysroot/bin/static") == box.read("release/bin/static"));
  CHECK_HAS(box.sh("readelf -d out/sysroot/bin/dynamic"), "[$ORIGIN/../lib]");
}

TEST_CASE("a file that a step reads under a name with a variable is an input of the build") {
  const Sandbox box;
  box.write("release/.info/version", "7.1\n");
  box.write("patch-7.1.h", "one");
  REQUIRE_EXIT(
      box.build("steps:\n  - write:\n      path: x.h\n      from: >-\n        patch-${{ rocm.version }}.h"),
      0);
  box.write("patch-7.1.h", "two");
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml"), 0);
  CHECK(box.read("out/sysroot/x.h") == "two");
}

}  // namespace rocroot
