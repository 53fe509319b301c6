// A file that has been given a longer search path is an ordinary ELF file, to ld.so and to other tools.
#include <fcntl.h>

#include <random>

#include "formats/elf/search_path.h"
#include "formats/slim/proof.h"
#include "support/fixtures.h"

namespace rocroot {
namespace {

void give_search_path(const Sandbox& box, const std::string& path, const std::string& search_path) {
  const std::string original = box.read(path);
  write_with_search_path(original, {search_path}, File(box / path, O_WRONLY | O_TRUNC));
  prove_loads_alike(original, box.read(path));
}

}  // namespace

TEST_CASE("a longer search path survives the tools that the original survives") {
  const std::string linker = GENERATE("bfd", "gold", "lld", "mold");
  INFO(linker);
  const Sandbox box;
  box.library("far/away/libdep.so", {.source = "int dep(void) { return 7; }"});
  box.write("own.cpp", R"(extern "C" int dep();
      static int zeroed[5000];
      extern "C" int own() { try { throw dep() + zeroed[4999]; } catch (int n) { return n; } })");
  box.write("main.c", "int own(void); int main(void) { return own() - 7; }");
  // One has notes and an old search path, and one has neither.
  box.sh(fmt::format(R"(
      c++ -g -fuse-ld={0} -shared -fPIC own.cpp -o libown.so -Wl,--build-id=none far/away/libdep.so
      cc -fuse-ld={0} main.c -o pie -L. -lown -Wl,-rpath,/x,--allow-shlib-undefined
      cc -fuse-ld={0} main.c -no-pie -o fixed -L. -lown -Wl,--allow-shlib-undefined
      mkdir original; cp libown.so pie fixed original)",
                     linker));
  give_search_path(box, "libown.so", "$ORIGIN/../far/away");
  for (const char* program : {"pie", "fixed"}) give_search_path(box, program, "$ORIGIN/.");

  const std::string faults = box.sh(R"sh(
      survives() {
        rm -rf try; mkdir try; cp "$1"/{libown.so,pie,fixed} try
        for file in try/*; do eval "$tool" || return; done
        LD_LIBRARY_PATH=$2 try/pie && LD_LIBRARY_PATH=$2 try/fixed
      }
      for tool in true {strip,eu-strip,llvm-strip-19,objcopy,'patchelf --add-needed libm.so.6'}' $file'; do
        survives original try:far/away 2>/dev/null || [ "$tool" != true ] || echo "the original fails"
        survives . "" 2>log || ! survives original try:far/away 2>/dev/null || echo "$tool: $(cat log)"
      done
      readelf -aW libown.so pie fixed 2>&1 >/dev/null)sh");
  INFO(faults);
  CHECK(faults.empty());
}

TEST_CASE("a file loads after any run of edits to its search path") {
  const Sandbox box;
  box.library("dep/libdep.so", {.source = "int dep(void) { return 0; }"});
  std::mt19937 random(24);
  for (const char* linker : {"bfd", "lld"}) {
    box.library("libown.so", {.source = "int dep(void); int own(void) { return dep(); }",
                              .needs = {"dep/libdep.so"},
                              .runpath = "/home/someone/build",
                              .flags = fmt::format("-fuse-ld={}", linker)});
    for (int edit = 0; edit < 12; ++edit) {
      const bool finds_it = random() % 4 != 0;
      const std::string search_path =
          finds_it ? "$ORIGIN/dep" + std::string(random() % (edit * edit * 40 + 1), '/') : "";
      give_search_path(box, "libown.so", search_path);
      INFO(linker << " " << edit);
      CHECK(box.loads("libown.so") == finds_it);
    }
  }
}

}  // namespace rocroot
