// `bundle` and `add` turn the user's build into a folder that runs wherever it is moved.
#include "product/products.h"

namespace rocroot {
namespace {

constexpr const char* bundle_app = "bundle app --with release --targets gfx90a -o dist";

void app_with_plug_in(const Sandbox& box) {
  tiny_rocm(box);
  box.library("app/plugins/libgpu.so", user_of_hip("start", ""));
  box.program("app/bin/app", {.source = R"(#include <dlfcn.h>
      int main(int n, char** v) {
        void* plug_in = dlopen(v[1], RTLD_NOW);
        return plug_in ? ((int (*)(void))dlsym(plug_in, "start"))() : 98;
      })",
                              .runpath = ""});
  box.write("app/README", "text");
}

}  // namespace

TEST_CASE("a bundled folder runs after a move and keeps its own ROCm") {
  const Sandbox box;
  app_with_plug_in(box);
  tiny_rocm(box, "other", 5);
  const std::string before = box.sh("find app release -type f -exec sha256sum {} +");
  REQUIRE_EXIT(box.report(bundle_app), 0);
  CHECK(box.sh("find app release -type f -exec sha256sum {} +") == before);
  CHECK(box.exists("dist/README"));
  CHECK_FALSE(box.exists("dist/lib/libhiprand.so.1"));
  box.sh("rocroot verify dist; rocroot audit dist --strict; ls dist/*.cdx.json");
  CHECK_HAS(box.run(std::string("rocroot ") + bundle_app).err, "up to date");

  box.sh("mv dist 'moved away'; rm -r release");
  CHECK(box.run("LD_LIBRARY_PATH=other/lib 'moved away/bin/app' './moved away/plugins/libgpu.so'").status ==
        0);
}

TEST_CASE("a product is packed smaller than a sysroot of the same files") {
  const Sandbox box;
  box.sh("mkdir -p release/share; cp -L /usr/lib/*/libstdc++.so.6 release/share/data; cp -r release app");
  box.recipe("outputs: {sdk: {archive: tar.zst}, app: {add: [app], archive: tar.zst}}");
  box.sh("rocroot build recipe.yaml; tar -xOf out/app.tar.zst share/data | cmp - app/share/data");
  CHECK(box.read("out/app.tar.zst").size() < box.read("out/sdk.tar.zst").size() * 95 / 100);
}

TEST_CASE("a bundle is the same from a tarball and a folder and by a recipe") {
  const Sandbox box;
  app_with_plug_in(box);
  box.recipe(
      "outputs: {app: {add: [app], targets: [gfx90a]}, flat: {add: [{from: app, into: own}], layout: flat}}");
  box.sh(R"(rocroot build recipe.yaml
      for release in release release.tar.gz recipe.yaml; do
        rocroot bundle app --with $release --targets gfx90a -o dist/
        diff -r -x .rocroot -x '*.cdx.json' dist out/app
      done
      out/flat/own/bin/app out/flat/own/plugins/libgpu.so)");
  CHECK(box.exists("out/flat/libamdhip64.so.6"));
}

TEST_CASE("other libraries are copied from the host unless they are excluded") {
  const Sandbox box;
  tiny_rocm(box);
  box.library("system/usr/lib/libinner.so.2.1", user_of_hip("inner", ""));
  box.link("system/usr/lib/libinner.so.2", "/usr/lib/libinner.so.2.1");
  box.library("stub/libinner.so.2");
  box.library("system/opt/x/libouter.so.1", {.source = "int inner(void); int outer(void) { return inner(); }",
                                             .needs = {"stub/libinner.so.2"},
                                             .runpath = ""});
  box.library("system/usr/lib/python3/site-packages/torch/libtorch.so");
  box.program("app", {.source = "int outer(void); int main(void) { return outer(); }",
                      .needs = {"system/opt/x/libouter.so.1",
                                "system/usr/lib/python3/site-packages/torch/libtorch.so"},
                      .runpath = "/opt/x:/usr/lib/python3/site-packages/torch"});
  box.sh("cp -L /lib64/ld-linux-x86-64.so.2 /lib/x86_64-linux-gnu/libc.so.6 system/usr/lib");

  const Run copied = box.report(std::string(bundle_app) + " --host system");
  REQUIRE_EXIT(copied, 0);
  CHECK(copied.json().at("outputs")[0].at("copied_from_host").size() == 2);
  CHECK(copied.found("needed-missing") == Strings{"warning app"});
  CHECK_FALSE(box.exists("dist/lib/libtorch.so"));
  CHECK(box.run("LD_LIBRARY_PATH=system/usr/lib/python3/site-packages/torch dist/app").status == 0);

  const Run excluded =
      box.report(std::string(bundle_app) + " --host system --exclude 'libinner*' --exclude libtorch.so");
  REQUIRE_EXIT(excluded, 0);
  CHECK(excluded.found("needed-missing").empty());
  CHECK(box.sh("ls dist/lib") == "libouter.so.1");
}

TEST_CASE("the links of the user's folder work once it is bundled") {
  const Sandbox box;
  tiny_rocm(box);
  box.library("elsewhere/libown.so", user_of_hip("own"));
  box.link("app/libown.so", "../elsewhere/libown.so");
  box.link("app/absolute.so", box / "app/libown.so");
  box.library("app/libinner.so.1.2", {.soname = "libinner.so.1"});
  box.library("app/libouter.so", {.needs = {"app/libinner.so.1.2"}, .runpath = ""});
  box.write("app/data/model", "");
  box.link("app/model", box / "app/data/model");
  REQUIRE_EXIT(box.report(bundle_app), 0);
  box.sh("rm -r elsewhere app");
  CHECK(box.loads("dist/libown.so"));
  CHECK(box.loads("dist/absolute.so"));
  CHECK(box.loads("dist/libouter.so"));
  CHECK(box.link_target("dist/model") == "data/model");
}

TEST_CASE("a library that the user's program opens by name is bundled") {
  const Sandbox box;
  tiny_rocm(box);
  box.program("app", {.source = R"(#include <dlfcn.h>
      int main(void) {
        void* hip = dlopen("libamdhip64.so.7", RTLD_NOW);
        return ((int (*)(void))dlsym(hip ? hip : dlopen("libamdhip64.so", RTLD_NOW), "hipInit"))();
      })",
                      .runpath = ""});
  REQUIRE_EXIT(box.report(std::string(bundle_app) + " --closure libhiprand.so"), 0);
  CHECK(box.run("dist/app").status == 0);
  CHECK(box.exists("dist/lib/libhiprand.so.1"));
}

TEST_CASE("comgr is loaded along with a library that has its own copy of the C++ runtime's state") {
  const Sandbox box;
  app_with_plug_in(box);
  const auto needs_of_hip = [&] {
    REQUIRE_EXIT(box.report(bundle_app), 0);
    return box.sh("dist/bin/app dist/plugins/libgpu.so; readelf -d dist/lib/libamdhip64.so.6");
  };
  CHECK_LACKS(needs_of_hip(), "libamd_comgr");
  library_with_bundles(box, "app/plugins/libstatic.so", {offload_bundle(box, {"gfx90a", "gfx1030"})},
                       {.source = "void __once_proxy(void) {}"});
  CHECK_HAS(needs_of_hip(), "Shared library: [libamd_comgr.so.3]");
}

TEST_CASE("bundle refuses bad input and loses nothing") {
  const Sandbox box;
  app_with_plug_in(box);
  const auto refusal = [&](const std::string& arguments) {
    const Run run = box.run("rocroot bundle --targets gfx90a " + arguments);
    CHECK(run.status == 2);
    return run.err;
  };
  box.write("taken/notes", "mine");
  const std::string before = box.sh("find app release taken | sort");
  CHECK_HAS(refusal("app -o app/dist --with release"), "inside its input");
  CHECK_HAS(refusal("app -o app --with release"), "would replace");
  CHECK_HAS(refusal("app/bin/app -o app --with release"), "would replace");
  CHECK_HAS(refusal("app -o release --with release"), "would replace");
  CHECK_HAS(refusal("app -o taken --with release"), "holds notes");
  CHECK_HAS(refusal("absent -o dist"), "absent does not exist");
  CHECK(box.sh("find app release taken | sort") == before);

  box.library("seven/libamdhip64.so.7");
  box.library("app/libnew.so", {.needs = {"seven/libamdhip64.so.7"}});
  const Run other_rocm = box.report(bundle_app);
  CHECK(other_rocm.found("needed-missing") == Strings{"error libnew.so"});
  CHECK_HAS(other_rocm.out, "this release has libamdhip64.so.6 instead");
  CHECK_FALSE(box.exists("dist"));
}

TEST_CASE("the report of a runtime says that LD_LIBRARY_PATH can displace its libraries") {
  const Sandbox box;
  app_with_plug_in(box);
  box.recipe("outputs: {runtime: {closure: [libamdhip64.so]}, app: {add: [app]}}");
  CHECK_HAS(box.sh("rocroot build recipe.yaml --output runtime"), "LD_LIBRARY_PATH");
  CHECK_LACKS(box.sh("rocroot build recipe.yaml --output app"), "LD_LIBRARY_PATH");
}

TEST_CASE("a flat closure may start from a program") {
  const Sandbox box;
  tiny_rocm(box);
  box.program("release/bin/tool", user_of_hip("main", "$ORIGIN/../lib"));
  REQUIRE_EXIT(box.build("outputs: {flat: {closure: [bin/tool], layout: flat}}"), 0);
  CHECK(box.run("out/flat/tool").status == 0);
}

}  // namespace rocroot
