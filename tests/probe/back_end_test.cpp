// A project passes just where the real `clang -c` succeeds, which gives each right answer here.
#include "probe/hip_project.h"
#include "probe/project/ir_text.h"

namespace rocroot {
namespace {

constexpr std::string_view gpu_prelude = R"(#include <hip/hip_runtime.h>
#define __shared__ __attribute__((shared))
#define KERNEL __global__ void k(volatile int* p)
)";

size_t compiled_in_full(const Run& run) { return run.json()["projects"][0].value("in_full", 0); }

}  // namespace

TEST_CASE("faults that only the back end or the device linker rejects get the compiler's verdict") {
  const Strings sources{
      R"(KERNEL { asm volatile("v_mac_f32 %0, %1, %1" : "=v"(*p) : "v"(p[1])); })",
      R"(KERNEL { asm volatile("no_such_instruction"); })",
      R"(KERNEL { int never = 0; if (never) asm volatile("no_such_instruction"); })",
      R"(__device__ void f() { asm volatile("again: s_nop 0"); } KERNEL { f(); f(); })",
      R"(KERNEL { asm volatile("s_nop %0" : : "n"(*p)); })",
      R"(asm(".no_such_directive");)",
      "KERNEL { __shared__ volatile int t[20000]; *p = t[*p]; }",
      R"(struct S { char c; double d; };
         __device__ char f(int i) { __shared__ volatile S s[3000]; return s[i].c; }
         KERNEL { __shared__ volatile int t[5000]; *p = t[*p] + f(*p); })",
      R"(__shared__ volatile int t[9000], u[9000]; __device__ int f(int i) { return t[i]; }
         __device__ int (*volatile chosen)(int); __global__ void choose() { chosen = f; }
         KERNEL { *p = chosen(*p) + u[*p]; })",
      "KERNEL { volatile int own[70000]; *p = own[*p]; }",
      "KERNEL { __builtin_amdgcn_buffer_wbinvl1(); }",
      "KERNEL { *p = __builtin_sin(*p); }",
      "__device__ int absent(); KERNEL { *p = absent(); }",
      "extern __device__ int absent; KERNEL { *p = absent; }",
      "__device__ int absent(); KERNEL { int never = 0; if (never) absent(); }",
      R"(__device__ __attribute__((error("no"), noinline)) void f() { asm volatile(""); } KERNEL { f(); })",
      R"(void host() { asm("no_such_instruction"); })",
  };
  const Sandbox box;
  tiny_release(box);
  Strings commands;
  for (size_t i = 0; i < sources.size(); ++i) {
    box.write(fmt::format("{:02}.hip", i), std::string(gpu_prelude) + sources[i]);
    commands.push_back(hip_command(fmt::format("{:02}.hip", i), "-O2"));
  }
  write_database(box, commands);
  const Strings expected = words(box.sh(R"(for file in *.hip; do for pass in host gfx1030; do
    side=--cuda-host-only; [ $pass = host ] || side="--cuda-device-only --offload-arch=$pass"
    LLVM_DISABLE_SYMBOLIZATION=1 clang-15 -x hip $side -O2 -nogpulib -nogpuinc -fno-crash-diagnostics -Irelease/include \
      -c -o out.o $file 2>/dev/null || echo $file $pass
  done; done)"),
                                 "\n");
  REQUIRE(expected.size() >= 13);
  CHECK(failed_passes(check_project(box, "--targets gfx1030")) == expected);
}

TEST_CASE("sound assembly, intrinsics and shared memory need no full compile") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip", std::string(gpu_prelude) + R"(
template <int N> __global__ void tile(int* p) {
  __shared__ int t[N];
  asm volatile("v_add_u32 %0, %1, %1" : "=v"(t[*p]) : "v"(p[1]));
  __atomic_fetch_add(p, __builtin_amdgcn_ds_bpermute(t[0], *p) + __builtin_fabsf(*p), __ATOMIC_RELAXED);
}
template __global__ void tile<10000>(int*);
template __global__ void tile<12000>(int*);)");
  write_database(box, {hip_command("a.hip", "-O2")});
  const Run run = check_project(box, "--targets gfx90a");
  REQUIRE_EXIT(run, 0);
  CHECK(compiled_in_full(run) == 0);
}

TEST_CASE("an instruction is set apart even if its values are named like types") {
  const IrSurvey survey = survey_ir(
      "%1 = type { i8 }\ndefine void @f(i32 %1) {\n"
      "  %2 = call range(i64 0, 9) i32 @llvm.abs.i32(i32 noundef %1, i1 true), !dbg !3\n}");
  REQUIRE(survey.instructions.size() == 1);
  CHECK_HAS(module_of({*survey.instructions.begin()}), "define i32 @lone0(i32 %a0)");
}

TEST_CASE("a warning of the optimizer fails a project only under -Werror") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip",
            std::string(gpu_prelude) + "KERNEL {\n#pragma clang loop unroll(full)\nwhile (*p) {}\n}");
  box.write("b.cpp", "#include <hip/hip_version.h>\nstatic void unused() {}");
  for (const std::string flags : {"-O2 -Wall", "-O2 -Wall -Werror"}) {
    write_database(box, {hip_command("a.hip", flags), "g++ " + flags + " -c b.cpp"});
    const Strings expected = has(flags, "error") ? Strings{"a.hip gfx90a", "b.cpp host"} : Strings();
    CHECK(failed_passes(check_project(box, "--targets gfx90a")) == expected);
  }
}

TEST_CASE("relocatable device code may call another file, and the report says that no link was checked") {
  const Sandbox box;
  tiny_release(box);
  box.write("a.hip", std::string(gpu_prelude) + "__device__ int elsewhere(); KERNEL { *p = elsewhere(); }");
  write_database(box, {hip_command("a.hip", "-fgpu-rdc")});
  CHECK_HAS(box.sh("rocroot probe release --project . --targets gfx90a"),
            "not checked: the device link of 1 file");
}

}  // namespace rocroot
