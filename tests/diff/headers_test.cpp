// How headers are found and parsed: those that stop compiling, those that cannot be compared, and the host's.
#include "diff/releases.h"

namespace rocroot {

TEST_CASE("a header that gains an error directive is broken") {
  const Releases box;
  box.write_both("include/a.h", "int f();", "#error use a/a.h\nint f();");
  const Run run = box.diff();
  CHECK(breaks_in(run) == Strings{"header-broken include/a.h source"});
  CHECK_HAS(run.changed("header-broken", "summary").at(0), "use a/a.h");
}

TEST_CASE("a header that starts to refuse direct use is broken") {
  const Releases box;
  const char* outer = "#define IN_OUTER 1\n#include <types.h>";
  box.write_both("include/outer.h", outer, outer);
  box.write_both("include/types.h", "", "#ifndef IN_OUTER\n#error include outer.h\n#endif");
  CHECK(breaks_in(box.diff()) == Strings{"header-broken include/types.h source"});
}

TEST_CASE("a missing include breaks its header and gives no false size") {
  const Releases box;
  box.write_both("include/smi.h",
                 "struct Ioctl { unsigned a, b; }; struct Holder { Ioctl i; }; struct Own { int a; };",
                 "#include <libdrm/drm.h>\n"
                 "struct Ioctl { drm_u32 a, b; };\nstruct Holder { Ioctl i; };\nstruct Own { int a, b; };");
  const Run run = box.diff();
  CHECK(breaks_in(run) == Strings{"api-changed Own silent", "header-broken include/smi.h source"});
  CHECK_HAS(run.changed("header-broken", "summary").at(0), "libdrm/drm.h");
  CHECK_HAS(run.json()["not_compared"].dump(), "\"Holder\"");
}

TEST_CASE("an include that the release has outside the parsed headers is no break") {
  const Releases box;
  box.write_both("include/a.h", "", "#include <libdrm/drm.h>\n#include <rocprim/config.hpp>");
  box.write("new/lib/rocm_sysdeps/include/libdrm/drm.h", "");
  box.write("new/include/rocprim/config.hpp", "");
  CHECK(breaks_in(box.diff()).empty());
}

TEST_CASE("a header that only the host has is missing") {
  const Releases box;
  box.write_both("include/a.h", "#include <stdio.h>\n#include <linux/types.h>",
                 "#include <stdio.h>\n#include <linux/types.h>\n#include <hsa/hsa.h>");
  REQUIRE(box.compiles("new", "#include <a.h>"));
  const Run run = box.diff();
  CHECK(run.changed("header-broken", "summary") == Strings{"includes hsa/hsa.h, which the release lacks"});
}

TEST_CASE("a header cannot read a file outside the release") {
  const Releases box;
  box.write("outside.h", "#error text from outside");
  box.write_both("include/a.h", "", fmt::format("#include \"{}\"", (box / "outside.h").native()));
  const Run run = box.diff();
  CHECK_LACKS(run.out, "text from outside");
  CHECK(breaks_in(run) == Strings{"header-broken include/a.h source"});
}

TEST_CASE("a header that C can no longer compile breaks C sources alone") {
  const Releases box;
  box.write_both("include/a.h", "int f(void);", "extern \"C\" int f(void);");
  box.write("main.c", "#include <a.h>");
  box.write("main.cpp", "#include <a.h>");
  REQUIRE_FALSE(box.compiles("new", "#include <a.h>", "c"));
  CHECK(box.diff("--used-by main.c main.cpp").changed("header-broken", "needed_by") ==
        Strings{R"(["main.c"])"});
}

TEST_CASE("what does not parse is reported as not compared and spoils no other header") {
  const Releases box;
  const char* damaged =
      GENERATE("struct A { unknown_t a; };\nint f(unknown_t);", "struct A { int a;\nint f(int) {{");
  box.write_both("include/a.h", "struct A { int a; };\nint f(int);", damaged);
  box.write_both("include/b.h", "enum { B = 1 }; int g();", "enum { B = 2 }; int g();");
  const Run run = box.diff();
  CHECK(breaks_in(run) == Strings{"api-changed B silent"});
  CHECK(run.json()["not_compared"][0]["name"] == "a.h");
  CHECK(check_in(run, "api")["status"] == "skipped");
  CHECK_HAS(box.run("rocroot diff old new").out, "1 header could not be parsed whole (a.h)");
}

TEST_CASE("headers that cannot be included together are each compared") {
  struct Conflict {
    const char* first;
    const char* old_second;
    const char* new_second;
  };
  const Conflict conflict = GENERATE(values<Conflict>({
      {"enum { N = 7 };", "enum { N = 1 };", "enum { N = 2 };"},
      {"#define N 7", "#define N 1", "#define N 2"},
      {"#ifndef G\n#define G\n#endif", "#ifndef G\n#define G\nenum { N = 1 };\n#endif",
       "#ifndef G\n#define G\nenum { N = 2 };\n#endif"},
  }));
  const char* changing = GENERATE("include/a.h", "include/c.h");
  INFO(conflict.new_second << " in " << changing);
  const Releases box;
  box.write_both("include/b.h", conflict.first, conflict.first);
  box.write_both(changing, conflict.old_second, conflict.new_second);
  const Run run = box.diff();
  CHECK(run.changed("api-changed", "from") == Strings{"1"});
  CHECK(run.changed("api-changed", "to") == Strings{"2"});
}

TEST_CASE("a header saved with a byte order mark and CRLF and Latin-1 has no change") {
  const Releases box;
  box.write_both("include/a.h", "#ifndef A\n#define A\n#define N \\\n 4\nstruct S { int a; };\n#endif\n",
                 "\xEF\xBB\xBF#ifndef A\r\n#define A\r\n#define N \\\r\n 4\r\n/* \xA9 */ struct S { int a; "
                 "};\r\n#endif\r\n");
  const Run run = box.diff();
  CHECK(run.json()["changes"].empty());
  CHECK(check_in(run, "api")["status"] == "passed");
}

TEST_CASE("the report says when a side has no headers") {
  const Releases box;
  box.library_in_both("lib/liba.so");
  box.write("new/include/a.h", "int f();");
  CHECK(check_in(box.diff(), "api")["reason"] == "the old release has no headers");
}

TEST_CASE("a manifest's headers come from its output or the other side and never from the cache") {
  const Releases box;
  box.write_both("include/a.h", "enum { A = 1 };", "enum { A = 2 };");
  box.sh("rocroot init old -o r.yaml; rocroot build r.yaml --manifest old.json");
  CHECK(breaks_in(box.report("diff out/sysroot/.rocroot/manifest.json new")) ==
        Strings{"api-changed A silent"});
  const Run alone = box.run("rocroot diff old.json new");
  CHECK(alone.status == 2);
  CHECK_HAS(alone.err, "keep an output that has include/");
  CHECK(check_in(box.report("diff old.json old"), "api")["status"] == "passed");
  REQUIRE_EXIT(box.run("rocroot diff old.json old.json"), 0);
}

TEST_CASE("an edited header is read again although the cache has its old text") {
  const Releases box;
  box.write_both("include/a.h", "enum { A = 1 };", "enum { A = 1 };");
  CHECK(box.diff().status == 0);
  box.write("new/include/a.h", "enum { A = 2 };");
  CHECK(box.diff().status == 1);
}

TEST_CASE("without libclang headers that differ are an error and the rest is reported") {
  const Releases box;
  box.write_both("include/a.h", "enum { A = 1 };", "enum { A = 2 };");
  box.library("old/lib/liba.so");
  const Run run = box.run("ROCROOT_LIBCLANG=./absent.so rocroot diff old new --format json");
  CHECK(run.status == 2);
  CHECK(breaks_in(run) == Strings{"library-removed liba.so source"});
  REQUIRE_EXIT(box.run("ROCROOT_LIBCLANG=./absent.so rocroot diff old old"), 0);
}

TEST_CASE("libclang is loaded only when there are headers to compare") {
  const Releases box;
  box.library_in_both("lib/liba.so");
  const std::string traced = "LD_DEBUG=files rocroot diff old new";
  CHECK_LACKS(box.run(traced).err, "libclang");
  box.write_both("include/a.h", "", "");
  CHECK_HAS(box.run(traced).err, "libclang");
}

}  // namespace rocroot
