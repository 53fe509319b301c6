// Moving a recipe to another release.
#include "support/fixtures.h"
#include "support/server.h"

namespace rocroot {
namespace {

// Release 2 drops a library, a builtin and a file, and changes its clang's version.
struct TwoReleases : Sandbox {
  Server server{[this](const HttpRequest& request) {
    const std::string name = request.target.substr(1);
    return exists(name) ? HttpReply{read(name)} : HttpReply{.status = 404};
  }};
  std::string old_pin;
  std::string new_pin;

  TwoReleases() {
    library("1/lib/librocm_smi64.so.1");
    library("1/lib/libhip.so.7.1-19ae9ff849", {.soname = "libhip.so.7"});
    library("2/lib/libhip.so.7.2-0000000", {.soname = "libhip.so.7"});
    write("1/share/obsolete", "");
    write("1/lib/llvm/lib/clang/22/include/stddef.h", "");
    write("2/lib/llvm/lib/clang/23/include/stddef.h", "");
    wrap_clang(*this, "1", "", "clang-19");
    wrap_clang(*this, "2", "", "clang-15");
    sh("tar -C 1 -czf r-1.0.tar.gz .; tar -C 2 -czf r-2.0.tar.gz .");
    old_pin = sha256("r-1.0.tar.gz");
    new_pin = sha256("r-2.0.tar.gz");
  }

  std::string text(const std::string& rest) const {
    return "# Pinned to 1.0 for now.\r\nrocroot: 1\r\nvars: {version: \"1.0\"}   # keep\r\nsource:\r\n  "
           "url: " +
           server.url("/r-${{ version }}.tar.gz") + "\r\n  sha256: " + old_pin +
           "  # checked\r\ntargets: [gfx1100]\r\n" + rest;
  }
};

}  // namespace

TEST_CASE("a failing bump names everything in one run and leaves the recipe") {
  const TwoReleases box;
  const std::string recipe = box.text(
      "steps:\r\n  - remove: [share/obsolete]\r\nrequire:\r\n  libraries: [librocm_smi64.so]\r\n  builtins: "
      "[s_ttracedata]\r\n");
  box.write("recipe.yaml", recipe);
  box.sh("rocroot build recipe.yaml; rm r-1.0.tar.gz");
  const Run run = box.report("bump recipe.yaml --to 2.0 --write --annotations");
  CHECK(run.status == 1);
  CHECK(run.found("required") == Strings{"error librocm_smi64.so"});
  CHECK(run.found("stale-step") == Strings{"error share/obsolete"});
  CHECK(run.cells("s_ttracedata") == Strings{"missing"});
  CHECK(run.changed("library-removed") == Strings{"librocm_smi64.so"});
  CHECK_HAS(run.err, "::error file=recipe.yaml,line=11,title=required::librocm_smi64.so is missing");
  CHECK(box.read("recipe.yaml") == recipe);
  CHECK(box.server.requests() == 2);
}

TEST_CASE("a passing bump changes only the version and the hash") {
  const TwoReleases box;
  const std::string recipe = box.text("steps: [{shim-clang: [22]}]\r\n");
  box.write("recipe.yaml", recipe);
  CHECK(box.run("rocroot bump recipe.yaml --to 2.0 --write --sha256 " + box.old_pin).status == 2);
  CHECK(box.report("bump recipe.yaml --to 2.0 --sha256 " + box.new_pin).json()["bump"]["pin"] == "checked");
  CHECK(box.read("recipe.yaml") == recipe);

  const std::string description = box.sh("rocroot bump recipe.yaml --to 2.0 --write --format markdown");
  CHECK(box.read("recipe.yaml") ==
        replace_all(replace_all(recipe, "\"1.0\"", "\"2.0\""), box.old_pin, box.new_pin));
  CHECK(description.starts_with("## **PASS:**"));
  size_t at = 0;
  for (const char* part :
       {"### Source", "first use", "### Sonames", "### Clang resource directory", "clang/23", "### Links",
        "### Removed libraries", "librocm_smi64", "### Not checked"}) {
    INFO(part << " in\n" << description);
    REQUIRE((at = description.find(part, at)) != std::string::npos);
  }
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml --offline"), 0);
}

TEST_CASE("a bump edits every way of writing a source") {
  const TwoReleases box;
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"source: {url: r-1.0.tar.gz, sha256: 'sha256:OLD'}", "--url r-2.0.tar.gz",
       "source: {url: r-2.0.tar.gz, sha256: 'sha256:NEW'}"},
      {"vars: {v: 1.0, pin: OLD}\nsource: {url: 'r-${{ v }}.tar.gz', sha256: '${{ pin }}'}", "--to 2.0",
       "vars: {v: 2.0, pin: NEW}\nsource: {url: 'r-${{ v }}.tar.gz', sha256: '${{ pin }}'}"},
      {"source:\n  url: r-1.0.tar.gz\n  sha256:\n    r-1.0.tar.gz: OLD\n", "--url r-2.0.tar.gz",
       "source:\n  url: r-2.0.tar.gz\n  sha256:\n    r-2.0.tar.gz: NEW\n    r-1.0.tar.gz: OLD\n"},
      {"source: {url: r-1.0.tar.gz, sha256: {r-1.0.tar.gz: OLD}}", "--url r-2.0.tar.gz",
       "source: {url: r-2.0.tar.gz, sha256: {r-2.0.tar.gz: NEW, r-1.0.tar.gz: OLD}}"}};
  const auto filled = [&](const std::string& text) {
    return "rocroot: 1\n" + replace_all(replace_all(text, "OLD", box.old_pin), "NEW", box.new_pin);
  };
  for (const auto& [written, option, expected] : cases) {
    box.write("recipe.yaml", filled(written));
    box.sh("rocroot bump recipe.yaml --write " + option);
    CHECK(box.read("recipe.yaml") == filled(expected));
  }
  CHECK_HAS(box.run("rocroot bump recipe.yaml --to 3.0").err, "or give --url");
}

TEST_CASE("a bump to a link writes the link's name from the recipe's folder") {
  const TwoReleases box;
  box.write("recipes/r.yaml", "rocroot: 1\nsource: {url: ../r-1.0.tar.gz, sha256: " + box.old_pin + "}\n");
  box.link("next.tar.gz", "r-2.0.tar.gz");
  REQUIRE_EXIT(box.run("rocroot bump recipes/r.yaml --url next.tar.gz --write"), 0);
  CHECK_HAS(box.read("recipes/r.yaml"), "../next.tar.gz");
}

TEST_CASE("a bump to the latest release finds it in the listing and then has nothing to do") {
  const TwoReleases box;
  box.write("index.html", R"(<a href="r-1.0.tar.gz">1</a> <a href="r-2.0.tar.gz">2</a>)");
  box.write("recipe.yaml", box.text(""));
  CHECK_HAS(box.sh("rocroot bump recipe.yaml --to latest --write"), "the latest release is 2.0");
  const std::string bumped = box.read("recipe.yaml");
  CHECK_HAS(bumped, box.new_pin);
  CHECK_HAS(box.sh("rocroot bump recipe.yaml --to latest --write"), "already pins the latest release, 2.0");
  CHECK(box.read("recipe.yaml") == bumped);
}

TEST_CASE("a bump takes the old side from a manifest when the release is gone") {
  const TwoReleases box;
  box.write("recipe.yaml", box.text(""));
  box.sh("rocroot build recipe.yaml --manifest old.json.zst; rm -r r-1.0.tar.gz cache");
  CHECK_HAS(box.run("rocroot bump recipe.yaml --to 2.0").err, "--against");
  CHECK(box.report("bump recipe.yaml --to 2.0 --against old.json.zst").changed("library-removed") ==
        Strings{"librocm_smi64.so"});
}

TEST_CASE("the action's script runs a bump and fills the job summary") {
  const TwoReleases box;
  box.write("my recipe.yaml", box.text("require: {libraries: [librocm_smi64.so]}"));
  const Run run = box.run(R"(mkdir -p rocroot-program/bin; ln -s $(command -v rocroot) rocroot-program/bin
    RUNNER_TEMP=$HOME GITHUB_OUTPUT=outputs GITHUB_STEP_SUMMARY=summary COMMAND=bump RECIPE='my recipe.yaml' ARGUMENTS=$'--to=2.0\n--write\n' $SOURCE/ci/action/run rocroot)");
  CHECK(run.status == 1);
  CHECK_HAS(run.err, "::error file=my recipe.yaml,line=8,");
  CHECK(box.read("summary").starts_with("## **FAIL:**"));
  CHECK(box.sh(". ./outputs; cmp $report summary").empty());
}

}  // namespace rocroot
