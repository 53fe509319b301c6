// Holds the docs, schemas, shipped files and packages to the code.
#include "analysis/checks/audit.h"
#include "base/listing.h"
#include "support/fixtures.h"
#include "transform/steps/steps.h"

namespace rocroot {
namespace {

std::string project_file(const std::string& path) {
  return read_file(fs::path(ROCROOT_SOURCE) / path, UINT32_MAX);
}

Run validate(const Sandbox& box, const std::string& schema, const std::string& file) {
  return box.run(
      fmt::format("python3 -W ignore -m jsonschema -i {} $SOURCE/manifests/{}.schema.json 2>&1 | cut -c-300",
                  file, schema));
}

}  // namespace

TEST_CASE("each folder includes only the folders that it declares") {
  std::map<std::string, Strings> allowed;
  // CMake lists a folder after those that it uses.
  for (const std::string& pair : words(ROCROOT_FOLDER_USES)) {
    const std::string folder(before(pair, ":"));
    const std::string used(after(pair, ":"));
    add_once(allowed[folder], folder);
    append(allowed[folder], Strings(allowed[used]));
  }
  // The phantom is C, and shares one header with the code that reads its records.
  for (const char* folder : {"phantom", "run"}) allowed[folder].emplace_back("phantom");
  const std::map<std::string, std::string> library_owners{
      {"<archive", "formats"}, {"<llvm/", "formats"}, {"<clang-c/", "formats"}, {"<CLI/", "cli"}};

  const fs::path sources = fs::path(ROCROOT_SOURCE) / "src";
  for (const Listed& file : list_folder(sources)) {
    if (!file.path.ends_with(".h") && !file.path.ends_with(".cpp")) continue;
    const std::string folder(before(file.path, "/"));
    for (const std::string& line : words(project_file("src/" + file.path), "\n")) {
      INFO(file.path << ": " << line);
      if (line.starts_with("#include \"")) CHECK(contains(allowed[folder], before(after(line, "\""), "/")));
      for (const auto& [header, owner] : library_owners) {
        if (line.starts_with("#include " + header) && !has(line, "<llvm/Demangle/")) CHECK(folder == owner);
      }
    }
  }
  CHECK_FALSE(contains(allowed["analysis"], "formats"));
  CHECK_FALSE(contains(allowed["report"], "analysis"));
}

TEST_CASE("the reference lists every command and option and step and check") {
  const Sandbox box;
  const std::string commands = project_file("docs/commands.md");
  for (const std::string& word :
       words(box.sh("for c in $(rocroot manual | sed -n 's/^.SS //p'); do echo \"\\`$c\"; rocroot $c --help "
                    "| grep -oE '^ +(-., *)?--[a-z0-9-]+' | grep -o -- '--.*'; done"))) {
    CHECK(has(commands, word));
  }
  for (const StepKind& step : step_kinds())
    CHECK(has(project_file("docs/recipes.md"), fmt::format("| `{}` |", step.name)));
  for (const std::string& name : check_names()) {
    INFO(name);
    CHECK_HAS(box.sh("rocroot explain " + name), "How to fix it");
    CHECK(has(project_file("docs/checks.md"), "`" + name + "`"));
  }
}

TEST_CASE("the schemas know every check") {
  for (const char* schema : {"recipe", "report"}) {
    const std::string text = project_file(fmt::format("manifests/{}.schema.json", schema));
    for (const std::string& name : check_names()) {
      INFO(schema << " lacks " << name);
      CHECK(has(text, '"' + name + '"'));
    }
  }
}

TEST_CASE("the shipped recipes parse and fit the recipe schema") {
  const Sandbox box;
  const Strings recipes = words(box.sh("ls $SOURCE/recipes/*.yaml " ROCROOT_SAMPLE "/recipe.yaml"));
  REQUIRE(recipes.size() == 6);
  for (const std::string& recipe : recipes) {
    INFO(recipe);
    if (!has(recipe, "sample"))
      CHECK_HAS(box.run("rocroot fetch --offline " + recipe).err, "not in the cache");
    box.sh("python3 -c 'import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)))' >r.json <" +
           recipe);
    REQUIRE_EXIT(validate(box, "recipe", "r.json"), 0);
  }
  box.sh("sed -i s/targets/tragets/ r.json");
  CHECK(validate(box, "recipe", "r.json").status == 1);
}

TEST_CASE("manifests and reports fit their schemas") {
  const Sandbox box;
  box.sh("rocroot build " ROCROOT_SAMPLE
         "/recipe.yaml --format json >build.json; rocroot audit out/runtime --format json >audit.json\n"
         "! rocroot diff out/sysroot out/runtime --format json >diff.json; ! rocroot verify . --format json "
         ">error.json\n"
         "rocroot why out/runtime libamd_comgr.so --format json >why.json");
  REQUIRE_EXIT(validate(box, "report", "build.json -i audit.json -i diff.json -i error.json -i why.json"), 0);
  REQUIRE_EXIT(validate(box, "manifest", "out/sysroot/.rocroot/manifest.json"), 0);
  CHECK(validate(box, "manifest", "build.json").status == 1);
}

TEST_CASE("the stored sample manifest opens whole") {
  const std::string path = ROCROOT_SOURCE "/manifests/sample.manifest.json.zst";
  const Sandbox box;
  box.sh("rocroot audit " + path + " --manifest again.json");
  CHECK(Json::parse(box.sh("zstd -dc " + path)) == Json::parse(box.read("again.json")));
}

TEST_CASE("the packages hold a working rocroot with its manual and completion") {
  const Sandbox box;
  const std::string shown = box.sh(
      "cpack --config " ROCROOT_BUILD
      "/CPackConfig.cmake -B packages >&2; dpkg -x packages/*.deb root; dpkg -f packages/*.deb Depends\n"
      "tar -tf packages/*.tar.gz; root/usr/bin/rocroot explain exec-stack; . "
      "root/usr/share/bash-completion/completions/rocroot\n"
      "COMP_WORDS=(rocroot audit --base) COMP_CWORD=2; _rocroot; echo \"${COMPREPLY[@]}\"");
  for (const char* part : {"libarchive", "bin/rocroot", "libexec/rocroot/libphantom.so", "man1/rocroot.1",
                           "recipe.schema.json", "glibc 2.41", "--baseline"})
    CHECK_HAS(shown, part);
}

}  // namespace rocroot
