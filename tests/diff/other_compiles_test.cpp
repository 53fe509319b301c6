// What a plain compile for the host does not show of a header: its GPU side, what it holds back behind a
// macro, its inline code and the standard headers that it brings in.
#include "diff/releases.h"

namespace rocroot {

TEST_CASE("a declaration for the GPU is compared as clang sees it there") {
  struct Edit {
    const char* was;
    const char* now;
    const char* use;
    Strings breaks;
  };
  const Edit edit = GENERATE(values<Edit>({
      {"DEVICE constexpr int warpSize = 64;",
       "DEVICE const struct { DEVICE operator int() const; } warpSize{};",
       "float lanes[warpSize]{};",
       {"api-changed warpSize source"}},
      {"DEVICE int lane();", "int lane();", "lane();", {"api-changed lane source"}},
      {"DEVICE int lane();", "DEVICE int lane(int = 0);", "lane();", {}},
  }));
  INFO(edit.now);
  const Releases box;
  const auto header = [](const std::string& text) {
    return "#define DEVICE __attribute__((device))\nstruct Properties { int warpSize; };\n#ifdef __HIP__\n" +
           text + "\n#endif";
  };
  box.write_both("include/hip/hip_runtime.h", header(edit.was), header(edit.now));
  box.write("kernel.hip", fmt::format("#include <hip/hip_runtime.h>\nDEVICE void f() {{ {} }}", edit.use));
  box.write("host.cpp", "#include <hip/hip_runtime.h>\nint f(Properties p) { return p.warpSize; }");
  const std::string compile = "clang-19 -nogpuinc -nogpulib --cuda-device-only -fsyntax-only kernel.hip -I";
  box.sh(compile + "old/include");
  REQUIRE((box.run(compile + "new/include").status == 0) == edit.breaks.empty());
  const Run run = box.diff("--used-by kernel.hip host.cpp");
  CHECK(breaks_in(run) == edit.breaks);
  CHECK_LACKS(run.json()["changes"].dump(), "host.cpp");
}

TEST_CASE("what is behind an opt-in macro is compared for its users and else listed") {
  const Releases box;
  const auto header = [](const char* fields) {
    return fmt::format(
        "int version();\n#ifndef SMI_BETA\n#else\nstruct Info {{ {} }}; void get(struct Info*);\n#endif",
        fields);
  };
  box.write_both("include/smi.h", header("int a;"), header("int a, b;"));
  box.library_in_both("lib/libsmi.so.1", {.source = "void get() {} void version() {}"});
  box.program("calls", {.source = "int main(void) { get(0); }", .needs = {"old/lib/libsmi.so.1"}});
  box.write("src/main.c", "#include <smi.h>\nstruct Info info;");
  box.write("src/CMakeLists.txt", "add_compile_options(-DSMI_BETA)");
  CHECK(breaks_in(box.diff("--used-by calls")) == Strings{"api-changed Info silent"});
  CHECK(breaks_in(box.diff("--used-by src")) == Strings{"api-changed Info silent"});
  CHECK_HAS(box.sh("rocroot diff old new"), "what is declared only under SMI_BETA was not compared");
}

TEST_CASE("inline code that changed is listed for those who use it") {
  const Releases box;
  const auto header = [](const char* second, const char* comment) {
    return fmt::format(R"(template <class T> struct Base {{ T x, y; Base(T a) : x{{a}}, y{{{0}}} {{}} }};
      template <class T> struct Vector : Base<T> {{ using Base<T>::Base; }};
      using float2 = Vector<float>;
      inline int twice(int a) {{ return a + {0}; }}
      inline int same(int a) {{ {1} return a; }}
      #define SECOND(a) {0})",
                       second, comment);
  };
  box.write_both("include/vector.hpp", header("a", ""), header("0", "/* a comment */"));
  box.write("main.cpp", "#include <vector.hpp>\n\nint main() { return same(float2(1).y); }");
  const Run run = box.diff("--used-by main.cpp");
  CHECK(run.status == 0);
  CHECK(run.changed("body-changed") == Strings{"Base", "SECOND", "twice"});
  CHECK(run.json()["changes"][0]["used_at"] == Strings{"main.cpp:3"});
  CHECK_HAS(box.sh("rocroot diff old new --used-by main.cpp"),
            "change[body-changed]: Base; needed by main.cpp\n");
}

TEST_CASE("a standard header that is no longer included reaches just the sources that stop compiling") {
  const Releases box;
  box.write_both("include/hip.h", "#include <cstring>\n#include <cassert>\n#include <cstddef>",
                 "#include <cstddef>");
  const Strings bodies{"int f() { return std::strlen(\"\"); }", "void f() { assert(true); }",
                       "using namespace std; int f() { return strcmp(\"\", \"\"); }",
                       "#include <cstring>\nint f() { return std::strlen(\"\"); }",
                       "std::size_t f(int index) { return index; }"};
  Strings failing;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const std::string file = fmt::format("src/{}.cpp", i);
    box.write(file, "#include <hip.h>\n" + bodies[i]);
    if (box.run("c++ -fsyntax-only -Inew/include " + file).status != 0) failing.push_back(file);
  }
  box.sh("c++ -fsyntax-only -Iold/include src/*.cpp");
  Strings reached;
  for (const std::string& files : box.diff("--used-by src").changed("include-removed", "needed_by"))
    append(reached, Json::parse(files).get<Strings>());
  sort_unique(reached);
  CHECK(reached == failing);
  CHECK(breaks_in(box.diff()) ==
        Strings{"include-removed <cassert> source", "include-removed <cstring> source"});
}

}  // namespace rocroot
