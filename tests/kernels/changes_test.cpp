// What a new build or compiler did to the kernels: `diff --kernels`, `bump --kernels` and records.
#include <random>

#include "model/kernels/changes.h"
#include "probe/hip_project.h"
#include "support/gpu_code.h"

namespace rocroot {
namespace {

// With LATER, a dozen axpy need a few more registers, zgemm spills, and `improves` no longer does.
constexpr std::string_view changing_kernels = R"(
#define GLOBAL __attribute__((global))
template <int W> __attribute__((device, always_inline)) void reverse(volatile float* p) {
  float a[W];
  _Pragma("unroll") for (int j = 0; j < W; j++) a[j] = p[j];
  _Pragma("unroll") for (int j = 0; j < W; j++) p[j] = a[W - 1 - j];
}
template <int N> GLOBAL void axpy(float* p) { reverse<LATER ? 12 : 8>(p + N); }
#define SIX(n) template GLOBAL void axpy<n##0>(float*); template GLOBAL void axpy<n##1>(float*); \
  template GLOBAL void axpy<n##2>(float*); template GLOBAL void axpy<n##3>(float*); \
  template GLOBAL void axpy<n##4>(float*); template GLOBAL void axpy<n##5>(float*);
SIX(1) SIX(2)
GLOBAL __attribute__((amdgpu_num_vgpr(32))) void improves(float* p) { reverse<LATER ? 8 : 80>(p); }
GLOBAL __attribute__((amdgpu_num_vgpr(32))) void zgemm(float* p) { reverse<LATER ? 80 : 8>(p); }
)";

GpuCode code_with_symbols(const Strings& symbols, const std::string& target = "gfx90a",
                          const std::string& file = "lib/liba.so.1") {
  GpuCode code{file, Target(target)};
  for (const std::string& symbol : symbols)
    code.kernels.push_back({std::make_shared<const std::string>(symbol)});
  return code;
}

// The symbols that clang gives to the functions of this source, in its order.
Strings symbols_of_source(const Sandbox& box, const std::string& source) {
  box.write("names.cpp", source);
  return words(box.sh("clang-19 -S -o - names.cpp | sed -n 's/^\\t.type\\t\\(.*\\),@function/\\1/p'"));
}

}  // namespace

TEST_CASE("kernels are matched across renamed namespaces and new arguments but never by a guess") {
  const Sandbox box;
  const Strings old = symbols_of_source(box, R"(
    namespace prim { inline namespace ROCPRIM_400500_NS { struct Key {};
      void sort(Key, int) {} void sort(Key, long) {} } }
    void gains_parameter(int) {}
    namespace before { void moves() {} }
    template <class T, int N> void gains_argument() {}
    template void gains_argument<float, 8>(); template void gains_argument<float, 16>();
    template <int N> void retuned() {} template void retuned<64>();
    template <class T> void other_types() {} template void other_types<int>(); template void other_types<float>();
    template <int N> void splits() {} template void splits<1>();)");
  const Strings fresh = symbols_of_source(box, R"(
    namespace prim { inline namespace ROCPRIM_400600_NS { struct Key {};
      void sort(Key, int) {} void sort(Key, long) {} } }
    void gains_parameter(int, bool) {}
    namespace after { void moves() {} }
    template <class T, class Index, int N> void gains_argument() {}
    template void gains_argument<float, int, 8>(); template void gains_argument<float, int, 16>();
    template <int N> void retuned() {} template void retuned<128>();
    template <class T> void other_types() {} template void other_types<int>(); template void other_types<double>();
    template <int N, bool B> void splits() {} template void splits<1, true>(); template void splits<1, false>();)");
  REQUIRE(old.size() == 10);
  const std::vector before{code_with_symbols(old)};
  const std::vector now{code_with_symbols(fresh, "gfx90a:xnack-", "lib64/liba.so.2")};
  const KernelMatches matches = match_kernels(before, now);
  REQUIRE(matches.pairs.size() == 8);
  for (const KernelPair& pair : matches.pairs)
    CHECK(pair.old.kernel - before[0].kernels.data() == pair.fresh.kernel - now[0].kernels.data());
  CHECK(matches.gone.size() == 2);
  CHECK(matches.added.size() == 3);
}

TEST_CASE("the order of a kernel's copies is no change") {
  std::mt19937 random(26);
  for (int round = 0; round < 50; ++round) {
    std::vector<GpuCode> old;
    for (int copy = 0; copy < 6; ++copy) {
      GpuCode& code = old.emplace_back(
          code_with_symbols({random() % 2 == 0 ? "a" : "b"}, copy % 2 == 0 ? "gfx90a" : "gfx942"));
      const auto few = [&] { return static_cast<uint32_t>(random() % 3); };
      code.kernels[0].resources = {.vgpr = few(), .scratch = few(), .spills = few(), .occupancy = 1 + few()};
    }
    std::vector<GpuCode> fresh = old;
    std::shuffle(fresh.begin(), fresh.end(), random);
    CHECK(describe(sum_up(match_kernels(old, fresh))) == "6 compared: 0 worse");
  }
}

TEST_CASE("diff --kernels leads with what costs speed and counts the rest") {
  const Sandbox box;
  box.write("k.hip", std::string(changing_kernels) + R"(
    typedef float Floats __attribute__((ext_vector_type(4)));
    GLOBAL void multiply(float* a, Floats* c) {
      if (LATER) (*c)[0] += a[0]; else *c = __builtin_amdgcn_mfma_f32_16x16x4f32(a[0], a[1], *c, 0, 0, 0);
    }
    GLOBAL void dropped(float* p) { if (LATER) __builtin_trap(); p[0] = p[1]; }
    GLOBAL void crowded(int i) { SHARED volatile char tile[LATER ? 60000 : 100]; tile[i] = 1; })");
  library_of_source(box, "old/libk.so", "k.hip", {"gfx90a"}, "-w -DLATER=0");
  library_of_source(box, "new/libk.so", "k.hip", {"gfx90a"}, "-w -DLATER=1");

  const Run run = box.report("diff old/libk.so new/libk.so --kernels");
  REQUIRE_EXIT(run, 0);
  CHECK(run.changed("kernel-worse", "demangled") == Strings{"dropped", "multiply", "zgemm", "crowded"});
  const std::string text = box.sh("rocroot diff old new --kernels");
  CHECK(
      text.starts_with("Kernels: 17 compared: 4 worse, 1 better, 12 with a few more registers\n"
                       "  - dropped on gfx90a: it now only traps\n"
                       "  - multiply on gfx90a: matrix instructions 1 -> 0\n"
                       "  - zgemm on gfx90a: vgpr spills 0 -> "));
  CHECK_HAS(text, "\n  - crowded on gfx90a: occupancy 8 -> 4, lds 100 -> 60000\n");
  CHECK_FALSE(has(text, "axpy"));

  box.write("known.json", run.out);
  CHECK(box.report("diff old new --kernels --strict").status == 1);
  REQUIRE_EXIT(box.report("diff old new --kernels --strict --baseline known.json"), 0);
  REQUIRE_EXIT(box.report("diff new new --kernels --strict"), 0);
  CHECK_HAS(box.run("rocroot diff old new --kernels --targets gfx1100").err, "no kernel could be compared");
  box.sh("rocroot kernels new --uses 's_*' --format json >listed.json");
  REQUIRE_EXIT(
      box.run("python3 -m jsonschema -i known.json -i listed.json $SOURCE/manifests/report.schema.json"), 0);
}

TEST_CASE("bump --kernels compiles the project with both releases") {
  const Sandbox box;
  box.write("k.hip",
            "#include <hip/hip_runtime.h>\n#include <hip/hip_version.h>\n" + std::string(changing_kernels));
  write_database(box, {hip_command("k.hip", "-O2")});
  tiny_release(box);
  tiny_release(box, "later");
  box.write("release/include/hip/hip_version.h", "#define LATER 0");
  box.write("later/include/hip/hip_version.h", "#define LATER 1");
  box.sh("tar -czf later.tar.gz -C later .");
  box.recipe("targets: gfx90a");
  CHECK_HAS(box.run("rocroot bump recipe.yaml --url later.tar.gz --kernels").err, "the recipe names none");

  box.recipe("targets: gfx90a\nrequire: {projects: [compile_commands.json]}");
  const Run run = box.report("bump recipe.yaml --url later.tar.gz --kernels");
  REQUIRE_EXIT(run, 0);
  CHECK(run.changed("kernel-worse", "demangled") == Strings{"zgemm"});
  CHECK(run.json()["kernel_changes"]["compared"] == 14);

  // Only the back end rejects this.
  box.write("k.hip", box.read("k.hip") + "GLOBAL void odd() { if (LATER) asm volatile(\"v_nothing\"); }");
  CHECK(box.report("bump recipe.yaml --url later.tar.gz --kernels").status == 1);
}

TEST_CASE("findings on records name first the kernel that starts to spill") {
  const Sandbox box;
  box.write("k.hip", changing_kernels);
  const std::string probe = "probe --targets gfx90a --kernel k.hip --records k.json --compiler ";
  REQUIRE_EXIT(box.report(probe + "clang-15 --flag=-DLATER=0 --update-records"), 0);

  const Strings overruns = of_findings(box.report(probe + "clang-15 --flag=-DLATER=1"), "message");
  REQUIRE(overruns.size() == 14);
  CHECK(overruns[0].starts_with("overrun: spills 0 -> "));
  CHECK(overruns[0].ends_with(" in zgemm on gfx90a"));

  const Run stale = box.report(probe + "clang-19 --flag=-DLATER=1");
  CHECK(of_findings(stale, "message").at(0).starts_with("stale: zgemm on gfx90a: spills 0 -> "));
  CHECK(of_findings(stale, "detail") ==
        Strings{"14 compared: 1 worse, 1 better, 12 with a few more registers"});
  const Run rewritten = box.report(probe + "clang-19 --flag=-DLATER=1 --update-records");
  REQUIRE_EXIT(rewritten, 0);
  CHECK(of_findings(rewritten, "message").at(0).starts_with("rewritten: zgemm on gfx90a: spills 0 -> "));
  CHECK(of_findings(box.report(probe + "clang-19 --flag=-DLATER=1 --update-records"), "message").empty());
}

}  // namespace rocroot
