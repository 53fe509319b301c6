// Slimming fat libraries. The answers come from ld.so, which loads the result, and from clang's own bundler,
// which unpacks what the loaded library registers.
#include <random>

#include "formats/slim/proof.h"
#include "support/fixtures.h"

namespace rocroot {
namespace {

// As clang's output does, the library gives each of its bundles to the runtime in a wrapper.
std::string registering_source(size_t bundle_count, const std::string& symbol_directive) {
  std::string source = R"(
      struct Wrapper { int magic, version; const void *bundle, *unused; };
      void register_bundle(const struct Wrapper* wrapper);
      const char* text(void) { return "read-only data"; })";
  for (size_t i = 0; i < bundle_count; ++i) {
    source += fmt::format(R"(
        __asm__(".pushsection .hip_fatbin,\"a\"\n.p2align 12\n{1} bundle{0}\nbundle{0}: .incbin \"bundle{0}\"\n.popsection");
        extern const char bundle{0}[];
        __attribute__((section(".hipFatBinSegment"))) static struct Wrapper wrapper{0} = {{0x48495046, 1, bundle{0}}};
        __attribute__((constructor(101 + {0}))) static void start{0}(void) {{ register_bundle(&wrapper{0}); }})",
                          i, symbol_directive);
  }
  return source;
}

// Stands in for the HIP runtime. It writes each registered bundle to registered<n>, and unwinds the stack
// through the library, which needs the tables that lie after .hip_fatbin.
constexpr const char* runtime_source = R"(
    #include <dlfcn.h>
    #include <execinfo.h>
    #include <stdint.h>
    #include <stdio.h>
    #include <string.h>
    #include <unistd.h>
    struct Wrapper { int magic, version; const char *bundle, *unused; };
    static uint64_t size_of(const char* bundle) {
      if (memcmp(bundle, "CCOB", 4) == 0) return *(uint32_t*)(bundle + 8);
      uint64_t size = 0, entry[3];
      const char* at = bundle + 32;
      for (int i = 0; i < bundle[24]; ++i, at += sizeof entry + entry[2]) {
        memcpy(entry, at, sizeof entry);
        if (entry[0] + entry[1] > size) size = entry[0] + entry[1];
      }
      return size;
    }
    void register_bundle(const struct Wrapper* wrapper) {
      static int count;
      char name[32];
      void* frames[16];
      if (backtrace(frames, 16) < 4) _exit(3);
      sprintf(name, "registered%d", count++);
      FILE* file = fopen(name, "w");
      fwrite(wrapper->bundle, 1, size_of(wrapper->bundle), file);
      fclose(file);
    }
    int main(int count, char** words) {
      const char* (*text)(void) = dlsym(dlopen(words[1], RTLD_NOW), "text");
      return strcmp(text(), "read-only data");
    })";

struct FatShape {
  std::string linker_flags;
  std::string symbol_directive = ".local";
};

void registering_library(const Sandbox& box, const Strings& bundles, const FatShape& shape = {}) {
  for (size_t i = 0; i < bundles.size(); ++i) box.write(fmt::format("bundle{}", i), bundles[i]);
  box.library("release/lib/libfat.so", {.source = registering_source(bundles.size(), shape.symbol_directive),
                                        .flags = shape.linker_flags});
}

// Loads the library, and gives the targets that each registered bundle has code for. Fails the test unless
// that code is what offload_bundle() put in.
Strings registered_targets(const Sandbox& box, const std::string& library) {
  if (!box.exists("runtime")) box.program("runtime", {.source = runtime_source, .flags = "-rdynamic"});
  return words(box.sh("rm -f registered*; ./runtime " + library + R"(
      for bundle in registered*; do
        targets=
        for id in $(clang-offload-bundler-19 --type=o --list --input=$bundle | grep ^hip | sort); do
          clang-offload-bundler-19 --type=o --unbundle --input=$bundle --targets=$id --output=unbundled
          cmp unbundled "code-${id#*--}" >&2
          targets+=,${id#*--}
        done
        echo "[${targets#,}]"
      done)"));
}

std::string elf_complaints(const Sandbox& box, const std::string& path) {
  return box.sh("readelf -aW " + path + " 2>&1 >/dev/null; eu-elflint --gnu-ld " + path +
                " | grep -v '^No errors' | sed 's/[0-9]//g' || true");
}

uint64_t size_of(const Sandbox& box, const std::string& path) { return fs::file_size(box / path); }

constexpr const char* drop_all_but_gfx1100 = "  other-targets: drop\ntargets: gfx1100";
constexpr const char* slim_path = "out/sysroot/lib/libfat.so";

}  // namespace

TEST_CASE("a slim library loads and registers the same code, however it was linked") {
  const Sandbox box;
  const FatShape shape =
      GENERATE(FatShape{}, FatShape{"-Wl,-z,pack-relative-relocs"}, FatShape{"-fuse-ld=lld"},
               FatShape{"-fuse-ld=gold"}, FatShape{"", ".globl"}, FatShape{"-Wl,-z,max-page-size=0x10000"});
  INFO(shape.linker_flags << shape.symbol_directive);
  const std::string bundle = offload_bundle(box, {"gfx90a", "gfx1100", "gfx1030"});
  registering_library(box, {bundle, bundle, bundle}, shape);
  REQUIRE_EXIT(box.build(drop_all_but_gfx1100), 0);
  CHECK(registered_targets(box, slim_path) == Strings(3, "[gfx1100]"));
  CHECK(size_of(box, slim_path) + 120'000 < size_of(box, "release/lib/libfat.so"));
  CHECK(elf_complaints(box, slim_path) == elf_complaints(box, "release/lib/libfat.so"));
  REQUIRE_EXIT(box.run("rocroot verify out/sysroot"), 0);
}

TEST_CASE("a slim library or program survives each tool that its original survives") {
  const Sandbox box;
  const std::string linker = GENERATE("bfd", "gold", "lld", "mold");
  INFO(linker);
  const std::string bundle = offload_bundle(box, {"gfx90a", "gfx1100"});
  const std::string flags = "-g -fuse-ld=" + linker;
  registering_library(box, {bundle, bundle}, {flags});
  // The programs register their own bundles, and then load an ordinary library.
  box.library("plain.so", {.source = "const char* text(void) { return \"read-only data\"; }"});
  box.write("runtime.c", runtime_source);
  for (const char* kind : {"pie", "no-pie"}) {
    box.program(std::string("release/bin/") + kind, {.source = registering_source(2, ".local"),
                                                     .flags = fmt::format("{} -{} runtime.c", flags, kind)});
  }
  const Run run = box.build(drop_all_but_gfx1100);
  REQUIRE_EXIT(run, 0);
  REQUIRE_FALSE(run.json()["outputs"][0].contains("unslimmed"));
  CHECK(registered_targets(box, slim_path) == Strings(2, "[gfx1100]"));

  const std::string faults = box.sh(R"(
      mv registered0 expected
      works() {
        rm -f registered*
        cp $1 edited && chmod u+w edited && eval "$2" 2>/dev/null || return 1
        if [[ $1 == *.so ]]; then ./runtime ./edited; else ./edited ./plain.so; fi 2>/dev/null
      }
      set_path='patchelf --set-rpath /a/search/path/that/is/longer/than/the/old/one edited'
      tried=0
      for file in lib/libfat.so bin/pie bin/no-pie; do
        for tool in true {strip,eu-strip,llvm-strip-19,objcopy}' edited' "$set_path" "$set_path && strip edited" \
            "strip edited && $set_path && patchelf --add-needed libm.so.6 edited"; do
          works release/$file "$tool" || continue
          tried=$((tried + 1))
          works out/sysroot/$file "$tool" && cmp -s registered1 expected || echo "$file after $tool"
        done
      done
      ((tried >= 18)) || echo "the originals survived only $tried")");
  INFO(faults);
  CHECK(faults.empty());
}

TEST_CASE("strip-debug reaches host files, the code objects in them, and those beside them") {
  const Sandbox box;
  box.write("kernel.cl", "kernel void fill(global int* out) { *out = 7; }");
  const std::string flags = GENERATE(as<std::string>(), "", "--compress");
  box.sh(R"(
      mkdir -p release/lib
      for gpu in gfx90a gfx1100; do
        clang-19 -g -O1 -target amdgcn-amd-amdhsa -mcpu=$gpu -mcode-object-version=4 -nogpulib kernel.cl -c -o kernel.o
        ld.lld -shared kernel.o -o $gpu.co
      done
      cp gfx1100.co release/lib/alone.hsaco
      clang-offload-bundler-19 --type=o --bundle-align=4096 --input={/dev/null,gfx90a.co,gfx1100.co} --output=both \
          --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a,hipv4-amdgcn-amd-amdhsa--gfx1100 )" +
         flags);
  registering_library(box, Strings(2, box.read("both")), {"-g"});
  box.library("release/lib/libhost.so", {.flags = "-g -Wl,--emit-relocs"});
  box.library("release/lib/libpayload.so", {.flags = "-g"});
  box.sh("echo payload >>release/lib/libpayload.so");
  const Run run = box.build("outputs: {sysroot: {strip-debug: true}}");
  REQUIRE_EXIT(run, 0);

  box.program("runtime", {.source = runtime_source, .flags = "-rdynamic"});
  box.sh(R"(./runtime out/sysroot/lib/libfat.so
            clang-offload-bundler-19 --type=o --unbundle --input=registered1 --output=registered.co \
                --targets=hipv4-amdgcn-amd-amdhsa--gfx1100)");
  const auto shown_by = [&](const std::string& tool, const std::string& file) {
    return box.sh(fmt::format("cp {} shown; {} shown", file, tool));
  };
  for (const auto& [before, after] : {std::pair("gfx1100.co", "registered.co"),
                                      {"gfx1100.co", "out/sysroot/lib/alone.hsaco"},
                                      {"release/lib/libhost.so", "out/sysroot/lib/libhost.so"}}) {
    INFO(after);
    CHECK(has(box.read(before), ".debug_info"));
    CHECK_FALSE(has(box.read(after), ".debug_"));
    for (const char* tool : {"llvm-objdump-19 -d", "llvm-nm-19", "llvm-readelf-19 --notes --dyn-syms"})
      CHECK(shown_by(tool, after) == shown_by(tool, before));
  }
  CHECK_FALSE(has(box.read(slim_path), ".debug_"));
  CHECK(box.loads("out/sysroot/lib/libhost.so"));
  CHECK(run.json()["outputs"][0]["unstripped"].size() == 1);
  CHECK(box.read("out/sysroot/lib/libpayload.so").ends_with("payload\n"));
}

TEST_CASE("an edit of the search path is proved against the file that it was made from") {
  const Sandbox box;
  registering_library(box, {offload_bundle(box, {"gfx1100"})});
  box.sh("cp release/lib/libfat.so edited.so; patchelf --set-rpath /a/longer/search/path edited.so");
  const std::string original = box.read("release/lib/libfat.so");
  std::string edited = box.read("edited.so");
  CHECK_NOTHROW(prove_loads_alike(original, edited));
  const std::string offset = box.sh("objdump -h edited.so | awk '$2 == \".eh_frame_hdr\" {print $6}'");
  edited.at(parse_number(offset, 16).value()) ^= 1;
  CHECK_THROWS_WITH(prove_loads_alike(original, edited), ".eh_frame_hdr would differ in memory");
}

TEST_CASE("slimming keeps every code object that the runtime could pick") {
  const Sandbox box;
  const std::string flags = GENERATE(as<std::string>(), "", "--compress");
  registering_library(
      box, {offload_bundle(box, {"gfx90a:xnack+", "gfx90a:xnack-", "gfx942", "gfx1100", "gfx1101"}, flags),
            offload_bundle(box, {"gfx11-generic", "gfx12-generic", "gfx90a"}, flags)});
  REQUIRE_EXIT(
      box.build("targets: [gfx90a, gfx942, gfx1100]\noutputs: {sysroot: {targets: [gfx90a, gfx1100]}}"), 0);
  CHECK(registered_targets(box, slim_path) ==
        Strings{"[gfx1100,gfx90a:xnack+,gfx90a:xnack-]", "[gfx11-generic,gfx90a]"});
  CHECK(box.read("registered0").starts_with("CCOB") == !flags.empty());
  CHECK(is_kept_by_slimming(Target("amdgcnspirv"), {Target("gfx1100")}));
}

TEST_CASE("the manifest records slimming, and the same recipe gives the same bytes") {
  const Sandbox box;
  registering_library(box, Strings(3, offload_bundle(box, {"gfx90a", "gfx1100"}, "--compress")));
  const Run run = box.build(drop_all_but_gfx1100);
  CHECK(run.json()["outputs"][0]["other_gpu_bytes"] == 0);
  CHECK(Json::parse(box.read("out/sysroot/.rocroot/manifest.json"))["changes"].back() ==
        Json{{"by", "slim"},
             {"action", "edited"},
             {"path", "lib/libfat.so"},
             {"from", "gfx1100 gfx90a"},
             {"to", "gfx1100"}});
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml -j 1 -o again; cmp {out,again}/sysroot/lib/libfat.so"), 0);
}

TEST_CASE("without being asked, a build leaves libraries whole and says how much is for other GPUs") {
  const Sandbox box;
  registering_library(box, {offload_bundle(box, {"gfx90a", "gfx1100"})});
  box.write("release/lib/rocblas/library/gfx90a.dat", std::string(1000, 'x'));
  const Run run = box.build("targets: gfx1100");
  CHECK(run.json()["outputs"][0]["other_gpu_bytes"] == size_of(box, "code-gfx90a") + 1000);
  CHECK(box.sha256(slim_path) == box.sha256("release/lib/libfat.so"));
  CHECK_HAS(box.sh("rocroot build recipe.yaml -o again"), "is for other GPUs");
}

TEST_CASE("a slim library can be slimmed again") {
  const Sandbox box;
  registering_library(box, Strings(2, offload_bundle(box, {"gfx90a", "gfx1030", "gfx1100"})));
  REQUIRE_EXIT(box.build("  other-targets: drop\ntargets: [gfx90a, gfx1100]"), 0);
  box.write("cut.yaml", "rocroot: 1\nsource: {sysroot: out/sysroot}\noutputs: {one: {targets: gfx90a}}");
  box.sh("rocroot build cut.yaml");
  CHECK(registered_targets(box, "out/one/lib/libfat.so") == Strings(2, "[gfx90a]"));
  CHECK(size_of(box, "out/one/lib/libfat.so") < size_of(box, slim_path));
}

TEST_CASE("slimming hides no gap in a library's code") {
  const Sandbox box;
  registering_library(box, {offload_bundle(box, {"gfx90a", "gfx1100"}), offload_bundle(box, {"gfx90a"})});
  CHECK(box.build(drop_all_but_gfx1100).found("device-code-partial") == Strings{"warning lib/libfat.so"});
  CHECK(registered_targets(box, slim_path) == Strings{"[gfx1100]", "[]"});

  const Run none = box.build("  other-targets: drop\ntargets: gfx942");
  CHECK(none.found("device-code") == Strings{"warning lib/libfat.so"});
  CHECK(none.json()["outputs"][0]["unslimmed"][0]["reason"] == "it has no code for this output's GPUs");
}

TEST_CASE("a library whose bundles are reached in an unknown way ships whole, with the reason") {
  const Sandbox box;
  const std::string bundle = offload_bundle(box, {"gfx90a", "gfx1100"});
  std::string reason;
  SECTION("a bundle that is not registered") {
    library_with_bundles(box, "release/lib/libfat.so", {bundle, bundle});
    reason = "does not register its bundle";
  }
  SECTION("a pointer into a bundle") {
    box.write("bundle0", bundle);
    box.library("release/lib/libfat.so",
                {.source = registering_source(1, ".local") + "const char* inside = bundle0 + 4096;"});
    reason = "pointer into the middle of a bundle";
  }
  box.recipe(drop_all_but_gfx1100);
  const std::string report = box.sh("rocroot build recipe.yaml");
  CHECK_HAS(report, "lib/libfat.so keeps ");
  CHECK_HAS(report, reason);
  CHECK(box.sha256(slim_path) == box.sha256("release/lib/libfat.so"));
}

TEST_CASE("the proof rejects a slim library in which any byte of code or data differs") {
  const Sandbox box;
  registering_library(box, Strings(2, offload_bundle(box, {"gfx90a", "gfx1100"})));
  const std::string original = box.read("release/lib/libfat.so");
  const SlimChoice choice{{Target("gfx1100")}};
  const std::string slim = slim_file(original, choice).value().joined();
  box.write("slim.so", slim);
  REQUIRE_NOTHROW(prove_slim_file(original, slim, choice));

  std::vector<uint64_t> offsets{slim.find("gfx1100 gfx1100"), slim.rfind("gfx1100 gfx1100")};
  std::mt19937 random(1);
  for (const char* section : {".dynsym", ".gnu.hash", ".note.gnu.build-id", ".text", ".rodata",
                              ".eh_frame_hdr", ".eh_frame", ".rela.dyn", ".hipFatBinSegment"}) {
    const Strings place =
        words(box.sh(fmt::format("objdump -h slim.so | awk '$2 == \"{}\" {{print $6, $3}}'", section)));
    const uint64_t start = parse_number(place.at(0), 16).value();
    const uint64_t size = parse_number(place.at(1), 16).value();
    // The first 6 bytes of each 24 are never a symbol's section, or a pointer's own copy of its value.
    for (int i = 0; i < 20; ++i)
      offsets.push_back(start + std::min(size - 1, random() % size / 24 * 24 + random() % 6));
  }
  for (const uint64_t offset : offsets) {
    INFO("byte " << offset);
    std::string damaged = slim;
    damaged.at(offset) ^= 0x10;
    CHECK_THROWS_AS(prove_slim_file(original, damaged, choice), Error);
  }
}

TEST_CASE("slimming a garbled library gives an error or a result, and never a crash") {
  const Sandbox box;
  registering_library(box, {offload_bundle(box, {"gfx90a", "gfx1100"}),
                            offload_bundle(box, {"gfx90a", "gfx1100"}, "--compress")});
  const std::string original = box.read("release/lib/libfat.so");
  const SlimChoice choice{{Target("gfx1100")}, true, true};
  std::mt19937 random(2);
  size_t proven = 0;
  size_t refused = 0;
  for (int round = 0; round < 600; ++round) {
    // The tables are at the two ends of the file.
    std::string garbled = original;
    for (int i = 0; i < 3; ++i) {
      const size_t offset = random() % 2 == 0 ? random() % 2048 : garbled.size() - 1 - random() % 4096;
      garbled[offset] = static_cast<char>(random());
    }
    try {
      if (const auto slim = slim_file(garbled, choice)) prove_slim_file(garbled, slim->joined(), choice);
      ++proven;
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(proven > 50);
  CHECK(refused > 50);
}

}  // namespace rocroot
