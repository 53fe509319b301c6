// What users stored with an earlier rocroot still opens, whole. Each folder of tests/data has the files of
// one release.
#include "support/fixtures.h"

namespace rocroot {
namespace {

// Catch runs the calling test once for each folder.
void copy_stored_files(const Sandbox& box) {
  const std::string folder = GENERATE("format-1", "format-1-rocroot-0.2");
  box.sh(fmt::format("cp -r $SOURCE/tests/data/{}/* .", folder));
}

}  // namespace

TEST_CASE("a stored manifest is written back with all that it held") {
  const Sandbox box;
  copy_stored_files(box);
  box.sh("rocroot audit manifest.json --manifest again.json");
  CHECK(Json::parse(box.read("again.json")) == Json::parse(box.read("manifest.json")));
}

TEST_CASE("a stored manifest differs in nothing that breaks from its own release") {
  const Sandbox box;
  copy_stored_files(box);
  const Run run = box.report("diff manifest.json recipe.yaml");
  const Json report = run.json();
  INFO(run.out);
  CHECK(run.status == 0);
  CHECK(report.at("changes").empty());
}

TEST_CASE("a stored baseline hides the findings that it lists") {
  const Sandbox box;
  copy_stored_files(box);
  const std::string audit =
      box.exists("core-2.0.0.tar.gz") ? "audit core-2.0.0.tar.gz" : "audit release-1.0.0.tar.gz";
  REQUIRE(box.report(audit).found("needed-missing").size() == 1);
  CHECK(box.report(audit + " --baseline baseline.json").json().at("findings").empty());
}

TEST_CASE("a stored recipe builds over its stored outputs and agrees with its kernel records") {
  const Sandbox box;
  copy_stored_files(box);
  box.sh(
      "mv published out; mv out/rocroot-archives out/.rocroot-archives; mkdir out/runtime; tar -C "
      "out/runtime -xf out/runtime.tar.gz\n"
      "rocroot verify out/runtime");
  // The records name the build of clang 15 that made them, and this machine may have another.
  box.sh(
      "rocroot probe --compiler clang-15 --targets gfx90a --kernel fill.hip --records now.json "
      "--update-records");
  Json records = Json::parse(box.read("records.json"));
  records["compiler"] = Json::parse(box.read("now.json")).at("compiler");
  box.write("records.json", records.dump());
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml"), 0);
}

}  // namespace rocroot
