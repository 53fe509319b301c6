// `rocroot kernels`, against what clang and LLVM's tools say of the same code.
#include <random>

#include "probe/hip_project.h"
#include "support/gpu_code.h"

namespace rocroot {
namespace {

// On gfx1100 `multiply` uses the matrix unit. Elsewhere it traps, `fails` calls a function that does, and
// `skipped` is empty. `checked` traps only sometimes, and `absent` everywhere.
constexpr std::string_view guarded_kernels = R"(
typedef _Float16 Halves __attribute__((ext_vector_type(16)));
typedef float Floats __attribute__((ext_vector_type(8)));
[[noreturn]] DEVICE __attribute__((noinline)) void no_device_code() { __builtin_trap(); }
#ifdef __gfx1100__
#define MATRIX(otherwise) *c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[0], a[1], *c)
#else
#define MATRIX(otherwise) otherwise
#endif
extern "C" {
GLOBAL void multiply(Halves* a, Floats* c) { MATRIX(__builtin_trap()); }
GLOBAL void fails(Halves* a, Floats* c) { MATRIX(no_device_code()); }
GLOBAL void skipped(Halves* a, Floats* c) { MATRIX(); }
GLOBAL void checked(float* p) { if (p[0] > 0) __builtin_trap(); p[1] += 1; }
GLOBAL void absent() { __builtin_trap(); }
})";

constexpr std::string_view needy_kernel =
    R"(extern "C" GLOBAL __attribute__((amdgpu_num_vgpr(24))) void needy(volatile int* p) {
  int held[64];
  _Pragma("unroll") for (int i = 0; i < 64; ++i) held[i] = p[i];
  SHARED volatile int tile[1000];
  _Pragma("unroll") for (int i = 0; i < 64; ++i) p[tile[i]] = held[i];
})";

// "multiply gfx1100" for each kernel that has the field.
Strings kernels_with(const Run& run, const char* field = "name") {
  Strings kernels;
  const Json report = run.json();
  for (const Json& kernel : report["kernels"]) {
    if (kernel.contains(field))
      kernels.push_back(kernel["name"].get<std::string>() + " " + kernel["target"].get<std::string>());
  }
  std::sort(kernels.begin(), kernels.end());
  return kernels;
}

size_t widest_line(std::string_view text) {
  size_t widest = 0;
  for (const std::string_view line : split(text, '\n')) widest = std::max(widest, line.size());
  return widest;
}

}  // namespace

TEST_CASE("kernels gives llvm-readelf's figures however the code is packed") {
  const Sandbox box;
  box.write("k.hip", needy_kernel);
  const std::string code = code_object(box, "k.hip", "gfx90a");
  library_with_bundles(box, "release/lib/libplain.so", {bundle_of_code(box, {{"gfx90a", code}})});
  library_with_bundles(box, "release/lib/libpacked.so",
                       {bundle_of_code(box, {{"gfx90a", code}}, "--compress")});
  box.sh("cp bundle release/lib/bundled.co; cp gfx90a.co release/lib/loose.hsaco");
  split_library(box, "libsplit.so", {"gfx90a"});
  box.write("release/.kpack/libsplit_gfx90a.kpack", kpack_of_code("stage/libsplit.so", "gfx90a", code));
  box.sh("tar -czf release.tar.gz -C release .");

  const std::string notes = box.sh("llvm-readelf-19 --notes gfx90a.co | tr -s ' '");
  for (const char* input : {"release", "release.tar.gz"}) {
    const Json kernels = box.report(fmt::format("kernels {}", input)).json()["kernels"];
    Strings files;
    for (const Json& kernel : kernels) {
      files.push_back(kernel["file"]);
      for (const auto& [ours, theirs] : {std::pair("vgpr", "vgpr_count"),
                                         {"sgpr", "sgpr_count"},
                                         {"vgpr_spills", "vgpr_spill_count"},
                                         {"scratch", "private_segment_fixed_size"},
                                         {"lds", "group_segment_fixed_size"}}) {
        CHECK(kernel[ours] > 0);
        CHECK_HAS(notes, fmt::format(".{}: {}\n", theirs, kernel[ours].get<int>()));
      }
    }
    CHECK(files == Strings{"lib/libsplit.so", "lib/bundled.co", "lib/libpacked.so", "lib/libplain.so",
                           "lib/loose.hsaco"});
  }
  CHECK(kernels_with(box.report("kernels gfx90a.co")) == Strings{"needy gfx90a"});
  CHECK_HAS(box.run("rocroot kernels release/lib/libsplit.so").err, "its code is in kpacks");
  CHECK_HAS(box.run("rocroot kernels release --targets gfx1100").err, "holds no GPU code for gfx1100");
}

TEST_CASE("kernels reads every note of a file that was linked from several") {
  const Sandbox box;
  for (const char* name : {"one", "other"}) {
    box.write("k.hip", fmt::format("extern \"C\" GLOBAL void {}(int* p) {{ p[0] = p[1]; }}", name));
    box.sh(fmt::format("clang-19 {0} -cuid={1} --offload-arch=gfx90a -S -Xclang -emit-obj k.hip -o {1}.o",
                       bare_hip_flags, name));
  }
  box.sh("ld.lld-19 -shared -z muldefs one.o other.o -o both.co");
  CHECK(kernels_with(box.report("kernels both.co")) == Strings{"one gfx90a", "other gfx90a"});
}

// clang 19 works it out for the largest block alone, and later ones for the best. Those are the same where
// the largest block can fill a compute unit. bench/check_kernels.py tries the other sizes with a later clang.
TEST_CASE("occupancy is what clang's remark says") {
  const Sandbox box;
  std::mt19937 random(26);
  for (const auto& [target, flags] : {std::pair("gfx906", ""),
                                      {"gfx90a", ""},
                                      {"gfx942", ""},
                                      {"gfx1010", ""},
                                      {"gfx1030", "-mcumode"},
                                      {"gfx1100", ""},
                                      {"gfx1102", ""},
                                      {"gfx1201", "-mwavefrontsize64"}}) {
    std::string source;
    for (int i = 0; i < 25; ++i) {
      source += fmt::format(
          R"(extern "C" GLOBAL __attribute__((amdgpu_flat_work_group_size(1, 256){})) void k{}(int i) {{
        SHARED volatile char tile[{}]; tile[i] = 1; asm volatile("" ::: "v{}", "s{}"); }})",
          i % 5 == 0 ? ", amdgpu_waves_per_eu(1, 5)" : "", i, i % 2 == 0 ? 1 : 1 + random() % 40000,
          random() % (i % 3 == 0 ? 256 : 64), 8 + random() % 90);
    }
    box.write("k.hip", source);
    code_object(box, "k.hip", target, std::string(flags) + " -Rpass-analysis=kernel-resource-usage");
    const std::string remarks = box.read("remarks");
    const Json kernels = box.report(fmt::format("kernels {0}.co --targets {0}", target)).json()["kernels"];
    REQUIRE(kernels.size() == 25);
    for (const Json& kernel : kernels) {
      INFO(kernel);
      const std::string_view own = after(remarks, "Name: " + kernel["name"].get<std::string>() + " ");
      CHECK(kernel["occupancy"].dump() == before(after(own, "[waves/SIMD]: "), " "));
    }
  }
}

TEST_CASE("kernels --uses counts what llvm-objdump prints and the report counts kernels that only trap") {
  const Sandbox box;
  box.write("k.hip", guarded_kernels);
  library_of_source(box, "libk.so", "k.hip", {"gfx1100", "gfx1151"});
  CHECK(kernels_with(box.report("kernels libk.so --uses 'v_wmma*'")) ==
        Strings{"fails gfx1100", "multiply gfx1100", "skipped gfx1100"});
  CHECK(kernels_with(box.report("kernels libk.so --uses s_sethalt --targets gfx1151")).empty());

  const Json all = box.report("kernels libk.so --uses '*' --targets gfx1100").json()["kernels"];
  REQUIRE(all.size() == 5);
  for (const Json& kernel : all) {
    Json counts;
    const std::string listing = box.sh(
        fmt::format("llvm-objdump-19 --disassemble-symbols={} gfx1100.co | grep -oP '(^\\t|:: )\\K\\w+'",
                    kernel["name"].get<std::string>()));
    for (const std::string& name : words(listing))
      counts[name] = counts.contains(name) ? counts[name].get<int>() + 1 : 1;
    // The tool also prints the padding after the kernel.
    Json ours = kernel["uses"];
    for (const char* padding : {"s_nop", "s_code_end"}) {
      counts.erase(padding);
      ours.erase(padding);
    }
    CHECK(ours == counts);
  }

  CHECK(kernels_with(box.report("kernels libk.so"), "only_traps") ==
        Strings{"absent gfx1100", "absent gfx1151", "fails gfx1151", "multiply gfx1151"});
  CHECK_HAS(box.sh("rocroot kernels libk.so"),
            "do work on another\n  - fails on gfx1151\n  - multiply on gfx1151\n\n");
}

TEST_CASE("instructions of a GPU that no LLVM knows are not checked") {
  const Sandbox box;
  box.write("k.hip", needy_kernel);
  const std::string code = code_object(box, "k.hip", "gfx1100");
  const std::string bundle = bundle_of_code(box, {{"gfx1100", code}, {"gfx1101", code}});
  library_with_bundles(box, "release/lib/libk.so", {replace_all(bundle, "gfx1101", "gfx1999")});
  const Run some = box.report("kernels release --uses s_endpgm");
  REQUIRE_EXIT(some, 0);
  CHECK(kernels_with(some) == Strings{"needy gfx1100"});
  CHECK_HAS(some.json()["not_checked"].dump(), "gfx1999: no LLVM here knows the GPU");
  CHECK(box.report("kernels release --uses s_endpgm --targets gfx1100,gfx1999").status == 2);

  const std::string without_llvm =
      "ROCROOT_LIBLLVM=/nonexistent rocroot kernels --format json --targets gfx1100 --uses s_endpgm ";
  CHECK_HAS(box.run(without_llvm + "release").err, "there is no libLLVM");
  box.sh("mkdir -p release/lib/llvm/lib; cp /usr/lib/*/libLLVM.so.19.1 release/lib/llvm/lib");
  CHECK(kernels_with(box.run(without_llvm + "release")) == Strings{"needy gfx1100"});
}

TEST_CASE("a crash of LLVM's disassembler costs only the instructions") {
  const Sandbox box;
  box.write("k.hip", needy_kernel);
  code_object(box, "k.hip", "gfx1100");
  box.library("libcrashes.so",
              {.source = "__attribute__((constructor)) void crash(void) { __builtin_trap(); }"});
  const Run run =
      box.run("ulimit -c 0; ROCROOT_LIBLLVM=$PWD/libcrashes.so rocroot kernels gfx1100.co --format json");
  CHECK(kernels_with(run) == Strings{"needy gfx1100"});
  CHECK_HAS(run.json()["not_checked"].dump(), "crashed");
}

TEST_CASE("a damaged code object is a finding and the others are still listed") {
  const Sandbox box;
  box.write("k.hip", needy_kernel);
  const std::string sound = code_object(box, "k.hip", "gfx1100");
  const std::string code = code_object(box, "k.hip", "gfx90a");
  for (const std::string& damaged :
       {code.substr(0, code.size() / 2), replace_all(code, ".vgpr_count", ".vgpr_c\xffunt"),
        replace_all(code, "amdhsa.kernels\x91", "amdhsa.kernels\x9f"), std::string(code.size(), 'x')}) {
    library_with_bundles(box, "libk.so", {bundle_of_code(box, {{"gfx1100", sound}, {"gfx90a", damaged}})});
    const Run run = box.report("kernels libk.so");
    CHECK(run.status == 1);
    CHECK(run.found("elf-damaged") == Strings{"error libk.so"});
    CHECK(of_findings(run, "target") == Strings{"gfx90a"});
    CHECK(kernels_with(run) == Strings{"needy gfx1100"});
  }
}

TEST_CASE("reports on many GPUs fit a terminal") {
  const Sandbox box;
  box.write("k.hip", needy_kernel);
  const std::string code = code_object(box, "k.hip", "gfx1100");
  std::map<std::string, std::string> by_target;
  const Strings gpus = words(
      box.sh("echo gfx90{0,6,8,a} gfx942 gfx101{0..2} gfx103{0..6} gfx110{0..3} gfx115{0..2} gfx120{0,1}"));
  for (const std::string& gpu : gpus) by_target[gpu] = code;
  library_with_bundles(box, "release/lib/liball.so", {bundle_of_code(box, by_target)});
  by_target.erase("gfx1151");
  library_with_bundles(box, "release/lib/libmost.so", {bundle_of_code(box, by_target)});

  const std::string audit = box.sh("rocroot audit release");
  CHECK(widest_line(audit) <= 100);
  CHECK_HAS(audit, "lib/libmost.so  bundle  all but gfx1151\n");
  const std::string kernels = box.sh("rocroot kernels release");
  CHECK(widest_line(kernels) <= 100);
  CHECK(split(kernels, '\n').size() < 20);
  CHECK_HAS(kernels, "47 kernels for 24 targets");
}

}  // namespace rocroot
