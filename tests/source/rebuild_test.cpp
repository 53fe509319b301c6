// A rebuild takes what it can from the earlier output, and must still give what a first build would.
#include <random>

#include "base/hash.h"
#include "base/listing.h"
#include "support/fixtures.h"

namespace rocroot {
namespace {

const std::string added_step = "steps: [{write: {path: share/note, text: new}}]";

std::string inode_of(const Sandbox& box, const std::string& path) { return box.sh("stat -c %i " + path); }

Run rebuild_with(const Sandbox& box, const std::string& rest) {
  box.recipe_for("release.tar.gz", rest);
  return box.report("build recipe.yaml");
}

// Every entry with its type, mode, number of names and link target, and every file's hash.
std::string description_of(const Sandbox& box, const std::string& folder) {
  return box.sh("cd " + folder +
                "; find . -mindepth 1 -type d -printf '%p %m\\n' -o -printf '%p %y %m %n %l\\n' | sort"
                "; find . -type f | sort | xargs sha256sum");
}

}  // namespace

TEST_CASE("a rebuild keeps the files that have not changed, wherever a step has moved them") {
  const Sandbox box;
  box.write("release/share/kept", "kept");
  box.write("release/share/moved", "moved");
  REQUIRE_EXIT(box.build(), 0);
  const std::string kept = inode_of(box, "out/sysroot/share/kept");
  const std::string moved = inode_of(box, "out/sysroot/share/moved");
  REQUIRE_EXIT(rebuild_with(box, "steps: [{move: {path: share/moved, to: lib/moved}}]"), 0);
  CHECK(inode_of(box, "out/sysroot/share/kept") == kept);
  CHECK(inode_of(box, "out/sysroot/lib/moved") == moved);
  CHECK(box.sh("stat -c %h out/sysroot/share/kept") == "1");
  CHECK_HAS(box.run("rocroot build recipe.yaml").err, "up to date");
}

TEST_CASE("an edited file is never reused, even with its size and time kept") {
  const Sandbox box;
  box.write("release/share/a", "right");
  REQUIRE_EXIT(box.build(), 0);
  box.sh("f=out/sysroot/share/a; touch -r $f then; printf wrong >$f; touch -r then $f");
  box.sh("touch out/sysroot/.rocroot/manifest.json");
  if (GENERATE(false, true)) box.sh("rm -r cache/builds");
  REQUIRE_EXIT(rebuild_with(box, added_step), 0);
  CHECK(box.read("out/sysroot/share/a") == "right");
}

TEST_CASE("a rebuild does not share files with a copy that the user made with hard links") {
  const Sandbox box;
  box.write("release/share/a", "right");
  REQUIRE_EXIT(box.build(), 0);
  box.sh("cp -al out/sysroot backup");
  REQUIRE_EXIT(rebuild_with(box, added_step), 0);
  box.sh("echo edited >backup/share/a");
  CHECK(box.read("out/sysroot/share/a") == "right");
}

TEST_CASE("a rebuild that fails leaves the earlier output whole") {
  const Sandbox box;
  box.write("release/share/a", "a");
  REQUIRE_EXIT(box.build(), 0);
  const std::string before = description_of(box, "out");
  box.recipe_for(
      "release.tar.gz",
      "steps: [{chmod: {path: share/a, mode: 600}}]\noutputs: {sysroot: {}, b: {archive: tar.gz}}");
  box.sh("mkdir out/b.tar.gz");
  CHECK(box.run("rocroot build recipe.yaml").status == 2);
  box.sh("rmdir out/b.tar.gz");
  CHECK(description_of(box, "out") == before);
}

TEST_CASE("an archive is compressed again only when what it holds has changed") {
  const Sandbox box;
  box.write("release/share/a", "a");
  const std::string output = "outputs: {sdk: {archive: tar.zst}}\n";
  REQUIRE_EXIT(box.build(output), 0);
  const std::string inode = inode_of(box, "out/sdk.tar.zst");
  REQUIRE_EXIT(rebuild_with(box, output + "# a comment"), 0);
  CHECK(inode_of(box, "out/sdk.tar.zst") == inode);

  const std::string archive = box.read("out/sdk.tar.zst");
  REQUIRE_EXIT(box.run("SOURCE_DATE_EPOCH=5 rocroot build recipe.yaml"), 0);
  CHECK(box.read("out/sdk.tar.zst") != archive);
  REQUIRE_EXIT(rebuild_with(box, output + added_step), 0);
  CHECK(box.sh("tar -xOf out/sdk.tar.zst share/note") == "new");
}

TEST_CASE("after any edit to a recipe, a rebuild gives the same bytes as a build with an empty cache") {
  const Sandbox box;
  box.library("release/lib/libbase.so.1.0-abcdef1", {.soname = "libbase.so.1"});
  box.link("release/lib/libbase.so.1", "libbase.so.1.0-abcdef1");
  box.library("release/lib/libtop.so.1",
              {.needs = {"release/lib/libbase.so.1"}, .runpath = "$ORIGIN:/a/long/way/off"});
  box.write("release/lib/cmake/top/top.cmake", "set(TOP /opt/rocm/lib/libtop.so.1)");
  box.write("release/bin/tool", "#!/bin/sh\necho tool\n");
  for (const char* name : {"a", "twin"}) box.write(std::string("release/share/") + name, "same");
  box.write("release/share/big", std::string(2 << 20, 'b'));
  box.sh("ln release/share/big release/share/big-too; ln release/bin/tool release/bin/tool.txt");
  box.recipe();

  const Strings excludes{"", "  exclude: [share/big]\n", "  exclude: [bin/tool, share/a]\n"};
  const Strings steps{"{write: {path: share/a, text: diff}}",
                      "{chmod: {path: 'share/big*', mode: 600}}",
                      "{remove: [share/twin]}",
                      "{copy: {path: share/big-too, to: lib/big}}",
                      "{move: {path: lib/cmake/top/top.cmake, to: share/top.txt}}",
                      "{replace: {path: bin/tool.txt, old: tool, new: toot}}",
                      "{set-runpath: {path: lib/libtop.so.1, to: $ORIGIN/.}}"};
  const Strings shapes{"{}", "{archive: tar.gz}", "{closure: [libtop.so], layout: flat}",
                       "{include: [share], archive: tar.zst, archive-manifest: false}"};
  std::mt19937 random(15);
  for (int round = 0; round < 12; ++round) {
    Strings chosen;
    for (const std::string& step : steps) {
      if (random() % 3 == 0) chosen.push_back(step);
    }
    const std::string& exclude = excludes[random() % excludes.size()];
    const std::string& first = shapes[random() % shapes.size()];
    const std::string& second = shapes[random() % shapes.size()];
    const std::string rest =
        fmt::format("{}steps: [{}]\noutputs: {{a: {}, b: {}}}", exclude, join(chosen), first, second);
    INFO(rest);
    REQUIRE_EXIT(rebuild_with(box, rest), 0);
    REQUIRE_EXIT(box.run("rm -rf fresh empty; ROCROOT_CACHE=empty rocroot build recipe.yaml -o fresh"), 0);
    REQUIRE(description_of(box, "out") == description_of(box, "fresh"));
  }
}

TEST_CASE("what a probed compiler writes in its own tree is not published") {
  const Sandbox box;
  box.write("release/include/kept.h", std::string(100'000, ' '));
  wrap_clang(box, "release", "echo edited >\"$ROCM_PATH/include/kept.h\"; : >\"$ROCM_PATH/include/litter\"");
  REQUIRE_EXIT(box.build("targets: [gfx90a]\nrequire: {builtins: [ds_bpermute]}"), 0);
  CHECK(box.sh("diff -r release/include out/sysroot/include").empty());
  REQUIRE_EXIT(box.run("rocroot verify out/sysroot"), 0);
}

TEST_CASE("a file of a source folder that changes during the build is not published") {
  const Sandbox box;
  box.write("release/share/v", "1111");
  // The probes run after the source is read, and before the outputs are written.
  wrap_clang(box, "release",
             "[ -z \"$(cat " + (box / "victim").native() + ")\" ] || printf 2222 >\"$(cat " +
                 (box / "victim").native() + ")\"");
  box.write("victim", "");
  REQUIRE_EXIT(box.build(), 0);
  const bool is_earlier_output = GENERATE(false, true);
  if (is_earlier_output) {
    box.write("next.yaml", "rocroot: 1\nsource: {sysroot: out/sysroot}\n");
  } else {
    box.sh("rocroot init release -o next.yaml");
  }
  box.write("victim", (box / (is_earlier_output ? "out/sysroot/share/v" : "release/share/v")).native());
  box.write("next.yaml", box.read("next.yaml") + "targets: [gfx90a]\nrequire: {builtins: [ds_bpermute]}\n");
  const Run run = box.run("rocroot build next.yaml -o next");
  CHECK(run.status == 2);
  CHECK_HAS(run.err, "share/v changed while it was in use");
  CHECK_FALSE(box.exists("next/sysroot"));
}

TEST_CASE("a reused file gets a new time if a path leads to it that led to other bytes") {
  const Sandbox box;
  const std::string change =
      GENERATE(as<std::string>(), "mv v2/api.h api.h", "ln -f v2/api.h z.h; mv z.h v3.h",
               "ln -sfn v2/api.h api.h", "ln -sfn v2 current");
  INFO(change);
  box.write("release/include/v1/api.h", "1");
  box.write("release/include/v2/api.h", "2");
  box.write("release/include/api.h", "0");
  box.write("release/include/v3.h", "3");
  box.write("release/include/same.h", "same");
  box.link("release/include/current", "v1");
  REQUIRE_EXIT(box.build(), 0);
  box.sh("cp -rL out/sysroot/include before; touch built; sleep 0.02; cd release/include; " + change);
  REQUIRE_EXIT(box.build(), 0);
  const std::string stale = box.sh(R"(cd before; for f in $(find . -type f); do now=../out/sysroot/include/$f
    if [[ -e $now ]] && ! cmp -s $f $now && [[ ! $now -nt ../built ]]; then echo $f; fi; done)");
  CHECK(stale.empty());
  CHECK(box.run("test out/sysroot/include/same.h -nt built").status == 1);
}

TEST_CASE("a file's times are trusted only once its file system's clock has moved on") {
  using namespace std::chrono_literals;
  struct stat status {};
  status.st_ctim = {.tv_sec = std::time(nullptr) + 1};
  CHECK(time_until_edits_show(status) >= 1s);
  status.st_ctim.tv_nsec = 1;
  CHECK(time_until_edits_show(status) < 20ms);
  status.st_ctim = {.tv_sec = std::time(nullptr) - 3};
  CHECK(time_until_edits_show(status) == 0s);
}

TEST_CASE("a recipe may have more sources than a process may have open files") {
  const Sandbox box;
  std::string recipe = "rocroot: 1\nsource:\n";
  for (int i = 0; i < 50; ++i) {
    const std::string tar = tar_of({{fmt::format("share/{}", i), "bytes"}});
    box.write(fmt::format("{}.tar", i), tar);
    recipe += fmt::format("  - {{url: {}.tar, sha256: {}}}\n", i, sha256(tar));
  }
  box.write("recipe.yaml", recipe);
  REQUIRE_EXIT(box.run("ulimit -n 40; rocroot audit recipe.yaml -j2 && rocroot build recipe.yaml -j2"), 0);
}

TEST_CASE("an interrupt during the swap does not say that nothing was done") {
  const Sandbox box;
  box.write("release/share/a", "1");
  REQUIRE_EXIT(box.build(), 0);
  box.recipe("steps: [{remove: [share/a]}]");
  const Run run = box.run(
      "strace -f -o trace -e trace=renameat2 -e inject=renameat2:signal=TERM:when=1 rocroot build "
      "recipe.yaml");
  CHECK_HAS(run.out, "its outputs were published");
  CHECK_FALSE(box.exists("out/sysroot/share/a"));
}

}  // namespace rocroot
