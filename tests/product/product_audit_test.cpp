// What is not a release is a product: all its binaries must load, and it keeps its layout.
#include "product/products.h"

namespace rocroot {

TEST_CASE("a product must hold the ROCm libraries that it needs and opens") {
  const Sandbox box;
  tiny_rocm(box);
  box.program("app/bin/app", user_of_hip("main", "$ORIGIN/../lib"));
  box.sh("mkdir app/lib; cp -L release/lib/libamdhip64.so.6 app/lib; tar czf app.tar.gz app");
  const Run without_comgr = box.report("audit app");
  CHECK(without_comgr.found("dlopen-missing") == Strings{"error lib/libamdhip64.so.6"});
  CHECK(box.report("audit app.tar.gz").status == 1);

  box.sh("cp -L release/lib/libamd_comgr.so.3 app/lib");
  CHECK(box.report("audit app").json().at("findings").empty());
  box.library("stub/libtorch.so");
  box.library("app/lib/libown.so", {.needs = {"stub/libtorch.so"}});
  CHECK(box.report("audit app").found("needed-missing") == Strings{"warning lib/libown.so"});
  box.library("app/lib/libown.so", {.needs = {"release/lib/libhiprand.so.1"}});
  CHECK(box.report("audit app").found("needed-missing") == Strings{"error lib/libown.so"});
}

TEST_CASE("a library of ROCm's is known under another name") {
  const Sandbox box;
  box.library("hashed/x.libs/librocblas-a1b2c3d4.so.4.4");
  box.library("renamed/libblas_backend.so",
              {.source = "void rocblas_create_handle(void) {} void rocblas_initialize(void) {}"});
  CHECK(box.report("audit hashed").found("device-code") ==
        Strings{"error x.libs/librocblas-a1b2c3d4.so.4.4"});
  CHECK(box.report("audit renamed").found("device-code") == Strings{"error libblas_backend.so"});
}

TEST_CASE("a library off the search path is a warning that says why") {
  const Sandbox box;
  tiny_rocm(box);
  box.library("site/plugin/libplugin.so", user_of_hip("start"));
  box.sh("cp -a release site/_rocm_sdk_core");
  box.library("stub/libgone.so");
  box.library("site/_rocm_sdk_core/lib/libunused.so", {.needs = {"stub/libgone.so"}});
  const Run run = box.report("audit site");
  CHECK(run.found("needed-unreachable") == Strings{"warning plugin/libplugin.so"});
  CHECK(run.found("needed-missing").empty());
  CHECK_HAS(run.out, "/opt/rocm/lib, which does not start from $ORIGIN");
}

TEST_CASE("a product with no ROCm is told which it needs and is audited with a release") {
  const Sandbox box;
  tiny_rocm(box);
  box.library("one/one/gpu.so", user_of_hip("start", "$ORIGIN"));
  box.library("one/one/maths.so", {.source = "double exp(double); double own(double x) { return exp(x); }"});
  const std::string wheel = pack_wheel(box, "one");
  for (const std::string& product : {wheel, std::string("one/one/gpu.so")}) {
    const Run alone = box.report("audit --strict " + product);
    REQUIRE_EXIT(alone, 0);
    CHECK_HAS(alone.out, "it takes ROCm 6 from the machine");
    REQUIRE_EXIT(box.report("audit --strict " + product + " --with release"), 0);
  }
  REQUIRE_EXIT(box.report("diff " + wheel + " " + wheel), 0);

  // A library that another wheel brings does not hide what the release lacks.
  box.library("stub/libtorch.so");
  Library beside_torch = user_of_hip("start");
  beside_torch.needs.emplace_back("stub/libtorch.so");
  box.library("beside_torch.so", beside_torch);
  box.library("release/lib/libamdhip64.so.6.4", {.soname = "libamdhip64.so.6"});
  CHECK(box.report("audit " + wheel + " --with release").found("symbol-unresolved") ==
        Strings{"error one/gpu.so"});
  CHECK(box.report("audit beside_torch.so --with release").found("symbol-unresolved") ==
        Strings{"error beside_torch.so"});
  box.sh("rm release/lib/libamdhip64*");
  CHECK(box.report("audit " + wheel + " --with release").found("needed-missing") ==
        Strings{"error one/gpu.so"});
}

TEST_CASE("used-by takes a wheel and binaries whose paths the release has too") {
  const Sandbox box;
  tiny_rocm(box);
  box.library("one/one/gpu.so", user_of_hip("start", ""));
  box.library("build/lib/libhiprand.so.1", user_of_hip("own", ""));
  box.library("filter.so", {.flags = "-Wl,--filter=libabsent.so.1"});
  REQUIRE_EXIT(box.build(fmt::format("outputs: {{a: {{used-by: [{}]}}, b: {{used-by: [build]}}}}",
                                     pack_wheel(box, "one"))),
               0);
  box.sh("diff -r -x .rocroot out/a out/b");
  CHECK(box.exists("out/a/lib/libamd_comgr.so.3"));
  CHECK(box.run("rocroot diff release release --used-by filter.so").status == 2);
}

}  // namespace rocroot
