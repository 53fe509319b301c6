// How rocroot behaves as one command of a script or a workflow.
#include "support/fixtures.h"
#include "support/server.h"

namespace rocroot {

TEST_CASE("a mistake on the command line is reported in the format that was asked for") {
  const Sandbox box;
  for (const char* arguments :
       {"audit . --bogus --format json", "nonsense --format=json", "build --format json"}) {
    const Run run = box.run(std::string("rocroot ") + arguments);
    CHECK(run.status == 2);
    CHECK(run.json().at("result") == "error");
  }
}

TEST_CASE("an option with an empty value does not take the next word") {
  const Sandbox box;
  CHECK_HAS(box.run("rocroot bump recipe.yaml --to= --write").err, "--to is empty");
  CHECK_HAS(box.run("rocroot bump recipe.yaml --to --write").err, "--to has no value");
}

TEST_CASE("annotations stay within what GitHub shows and count the rest") {
  const Sandbox box;
  box.write("release/lib/file", "");
  std::string steps = "steps:\n";
  for (int i = 0; i < 15; ++i) steps += fmt::format("  - remove: [gone{}]\n", i);
  box.recipe(steps);
  const Strings lines =
      words(box.run("rocroot build recipe.yaml --annotations 2>&1 | grep ^::error").out, "\n");
  REQUIRE(lines.size() == 10);
  CHECK_HAS(lines[0], "file=recipe.yaml,line=6,");
  CHECK_HAS(lines[9], "6 more");
}

TEST_CASE("with stderr closed no log line lands in a download") {
  const Sandbox box;
  box.write("release/lib/file", "contents");
  box.recipe();
  const std::string tarball = box.read("release.tar.gz");
  const Server server([&](const HttpRequest& request) {
    return HttpReply{.body = tarball, .drops_after = request.count == 1 ? 50 : SIZE_MAX};
  });
  const std::string pin = box.sha256("release.tar.gz");
  box.write("recipe.yaml",
            fmt::format("rocroot: 1\nsource: {{url: '{}', sha256: {}}}", server.url("/release.tar.gz"), pin));
  box.sh("rocroot fetch recipe.yaml 2>&-");
  CHECK(box.sha256("cache/tarballs/" + pin) == pin);
}

TEST_CASE("a reader that has closed its pipe does not kill rocroot") {
  const Run run = Sandbox().run("exec 3> >(:); wait $!; rocroot explain link-loop >&3");
  CHECK(run.status == 0);
  CHECK(run.err.empty());
}

}  // namespace rocroot
