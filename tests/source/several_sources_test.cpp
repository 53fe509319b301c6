// A recipe with a list of sources: how they are laid into one tree, and how init, fetch and bump treat them.
#include <future>

#include "support/fixtures.h"
#include "support/packages.h"
#include "support/server.h"

namespace rocroot {
namespace {

struct Part {
  std::string file;
  std::string keys;  // more of the source's keys, in YAML's flow style
};

void write_recipe_of(const Sandbox& box, const std::vector<Part>& parts, const std::string& rest = "") {
  std::string text = "rocroot: 1\nsource:\n";
  for (const auto& [file, keys] : parts)
    text += fmt::format("  - {{url: {}, sha256: {}, {}}}\n", file, box.sha256(file), keys);
  box.write("recipe.yaml", text + rest);
}

Run build_parts(const Sandbox& box, const std::vector<Part>& parts, const std::string& rest = "") {
  write_recipe_of(box, parts, rest);
  return box.run("rocroot build recipe.yaml");
}

void write_versioned_parts(const Sandbox& box) {
  for (const char* version : {"1.0.0", "2.0.0"}) {
    box.write(fmt::format("core-{}.tar", version), tar_of({{"share/core", version}}));
    box.write(fmt::format("math-{}.tar", version), tar_of({{"share/math", version}}));
  }
}

}  // namespace

TEST_CASE("the manifest says which source each file came from") {
  const Sandbox box;
  box.write("a.tar", tar_of({{"share/a", "a"}, {"share/both", "same"}}));
  box.write("b.tar", tar_of({{"share/b", "b"}, {"share/both", "same"}}));
  REQUIRE_EXIT(
      build_parts(box, {{"a.tar"}, {"b.tar"}},
                  "steps:\n- replace: {path: share/b, old: b, new: c}\n- move: {path: share/a, to: lib/a}\n"
                  "- write: {path: share/mine, text: mine}"),
      0);
  const Json manifest = Json::parse(box.read("out/sysroot/.rocroot/manifest.json"));
  std::map<std::string, std::string> sources;
  for (const Json& entry : manifest["entries"]) {
    if (entry["type"] == "file") sources[entry["path"]] = entry.value("source", "");
  }
  CHECK(sources ==
        std::map<std::string, std::string>{
            {"lib/a", "a.tar"}, {"share/b", "b.tar"}, {"share/both", "a.tar"}, {"share/mine", ""}});
  CHECK(manifest["sources"][1] == Json{{"file", "b.tar"}, {"sha256", box.sha256("b.tar")}});
}

TEST_CASE("two different entries at one path are an error that names both sources") {
  const Sandbox box;
  box.write("a.tar", tar_of({{"share/x", "one"}}));
  const Member other =
      GENERATE(Member{"share/x", "two"}, Member{"share/x", "y", '2'}, Member{"share/x/inside", "z"});
  box.write("b.tar", tar_of({other, {"share/y", "y"}}));
  const Run run = build_parts(box, {{"a.tar"}, {"b.tar"}});
  CHECK(run.status == 2);
  CHECK_HAS(run.err, "share/x is a file of 3 B in a.tar, and ");
  CHECK_HAS(run.err, " in b.tar");

  REQUIRE_EXIT(build_parts(box, {{"a.tar"}, {"b.tar", "exclude: [share/x]"}}), 0);
  CHECK(box.read("out/sysroot/share/x") == "one");
  REQUIRE_EXIT(build_parts(box, {{"a.tar", "exclude: [share/x]"}, {"b.tar"}}), 0);
  CHECK(box.sh("grep -rc one out/sysroot/share | grep -v :0 || true").empty());
}

TEST_CASE("from and into place a package's folders, and its libraries load once they have a RUNPATH") {
  const Sandbox box;
  const std::string lib = "usr/lib/x86_64-linux-gnu";
  box.library("a/" + lib + "/liba.so.1", {.source = "int a(void) { return 1; }"});
  box.library("b/" + lib + "/libb.so.1",
              {.source = "int a(void); int b(void) { return a(); }", .needs = {"a/" + lib + "/liba.so.1"}});
  box.write("b/usr/include/b.h", "int b(void);");
  pack_deb(box, "a", "a.deb");
  pack_deb(box, "b", "b.deb");
  REQUIRE_EXIT(build_parts(box, {{"a.deb", "from: " + lib + ", into: lib"},
                                 {"b.deb", "from: /" + lib + "/, into: lib"},
                                 {"b.deb", "from: ./usr/include, into: include/b"}}),
               0);
  CHECK(box.loads("out/sysroot/lib/libb.so.1"));
  CHECK(box.exists("out/sysroot/include/b/b.h"));

  const Run mistyped = build_parts(box, {{"a.deb", "from: usr/lib64"}});
  CHECK(mistyped.status == 2);
  CHECK_HAS(mistyped.err, "a.deb: 'from' names usr/lib64, which is no folder of it");
  CHECK_HAS(mistyped.err, "usr holds usr/lib");
  CHECK_HAS(build_parts(box, {{"a.deb", "into: ../lib"}}).err, "recipe.yaml:3");
}

TEST_CASE("sources are downloaded side by side") {
  const Sandbox box;
  box.write("a.tar", tar_of({{"share/a", "a"}}));
  box.write("b.tar", tar_of({{"share/b", "b"}}));
  // The first answer waits for the second request.
  std::promise<void> second_has_come;
  std::atomic<bool> did_overlap = false;
  const Server server([&](const HttpRequest& request) {
    if (request.count == 1)
      did_overlap =
          second_has_come.get_future().wait_for(std::chrono::seconds(20)) == std::future_status::ready;
    if (request.count == 2) second_has_come.set_value();
    return HttpReply{box.read(request.target.substr(1))};
  });
  REQUIRE_EXIT(box.run("rocroot init -j2 " + server.url("/a.tar") + " " + server.url("/b.tar")), 0);
  CHECK(did_overlap);
  REQUIRE_EXIT(box.run("rocroot fetch rocroot.yaml --offline && rocroot build rocroot.yaml --offline"), 0);
  CHECK(box.sh("cat out/sysroot/share/*") == "ab");
}

TEST_CASE("init still pins sources that do not fit together, and says why they do not") {
  const Sandbox box;
  box.write("a.tar", tar_of({{"share/x", "one"}}));
  box.write("b.tar", tar_of({{"share/x", "two"}}));
  const Run run = box.run("rocroot init a.tar b.tar");
  REQUIRE_EXIT(run, 0);
  CHECK_HAS(run.out, "the sources differ at 1 path");
  CHECK_HAS(box.read("rocroot.yaml"), box.sha256("b.tar"));
}

TEST_CASE("bump moves the pin of every source that the version is in") {
  const Sandbox box;
  write_versioned_parts(box);
  box.write("fixed.tar", tar_of({{"share/fixed", "fixed"}}));
  box.sh("rocroot init core-1.0.0.tar math-1.0.0.tar -o recipe.yaml");
  box.sh("sed -i '/^source:/a\\  - {url: fixed.tar, sha256: " + box.sha256("fixed.tar") +
         "}  # stays' recipe.yaml");
  std::string expected = replace_all(box.read("recipe.yaml"), "version: 1.0.0", "version: 2.0.0");
  for (const std::string name : {"core", "math"})
    expected = replace_all(expected, box.sha256(name + "-1.0.0.tar"), box.sha256(name + "-2.0.0.tar"));

  REQUIRE_EXIT(box.run("rocroot bump recipe.yaml --to 2.0.0 --write"), 0);
  CHECK(box.read("recipe.yaml") == expected);
}

TEST_CASE("bump takes a URL for each source") {
  const Sandbox box;
  write_versioned_parts(box);
  write_recipe_of(box, {{"core-1.0.0.tar"}, {"math-1.0.0.tar"}});
  CHECK_HAS(box.run("rocroot bump recipe.yaml --url core-2.0.0.tar").err, "give --url once for each");
  REQUIRE_EXIT(box.run("rocroot bump recipe.yaml --url core-2.0.0.tar --url math-2.0.0.tar --write"), 0);
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml"), 0);
  CHECK(box.sh("cat out/sysroot/share/*") == "2.0.02.0.0");
}

TEST_CASE("bump pins a folder again after it was upgraded in place") {
  const Sandbox box;
  box.write("rocm/share/version", "old");
  box.sh("rocroot init rocm; rocroot build rocroot.yaml");
  box.write("rocm/share/version", "new");
  CHECK_HAS(box.run("rocroot bump rocroot.yaml --url rocm").err, "--against");
  REQUIRE_EXIT(
      box.run(
          "rocroot bump rocroot.yaml --url rocm --against out/sysroot --write && rocroot build rocroot.yaml"),
      0);
  CHECK(box.read("out/sysroot/share/version") == "new");
}

TEST_CASE("one run names every source that is absent or has other bytes") {
  const Sandbox box;
  box.write("wrong.tar", tar_of({{"lib/a", "a"}}));
  const std::string pin(64, 'a');
  box.write("recipe.yaml", fmt::format(R"(rocroot: 1
source:
  - {{url: first.tar, sha256: {0}}}
  - {{url: wrong.tar, sha256: {0}}}
  - {{url: last.tar, sha256: {0}}})",
                                       pin));
  for (const std::string command : {"build", "fetch"}) {
    const Run run = box.run("rocroot " + command + " recipe.yaml");
    CHECK(run.status == 2);
    for (const char* name : {"first.tar", "wrong.tar", "last.tar"}) CHECK_HAS(run.err, name);
  }
}

}  // namespace rocroot
