// Which of the user's binaries and sources a change reaches, in `diff` and in `bump`.
#include "diff/releases.h"

namespace rocroot {
namespace {

// A struct inside the one that get() fills grows, under one SONAME.
struct GrowingStruct : Releases {
  GrowingStruct() {
    const std::string rest = "typedef struct { Clocks c; } Metrics; int get(Metrics*); int init(void);";
    const auto in_c = [](const std::string& text) {
      return "#ifdef __cplusplus\nextern \"C\" {\n#endif\n" + text + "\n#ifdef __cplusplus\n}\n#endif\n";
    };
    write_both("include/smi/smi.h", in_c("typedef struct { int now[4]; } Clocks;" + rest),
               in_c("typedef struct { int now[4], most[4]; } Clocks;" + rest));
    for (const std::string side : {"old", "new"}) {
      library(side + "/lib/libsmi.so.1", {.source = "#include <smi/smi.h>\nint get(Metrics* m) { *m = "
                                                    "(Metrics){0}; return 0; } int init(void) { return 0; }",
                                          .flags = "-I" + side + "/include"});
    }
    program_calling(
        "bin/reads",
        "struct { Metrics m; volatile int guard; } s = {.guard = 7}; get(&s.m); return s.guard != 7;");
    program_calling("bin/starts", "return init();");
  }

  void program_calling(const std::string& path, const std::string& body) const {
    program(path, {.source = "#include <smi/smi.h>\nint main(void) { " + body + " }",
                   .needs = {"old/lib/libsmi.so.1"},
                   .flags = "-Iold/include"});
  }

  Run bump(const std::string& rest) const {
    sh("tar -C old -czf old.tar.gz .; tar -C new -czf new.tar.gz .");
    recipe_for("old.tar.gz", rest);
    return report("bump recipe.yaml --url new.tar.gz");
  }
};

}  // namespace

TEST_CASE("a grown struct reaches the binary whose imports lead to it") {
  const GrowingStruct box;
  REQUIRE(box.run("LD_LIBRARY_PATH=new/lib bin/reads").status != 0);
  REQUIRE(box.run("LD_LIBRARY_PATH=new/lib bin/starts").status == 0);
  const Run run = box.diff("--used-by bin");
  CHECK(breaks_in(run) == Strings{"api-changed Clocks silent", "api-changed Metrics silent"});
  CHECK(run.changed("api-changed", "needed_by") == Strings{R"(["reads"])", R"(["reads"])"});
  CHECK(box.diff("--used-by bin/starts").status == 0);
}

TEST_CASE("a binary keeps the old struct when a macro gives the new one a new symbol") {
  const Releases box;
  box.write_both("include/a.h", "struct P { int a; }; extern \"C\" int get(P*);",
                 "#define P P_v2\n#define get get_v2\nstruct P { int a, b; }; extern \"C\" int get(P*);");
  box.library("old/lib/liba.so.1", {.source = "int get() { return 0; }"});
  box.library("new/lib/liba.so.1", {.source = "int get() { return 0; } int get_v2() { return 0; }"});
  box.program("app", {.source = "int main(void) { return get(); }", .needs = {"old/lib/liba.so.1"}});
  CHECK(box.diff("--used-by app").status == 0);
}

TEST_CASE("a signature reaches a binary only if the call passes other bits") {
  const Releases box;
  box.write_both("include/a.h", "extern \"C\" { int reads(const int*); int grows(int); }",
                 "extern \"C\" { int reads(int*); int grows(int, int); }");
  box.library_in_both("lib/liba.so.1", {.source = "int reads() { return 0; } int grows() { return 0; }"});
  box.program("app",
              {.source = "int main(void) { return reads() + grows(); }", .needs = {"old/lib/liba.so.1"}});
  CHECK(breaks_in(box.diff()).size() == 2);
  CHECK(breaks_in(box.diff("--used-by app")) == Strings{"api-changed grows source"});
}

TEST_CASE("a source is reached by the names and headers that it uses") {
  const Releases box;
  box.write_both("include/hip.h", "struct Prop { int arch, size; }; int gone(); int kept();",
                 "struct Prop { int arch2, size; }; int kept();");
  box.write("old/include/comgr.h", "");
  box.write("src/common.h", "#include <hip.h>");
  box.write("src/calls.cpp", "#include \"common.h\"\nint a = gone();");
  box.write("src/field.hip", "#include \"common.h\"\nint f(Prop p) { return p.arch; }");
  box.write("src/includes.c", "#include <comgr.h>");
  box.write("src/mentions.cpp",
            "#include \"common.h\"\n// gone()\nconst char* s = \"gone\"; int b = kept();");
  box.write("src/own_field.cpp", "struct Mine { int arch; };");
  const Run run = box.diff("--used-by src");
  CHECK(run.changed("api-removed") == Strings{"Prop.arch", "gone"});
  CHECK(run.changed("api-removed", "needed_by") == Strings{R"(["src/field.hip"])", R"(["src/calls.cpp"])"});
  CHECK(run.changed("header-removed", "needed_by") == Strings{R"(["src/includes.c"])"});
  CHECK(box.diff("--used-by src/mentions.cpp src/common.h").status == 0);
  CHECK_HAS(box.run("rocroot diff old new --used-by src").out, "gone; needed by src/calls.cpp");
}

TEST_CASE("a source's own name is not taken for that of a header which it does not include") {
  const Releases box;
  box.write_both("include/a.h", "#define LIMIT 1", "");
  box.write_both("include/b.h", "int b();", "int b();");
  box.write("main.c", "#include <b.h>\nint LIMIT;");
  CHECK(box.diff("--used-by main.c").status == 0);
}

TEST_CASE("a member of a class in a namespace reaches only a source that names the namespace") {
  const Releases box;
  box.write_both("include/a.hpp", "namespace lib { struct error { void what(); }; }",
                 "namespace lib { struct error {}; }");
  box.write("theirs.cpp", "#include <a.hpp>\nvoid f(lib::error e) { e.what(); }");
  box.write("own.cpp", "#include <a.hpp>\nvoid f(auto error) { error.what(); }");
  CHECK(box.diff("--used-by theirs.cpp own.cpp").changed("api-removed", "used_at") ==
        Strings{R"(["theirs.cpp:2"])"});
}

TEST_CASE("a source that calls the C library takes no floor from a library that replaces the function") {
  const Releases box;
  box.library_in_both("lib/liba.so");
  box.library("old/lib/libtrace.so",
              {.source = "int malloc() { return getpid(); }", .flags = "-fno-builtin"});
  box.library("new/lib/libtrace.so",
              {.source = "int malloc() { return !dlopen(0, 0); }", .flags = "-fno-builtin"});
  box.write("main.c", "int main() { malloc(anchor()); }");
  CHECK(box.diff().changed("floor-raised").size() == 1);
  CHECK(box.diff("--used-by main.c").changed("floor-raised").empty());
}

TEST_CASE("a removed field with an everyday name reaches just the sources that stop compiling") {
  const Releases box;
  box.write_both("include/half.h",
                 "struct Half { short data; }; Half make_half(); struct Dim { int data; }; extern Dim grid;",
                 "struct Half { short x; }; Half make_half(); struct Dim { int data; }; extern Dim grid;");
  box.write("src/common.h", R"(#include <half.h>
    #include <cstddef>
    #include <vector>
    typedef Half my_half;
    using real = my_half;
    #define HALF Half
    struct Tensor { void* data; Tensor* inputs[2]; Half scale; };
    typedef struct { int data; } Block;)");
  const Strings bodies{
      "int f(Half h) { return h.data; }",
      "int f(const real* __restrict p) { return p[1].data; }",
      "int f(HALF& h) { return h.data; }",
      "int f(Tensor* t, Block scale) { return t->scale.data; }",
      "int f() { return make_half().data; }",
      "int f() { auto h = make_half(); return h.data; }",
      "int f() { return offsetof(my_half, data); }",
      "int f(std::vector<Half> all) { return all[0].data; }",
      "struct Mine : Half { int f() { return data; } };",
      "template <class T> int f(T t) { return t.data; } int n = f(Half());",
      "void* f(Tensor* t, Half h) { return t->data; }",
      "void* f(const Tensor* t, Half h) { return t->inputs[0]->data; }",
      "int f(Block b, my_half h) { return b.data; }",
      "void* f() { std::vector<Half> all(3); return all.data(); }",
      "int f(Half h, Dim d) { return d.data + grid.data; }",
      "int f(Half h, int data) { return data; }",
      "Tensor* next(); void* f() { return next()->data; }",
  };
  for (size_t i = 0; i < bodies.size(); ++i)
    box.write(fmt::format("src/{}.cpp", i), "#include \"common.h\"\n" + bodies[i]);
  box.sh("c++ -fsyntax-only -Iold/include src/*.cpp");

  const Json reached = Json::parse(box.diff("--used-by src").changed("api-removed", "needed_by").at(0));
  for (size_t i = 0; i < bodies.size(); ++i) {
    INFO(bodies[i]);
    const std::string file = fmt::format("src/{}.cpp", i);
    const bool fails = box.run("c++ -fsyntax-only -Inew/include " + file).status != 0;
    CHECK(contains(reached.get<Strings>(), file) == fails);
  }
  CHECK_FALSE(contains(reached.get<Strings>(), "src/common.h"));
}

TEST_CASE("a source's own variable is not taken for a symbol that a library leaked") {
  const Releases box;
  box.library("old/lib/liba.so.1", {.source = "int lut_size; int anchor(void) { return 0; }"});
  box.library("new/lib/liba.so.1");
  box.write("own.c", "int main(void) { unsigned lut_size = anchor(); return lut_size; }");
  box.write("theirs.c", "extern const int lut_size; int main(void) { return lut_size; }");
  CHECK(box.diff("--used-by own.c theirs.c").changed("symbol-removed", "needed_by") ==
        Strings{R"(["theirs.c"])"});
}

TEST_CASE("a source is not reached by what a rebuild mends") {
  const Releases box;
  box.library("old/lib/liba.so.1");
  box.library("new/lib/liba.so.2");
  box.write("main.c", "int main(void) { return anchor(); }");
  CHECK(box.diff("--used-by main.c").status == 0);
  box.sh("rm new/lib/liba.so.2");
  CHECK(breaks_in(box.diff("--used-by main.c")) == Strings{"library-removed liba.so source"});
}

TEST_CASE("a binary that was built for neither release is an error") {
  const Releases box;
  box.library("old/lib/libhip.so.5");
  box.library("new/lib/libhip.so.6");
  box.library("later/libhip.so.7");
  box.library("libuser.so", {.needs = {"later/libhip.so.7"}});
  const Run run = box.diff("--used-by libuser.so");
  CHECK(run.status == 1);
  CHECK(run.found("used-by") == Strings{"error libuser.so"});
}

TEST_CASE("used-by with nothing that uses the release is not a pass") {
  const Releases box;
  box.library_in_both("lib/libhip.so.5");
  box.library("libunrelated.so");
  box.library("librelated.so", {.needs = {"old/lib/libhip.so.5"}});
  const Run run = box.diff("--used-by libunrelated.so");
  CHECK(run.status == 2);
  CHECK(check_in(run, "used-by")["status"] == "skipped");
  CHECK(check_in(box.diff("--used-by libunrelated.so librelated.so"), "used-by")["status"] == "passed");
}

TEST_CASE("a bump fails on a silent change that reaches its used-by binaries") {
  const GrowingStruct box;
  const Run run = box.bump("outputs: {runtime: {used-by: [bin/reads]}}");
  CHECK(run.status == 1);
  CHECK(run.found("used-by") == Strings{"error libsmi.so", "error libsmi.so"});
  CHECK(box.bump("outputs: {runtime: {used-by: [bin/starts]}}").status == 0);
  CHECK(box.bump("outputs: {runtime: {used-by: [bin/reads]}}\nwaive: [{check: used-by, reason: rebuilt}]")
            .status == 0);
}

TEST_CASE("a bump that passes does not say that it has breaking changes") {
  const GrowingStruct box;
  CHECK(breaks_in(box.bump("")).size() == 2);
  const std::string verdict = words(box.sh("rocroot bump recipe.yaml --url new.tar.gz"), "\n").back();
  CHECK(verdict.starts_with("PASS: the recipe works on the new release"));
  CHECK_LACKS(verdict, "breaking");
}

TEST_CASE("a bump takes the old headers from the output or the source or says how to keep them") {
  const GrowingStruct box;
  box.bump("outputs: {runtime: {used-by: [bin/reads]}, sdk: {}}");
  box.sh("rocroot build recipe.yaml; cp out/sdk/.rocroot/manifest.json sdk.json");
  const auto against = [&](const std::string& old) {
    return box.run("rm -rf cache; rocroot bump recipe.yaml --url new.tar.gz --against " + old);
  };
  CHECK(against("sdk.json").status == 1);
  CHECK(against("out/runtime/.rocroot/manifest.json").status == 1);
  box.sh("rm old.tar.gz");
  CHECK(against("out/sdk/.rocroot/manifest.json").status == 1);
  for (const char* without_headers : {"sdk.json", "out/runtime"}) {
    const Run run = against(without_headers);
    CHECK(run.status == 2);
    CHECK_HAS(run.err, "keep an output that has include/");
  }
}

TEST_CASE("a waiver or a baseline accepts one break and not the next") {
  const GrowingStruct box;
  box.write("one.yaml", "- {check: api-changed, subject: Clocks, reason: unused}");
  box.write("other-kind.yaml", "- {check: api-removed, reason: unused}");
  box.write("all.yaml", "- {check: breaking, path: libsmi.so, reason: rebuilt}");
  const Run one = box.diff("--waivers one.yaml");
  CHECK(one.status == 1);
  CHECK(one.json()["changes"][0]["waived"] == "unused");
  CHECK_FALSE(one.json()["changes"][1].contains("waived"));
  CHECK(box.diff("--waivers other-kind.yaml").found("stale-waiver").size() == 1);
  CHECK_HAS(box.sh("rocroot diff old new --waivers all.yaml"), "Waived: rebuilt");

  box.write("known.json", box.diff().out);
  CHECK_HAS(box.sh("rocroot diff old new --baseline known.json"), "besides 2 waived or in the baseline");
  box.sh("sed -i 's/most.4./most[5]/' new/include/smi/smi.h");
  CHECK(box.diff("--baseline known.json").status == 1);
}

TEST_CASE("diff and bump take the same binaries and waivers from a recipe") {
  const GrowingStruct box;
  box.link("new/lib/libsmi.so", "libsmi.so.1");
  const std::string outputs = "outputs: {runtime: {used-by: [bin/reads]}}\n";
  const Run bump = box.bump(outputs);
  CHECK(box.report("diff recipe.yaml new").changed("api-changed", "needed_by") ==
        bump.changed("api-changed", "needed_by"));
  for (const std::string check : {"used-by", "api-changed"}) {
    CHECK(box.bump(outputs + "waive: {check: " + check + ", reason: rebuilt}").status == 0);
    REQUIRE_EXIT(box.run("rocroot diff recipe.yaml new"), 0);
  }
}

TEST_CASE("a bump fails when a header that the recipe requires no longer compiles") {
  const GrowingStruct box;
  box.write_both("include/smi/ioctl.h", "", "#include <libdrm/drm.h>");
  CHECK(box.bump("require: {files: [include/smi/smi.h]}").status == 0);
  const Run run = box.bump("require: {files: [include/smi/ioctl.h]}");
  CHECK(run.status == 1);
  CHECK(run.found("required") == Strings{"error include/smi/ioctl.h"});
}

TEST_CASE("a source is not reached when another library drops its copy of a function") {
  const Releases box;
  box.library_in_both("lib/libsmi.so.1", {.source = "void smi_init(void) {}"});
  box.write_both("include/smi/smi.h", "void smi_init(void);", "void smi_init(void);");
  box.library("old/lib/libtool.so.1", {.source = "void smi_init(void) {} void tool_run(void) {}"});
  box.library("new/lib/libtool.so.1", {.source = "void tool_run(void) {}"});
  box.write_both("include/tool/tool.h", "void tool_run(void);", "void tool_run(void);");
  box.write("main.c", "#include <smi/smi.h>\nint main(void) { smi_init(); }");
  box.sh("cc main.c -Inew/include new/lib/libsmi.so.1");
  REQUIRE_EXIT(box.diff("--used-by main.c"), 0);

  box.library("new/lib/libsmi.so.1");
  CHECK(breaks_in(box.diff("--used-by main.c")) == Strings{"symbol-removed smi_init source"});
}

TEST_CASE("a binary is reached only by the copy of a function that it binds to") {
  const Releases box;
  box.library_in_both("lib/libsmi.so.1", {.source = "int smi_init(void) { return 0; }"});
  box.library("old/lib/libtool.so.1", {.source = "int smi_init(void) { return 1; }"});
  box.library("new/lib/libtool.so.1");
  const std::string source = "int main(void) { return smi_init(); }";
  box.program("smi-first", {.source = source, .needs = {"old/lib/libsmi.so.1", "old/lib/libtool.so.1"}});
  box.program("tool-first", {.source = source, .needs = {"old/lib/libtool.so.1", "old/lib/libsmi.so.1"}});
  REQUIRE(box.run("LD_LIBRARY_PATH=old/lib ./smi-first").status == 0);
  REQUIRE(box.run("LD_LIBRARY_PATH=old/lib ./tool-first").status == 1);
  CHECK(box.diff("--used-by smi-first tool-first").changed("symbol-removed", "needed_by") ==
        Strings{R"(["tool-first"])"});
}

TEST_CASE("the hint for a binary's missing library is to rebuild only after a new SONAME") {
  const Releases box;
  box.library("old/lib/libhip.so.5");
  box.library("new/lib/libhip.so.6");
  box.library("libuser.so", {.needs = {"old/lib/libhip.so.5"}});
  const auto hint = [&] {
    return box.diff("--used-by libuser.so").json()["findings"][0]["hint"].get<std::string>();
  };
  CHECK_HAS(hint(), "has libhip.so.6 instead, so build the binary again");
  box.sh("mv new/lib/libhip.so.6 new/lib/libother.so.6");
  CHECK_HAS(hint(), "add it to `used-by`");
}

TEST_CASE("a struct reaches a binary whether the library is C or C++ and the header says so or not") {
  const std::string language = GENERATE("c", "c++");
  const Releases box;
  box.write("get.txt", "struct Metrics; void get(struct Metrics* metrics) {}");
  box.write("main.txt", "#include <smi/smi.h>\nint main(void) { struct Metrics metrics; get(&metrics); }");
  box.write_both("include/smi/smi.h", "struct Metrics { int a; }; void get(struct Metrics*);",
                 "struct Metrics { int a, b; }; void get(struct Metrics*);");
  box.sh(fmt::format(R"(mkdir old/lib
    cc -x {0} get.txt -shared -fPIC -Wl,-soname,libsmi.so.1 -o old/lib/libsmi.so.1
    cp -r old/lib new
    cc -x {0} main.txt -x none -Iold/include old/lib/libsmi.so.1 -o app)",
                     language));
  CHECK(breaks_in(box.diff("--used-by app")) == Strings{"api-changed Metrics silent"});
}

}  // namespace rocroot
