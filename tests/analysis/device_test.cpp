// Which GPUs a library has code and data for.
#include "model/gpu/target.h"
#include "model/gpu/target_files.h"
#include "support/fixtures.h"

namespace rocroot {

TEST_CASE("a library that lacks one target is named with it") {
  const Sandbox box;
  const std::string compression = GENERATE(as<std::string>(), "", "--compress");
  fat_library(box, "release/lib/libboth.so", {"gfx90a", "gfx1100"}, compression);
  fat_library(box, "release/lib/libone.so", {"gfx90a"}, compression);
  CHECK(box.read("bundle").starts_with(compression.empty() ? "__CLANG" : "CCOB"));
  const Run run = box.report("audit release --targets gfx90a,gfx1100");
  CHECK(run.found("device-code") == Strings{"error lib/libone.so"});
  CHECK(run.json()["findings"][0]["message"] == "lib/libone.so has no code for gfx1100");
  CHECK(box.build("targets: [gfx1100]").found("device-code") == Strings{"warning lib/libone.so"});
  CHECK(box.build("targets: [gfx1100]\nrequire: {libraries: [libone.so]}").found("device-code") ==
        Strings{"error lib/libone.so"});
  REQUIRE_EXIT(box.build("targets: [gfx1100]\nrequire: {libraries: [libone.so]}\nwaive: [{check: "
                         "device-code, target: gfx1100, reason: unused}]"),
               0);
}

TEST_CASE("the bundles of several source files are all read") {
  const Sandbox box;
  fat_library(box, "unused.so", {"gfx90a"}, "--compress");
  box.sh("cp bundle joined; truncate -s %4096 joined");
  fat_library(box, "unused.so", {"gfx1100"});
  box.sh("cat bundle >>joined");
  library_with_section(box, "release/lib/liba.so", ".hip_fatbin", "joined");
  CHECK(box.report("audit release").json()["device_code"][0]["targets"] == Json{"gfx1100", "gfx90a"});
}

TEST_CASE("targets match as the HIP runtime matches them") {
  const std::vector<std::tuple<Strings, std::string, bool>> cases{
      {{"gfx90a"}, "gfx90a:xnack+", true},
      {{"gfx90a:xnack-"}, "gfx90a", true},
      {{"gfx90a:xnack+"}, "gfx90a", false},
      {{"gfx90a:xnack-"}, "gfx90a:xnack+", false},
      {{"gfx90a:sramecc+"}, "gfx90a", true},
      {{"gfx90a:sramecc+:xnack-"}, "gfx90a:sramecc-", false},
      {{"gfx11-generic"}, "gfx1101", true},
      {{"gfx11-generic"}, "gfx1200", false},
      {{"gfx9-generic"}, "gfx90a", false},
      {{"gfx1200"}, "gfx12-generic", false},
      {{"gfx1200", "gfx1201"}, "gfx12-generic", true},
      {{"gfx1100"}, "gfx1101", false},
      {{"gfx1499"}, "gfx1499", true},
      {{"gfx12-5-generic"}, "gfx1250", true},
      {{"gfx11-7-generic"}, "gfx1170", true},
      {{"gfx11-generic"}, "gfx1170", false},
      {{"gfx1250-strict"}, "gfx1250", false},
      {{"gfx1250-strict"}, "gfx1250-strict", true},
      {{"amdgcnspirv"}, "gfx942", true}};
  for (const auto& [codes, target, served] : cases) {
    INFO(join(codes) << " on " << target);
    CHECK(is_served(Targets(codes.begin(), codes.end()), Target(target)) == served);
  }
  CHECK(target_names(parse_targets({"gfx110X-all;gfx94X-dcgpu", "GFX1499,gfx950-dcgpu"})) ==
        Strings{"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx942", "gfx1499", "gfx950"});
  CHECK(target_names(parse_targets({"gfx90X-dcgpu", "gfx1250-strict:xnack+"})) ==
        Strings{"gfx906", "gfx908", "gfx90a", "gfx1250-strict:xnack+"});
}

TEST_CASE("a lost kpack folder or a moved library is a finding") {
  const Sandbox box;
  split_library(box, "libsplit.so", {"gfx90a", "gfx1499"});
  REQUIRE_EXIT(box.run("rocroot audit release --targets gfx90a,gfx1499 --strict"), 0);
  CHECK(box.report("audit release --targets gfx942").found("device-code") ==
        Strings{"error lib/libsplit.so"});
  box.sh("mkdir copy; cp -r release/* copy");
  CHECK(box.report("audit copy").found("device-code") == Strings{"warning lib/libsplit.so"});
  CHECK(box.build("steps: [{move: {path: lib/libsplit.so, to: lib/sub/libsplit.so}}]").found("device-code") ==
        Strings{"error lib/sub/libsplit.so"});

  box.write("release/.kpack/libsplit_gfx90a.kpack", kpack_of("another/library", "gfx90a"));
  CHECK(box.run("rocroot audit release --targets gfx90a").status == 1);
}

TEST_CASE("a gap that TheRock declares is only a warning") {
  const Sandbox box;
  box.library("release/lib/libhipblaslt.so");
  box.write("release/lib/hipblaslt/library/TensileLibrary_lazy_gfx942.dat", "code");
  CHECK(box.report("audit release --targets gfx942,gfx1030,gfx1100").found("device-code") ==
        Strings{"error lib/libhipblaslt.so", "warning lib/libhipblaslt.so"});
}

TEST_CASE("a garbled bundle or kpack is an error") {
  const Sandbox box;
  size_t bundles = 0;
  for (const char* flags : {"", "--compress"}) {
    fat_library(box, "unused.so", {"gfx90a"}, flags);
    const std::string whole = box.read("bundle");
    for (const std::string& bad : {whole.substr(0, 30), whole.substr(0, whole.size() - 9), "X" + whole,
                                   std::string(whole).replace(24, 16, 16, '\xff')}) {
      box.write("bad", bad);
      library_with_section(box, fmt::format("release/lib/libbad{}.so", bundles++), ".hip_fatbin", "bad");
    }
  }
  const std::string kpack = kpack_of("a", "gfx90a");
  for (size_t size = 1; size < kpack.size(); ++size)
    box.write(fmt::format("release/.kpack/{}.kpack", size), kpack.substr(0, size));
  const Run run = box.report("audit release");
  CHECK(run.found("elf-damaged").size() == bundles);
  CHECK(run.found("device-code").size() == kpack.size() - 1);
  CHECK(all_of(run.found("device-code"),
               [](const std::string& finding) { return finding.starts_with("error"); }));
}

TEST_CASE("pruning drops only what is for other targets alone") {
  for (const char* path :
       {"lib/rocblas/library/TensileLibrary_Type_SS_fallback.dat",
        "lib/rocblas/library/Kernels.so-000-gfx90a-xnack+.hsaco",
        "lib/llvm/amdgcn/bitcode/oclc_isa_version_1151.bc", "include/ck_tile/mfma_gfx942.hpp",
        "share/miopen/db/gfx90a6e.db.txt", "share/miopen/db/gfx908_metadata.tn.model",
        ".kpack/blas_lib_gfx110X.kpack", ".kpack/blas_lib_gfx11-generic.kpack",
        ".kpack/blas_lib_gfx1201.kpack", ".kpack/blas_lib_gfx11.kpack",
        "libexec/rocprofiler-compute/configs/gfx942/top.yaml"}) {
    INFO(path);
    CHECK_FALSE(serves_only_other_targets(TreePath(path), parse_targets({"gfx90a,gfx1100,gfx12-generic"})));
  }
  for (const char* path :
       {"lib/rocblas/library/TensileLibrary_Type_SS_fallback_gfx1151.hsaco",
        "lib/hipblaslt/library/gfx942/Mapping.dat", "share/miopen/db/gfx90878.db.txt",
        "app.libs/lib/rocblas/4.4.1/library/Kernels.so-000-gfx908.hsaco",
        "share/rocjitsu/translations/gfx1250-b0-a0/v1/a.obj", "share/miopen/db/gfx906_60.db.txt",
        "share/miopen/db/gfx942_3d.tn.model", "lib/libMIOpenCKGroupedConv_gfx950.so",
        "lib/libdevice_conv_operations_gfx950.a", "lib/rocfft/rocfft_kernel_cache_gfx950.db",
        "lib/hipdnn_plugins/engines/arch_content/rocke/gfx950/manifest.json",
        "lib/rocblas/library/lazy_gfx1250-strict.dat", ".kpack/blas_lib_gfx9-4-generic.kpack",
        ".kpack/blas_lib_gfx1101.kpack"}) {
    INFO(path);
    CHECK(serves_only_other_targets(TreePath(path), parse_targets({"gfx90a,gfx1100,gfx12-generic"})));
  }

  const Sandbox box;
  box.library("release/lib/librocblas.so");
  for (const char* name : {"fallback.dat", "gfx90a/TensileLibrary.dat", "gfx942/a.co"})
    box.write(std::string("release/lib/rocblas/library/") + name, std::string(90'000, 'x'));
  const Run run = box.build("  other-targets: drop\ntargets: gfx90a\nrequire: {libraries: [librocblas.so]}");
  CHECK(run.json()["outputs"][0]["saved_bytes"] == 90'000);
  CHECK(box.sh("ls out/sysroot/lib/rocblas/library") == "fallback.dat\ngfx90a");
}

}  // namespace rocroot
