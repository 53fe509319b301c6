// `require.instructions`.
#include "probe/hip_project.h"
#include "support/gpu_code.h"

namespace rocroot {
namespace {

// The guard forgets gfx1151. The instruction is in a function that the kernel calls.
constexpr std::string_view forgetful_source = R"(
typedef _Float16 Halves __attribute__((ext_vector_type(16)));
typedef float Floats __attribute__((ext_vector_type(8)));
DEVICE __attribute__((noinline)) void step(Halves* a, Floats* c) {
#ifndef __gfx1151__
  *c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[0], a[1], *c);
#else
  (*c)[0] += a[0][0];
#endif
}
GLOBAL void multiply(Halves* a, Floats* c) { step(a, c); })";

}  // namespace

TEST_CASE("a build fails if a library lacks a required instruction for one GPU") {
  const Sandbox box;
  box.write("k.hip", forgetful_source);
  // The generic code has the instruction, but gfx1151 loads its own.
  library_of_source(box, "release/lib/libk.so.1", "k.hip", {"gfx11-generic", "gfx1151"},
                    "-mcode-object-version=6");
  box.link("release/lib/libk.so", "libk.so.1");
  const auto rule = [](const std::string& rest) {
    return "targets: [gfx1100, gfx1151]\nrequire: {instructions: [{uses: 'v_wmma*', " + rest + "}]}";
  };
  const Run failed = box.build(rule("file: libk.so"));
  CHECK(failed.status == 1);
  CHECK(of_findings(failed, "message") == Strings{"libk.so has no v_wmma* for gfx1151"});
  CHECK_FALSE(box.exists("out/sysroot"));
  CHECK(box.report("audit recipe.yaml").found("instructions") == Strings{"error libk.so"});

  CHECK(of_findings(box.build(rule("file: libother.so")), "message") ==
        Strings{"no file matches libother.so"});
  CHECK(state_of_check(box.build(rule("file: lib/libk.so.1, targets: gfx1100")), "instructions") == "passed");
  const Run unchecked = box.run("rm -r out; ROCROOT_LIBLLVM=/nonexistent rocroot build recipe.yaml");
  CHECK(unchecked.status == 2);
  CHECK_HAS(unchecked.err, "there is no libLLVM");
}

TEST_CASE("required instructions are looked for in the files that an output adds") {
  const Sandbox box;
  box.write("k.hip", forgetful_source);
  library_of_source(box, "mine/libk.so", "k.hip", {"gfx1100", "gfx1151"});
  box.library("release/lib/libbase.so");
  const std::string rule = "require: {instructions: [{file: libk.so, uses: 'v_wmma*', targets: ['gfx11*']}]}";
  for (const std::string& recipe :
       {"targets: [gfx1100, gfx1151]\noutputs: {app: {add: [mine], " + rule + "}}",
        "targets: [gfx1100, gfx1151]\noutputs: {app: {add: [mine]}}\n" + rule}) {
    CHECK(of_findings(box.build(recipe), "message") == Strings{"libk.so has no v_wmma* for gfx1151"});
    REQUIRE_EXIT(box.build(replace_all(recipe, "gfx11*", "gfx1100")), 0);
  }
}

}  // namespace rocroot
