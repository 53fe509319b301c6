// A quick, seeded round of what the fuzzers do at length. With ROCROOT_SEEDS set, it saves their seeds.
#include <random>

#include "fuzz/targets.h"
#include "support/fixtures.h"
#include "support/gpu_code.h"
#include "support/packages.h"

namespace rocroot {

TEST_CASE("mutated inputs are read or refused and never crash") {
  const Sandbox box;
  std::multimap<std::string, std::string> seeds;
  for (const char* flags : {"", "--compress"}) {
    fat_library(box, "release/lib/libfat.so.1", {"gfx90a:xnack+", "gfx1100"}, flags);
    seeds.emplace("bundle", box.read("bundle"));
    seeds.emplace("slim", box.read("release/lib/libfat.so.1"));
  }
  box.write("k.hip", "template <int N> GLOBAL void k(int* p) { *p = N; }\ntemplate GLOBAL void k<1>(int*);");
  const std::string code = code_object(box, "k.hip", "gfx90a");
  seeds.insert({{"kernels", code},
                {"kernels", bundle_of_code(box, {{"gfx90a", code}})},
                {"kernels", bundle_of_code(box, {{"gfx90a", code}}, "--compress")},
                {"kernels", kpack_of_code("a", "gfx90a", code)}});
  box.write("v.map", "V1 { global: *; };");
  split_library(box, "librocblas.so.5", {"gfx90a"},
                {.needs = {"release/lib/libfat.so.1"},
                 .runpath = "/build/dist/lib",
                 .flags = "-s -Wl,--version-script=v.map,-z,noseparate-code"});
  box.write("release/lib/cmake/a/a.cmake",
            "get_filename_component(P \"${CMAKE_CURRENT_LIST_FILE}\" PATH)\nset_and_check(A \"${P}/x\" "
            "[[b]]) # c\nset(B /build/dist/lib)");
  REQUIRE_EXIT(box.build("targets: gfx90a\nrequire: {libraries: [librocblas.so], glibc: 2.36, stages: "
                         "['lib/*']}\nwaive: [{check: device-code, reason: seed}]"),
               0);
  seeds.insert({{"elf", box.read("release/lib/librocblas.so.5")},
                {"kpack", kpack_of("a", "gfx90a")},
                {"kpack", box.read("reference")},
                {"manifest", box.read("out/sysroot/.rocroot/manifest.json")},
                {"recipe", box.sh("cat $SOURCE/recipes/reactant.yaml")},
                {"recipe", box.sh("cat $SOURCE/recipes/xla.yaml")},
                {"text", box.read("release/lib/cmake/a/a.cmake")},
                {"text",
                 "#!/opt/py/python -u\nprefix=/a/b\nLibs: -L${prefix}\n#ifndef A\n#define A\n/* c */ "
                 "__builtin_amdgcn_a(R\"(x)\");\n#endif"}});
  box.write("p/usr/lib/a.pc", "prefix=/usr");
  box.sh("ln p/usr/lib/a.pc p/usr/lib/b; ln -s b p/usr/lib/c; tar -C p -b1 -cf p.tar .; gzip -k p.tar");
  box.sh("mkdir -p w/rocm_sdk_devel; cp p.tar w/rocm_sdk_devel/_devel.tar; cp -a p/usr w");
  pack_deb(box, "p", "p.deb", "none");
  pack_rpm(box, "p", "p.rpm", "w.ufdio");
  pack_zip(box, "w", "p.whl");
  for (const char* name : {"p.tar", "p.tar.gz", "p.deb", "p.rpm", "p.whl"})
    seeds.emplace("archive", box.read(name));
  std::mt19937 random(9);
  int saved = 0;
  for (const auto& [target, seed] : seeds) {
    if (const auto folder = environment("ROCROOT_SEEDS"))
      box.write(fmt::format("{}/{}/{}", *folder, target, saved++), seed);
    for (int round = 0; round < 400; ++round) {
      std::string bytes = seed;
      for (int edit = 0; edit <= round % 4; ++edit)
        bytes[random() % std::min<size_t>(bytes.size(), round % 2 == 0 ? 1500 : SIZE_MAX)] =
            static_cast<char>(random());
      if (round % 7 == 0) bytes.resize(random() % bytes.size());
      CHECK_NOTHROW(fuzz(target, bytes));
    }
  }
}

}  // namespace rocroot
