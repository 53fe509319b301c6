// Changes to the declarations of one header. Each row has a use of the old header, and the real compiler must
// refuse that use with the new header exactly when rocroot says that the source must change.
#include "diff/releases.h"

namespace rocroot {
namespace {

struct HeaderEdit {
  const char* behaviour;
  const char* old_header;
  const char* new_header;
  const char* use;  // the body of a function
  Strings breaks;
};

void check_edit(const HeaderEdit& edit) {
  INFO(edit.behaviour);
  const Releases box;
  box.write_both("include/lib/api.h", edit.old_header, edit.new_header);
  const Run run = box.diff();
  CHECK(breaks_in(run) == edit.breaks);
  CHECK(run.status == (edit.breaks.empty() ? 0 : 1));

  const std::string source = fmt::format("#include <lib/api.h>\nvoid use() {{\n{}\n}}", edit.use);
  const bool needs_an_edit =
      any_of(edit.breaks, [](const std::string& each) { return each.ends_with(" source"); });
  REQUIRE(box.compiles("old", source));
  CHECK(box.compiles("new", source) != needs_an_edit);
}

}  // namespace

TEST_CASE("a function's change is breaking when old calls fail or pass other bits") {
  check_edit(GENERATE(values<HeaderEdit>({
      {"it is gone", "int f(int); int g();", "int g();", "f(1);", {"api-removed f source"}},
      {"it takes more", "int f(int);", "int f(int, int);", "f(1);", {"api-changed f source"}},
      {"it takes another pointer",
       "int f(int*);",
       "int f(long*);",
       "int i; f(&i);",
       {"api-changed f source"}},
      {"it takes an enum for an int",
       "int f(int);",
       "enum E { A }; int f(enum E);",
       "f(0);",
       {"api-changed f source"}},
      {"its result becomes const",
       "char* f();",
       "const char* f();",
       "char* p = f();",
       {"api-changed f source"}},
      {"it takes a wider int",
       "extern \"C\" int f(int);",
       "extern \"C\" int f(long);",
       "f(1);",
       {"api-changed f silent"}},
      {"an argument's target becomes const",
       "int f(float**);",
       "int f(const float* const*);",
       "float* p; f(&p);",
       {}},
      {"only an inner target becomes const",
       "int f(float**);",
       "int f(const float**);",
       "float* p; f(&p);",
       {"api-changed f source"}},
      {"it takes a typedef of the same type", "int f(int);", "typedef int count; int f(count);", "f(1);", {}},
      {"it gains a default argument",
       "namespace { int f(int); }",
       "namespace { int f(int, int = 0); }",
       "f(1);",
       {}},
      {"a macro sends it to a new name", "int f(int);", "#define f f_v2\nint f(int);", "f(1);", {}},
      {"it becomes a macro", "int f(int);", "int g(int, int);\n#define f(x) g(x, 0)", "f(1);", {}},
      {"one overload is gone",
       "void f(int*); void f(char*);",
       "void f(int*);",
       "char c; f(&c);",
       {"api-changed f source"}},
      {"a method is gone",
       "struct S { void m(); };",
       "struct S {};",
       "S().m();",
       {"api-removed S::m source"}},
      {"a method moves to a base",
       "struct S { void m(); };",
       "struct B { void m(); }; struct S : B {};",
       "S().m();",
       {}},
      {"it is in a detail namespace", "namespace detail { void f(); }", "", "", {}},
      {"an inline namespace is renamed",
       "namespace n { inline namespace v1 { void f(); } }",
       "namespace n { inline namespace v2 { void f(); } }",
       "n::f();",
       {}},
  })));
}

TEST_CASE("a struct's change is breaking when a field is lost or the layout differs") {
  check_edit(GENERATE(values<HeaderEdit>({
      {"it grows", "struct S { int a; };", "struct S { int a, b; };", "S().a;", {"api-changed S silent"}},
      {"two fields swap",
       "struct S { int a, b; };",
       "struct S { int b, a; };",
       "S().a;",
       {"api-changed S silent"}},
      {"a field is renamed",
       "struct S { int a; };",
       "struct S { int b; };",
       "S().a;",
       {"api-removed S.a source"}},
      {"a field becomes a float",
       "struct S { int a; };",
       "struct S { float a; };",
       "S().a;",
       {"api-changed S.a silent"}},
      {"a bit-field widens",
       "struct S { int a : 2, b : 2; };",
       "struct S { int a : 3, b : 2; };",
       "S().a;",
       {"api-changed S silent"}},
      {"a nested field is gone",
       "struct S { union { int x, y; } u; };",
       "struct S { union { int x; } u; };",
       "S().u.y;",
       {"api-removed S.u.y source"}},
      {"it becomes opaque",
       "struct S { int a; };",
       "struct S;",
       "S* s = 0; s->a;",
       {"api-removed S.a source"}},
      {"it uses up reserved space",
       "struct S { int a, reserved[3]; };",
       "struct S { int a, b, reserved[2]; };",
       "S().a;",
       {}},
      {"a field moves into an anonymous union",
       "struct S { int a; };",
       "struct S { union { int a, b; }; };",
       "S().a;",
       {}},
      {"it is renamed behind a macro and changes",
       "typedef struct P { int a, b; } P; void get(P*);",
       "#define P PR0600\ntypedef struct P { int a; long c; } P; void get(P*);",
       "P p; get(&p); p.b;",
       {"api-changed P silent", "api-removed P.b source"}},
      {"the tag behind its typedef is renamed",
       "typedef struct a_s { int a; } T; void f(T*);",
       "typedef struct b_s { int a; } T; void f(T*);",
       "T t; f(&t);",
       {}},
      {"a handle points to another tag",
       "typedef struct A* H; void f(H);",
       "typedef struct B* H; void f(H);",
       "f(H());",
       {}},
      {"its virtual functions swap",
       "struct S { virtual void a(); virtual void b(); };",
       "struct S { virtual void b(); virtual void a(); };",
       "",
       {"api-changed S silent"}},
      {"a typedef widens, which is one change",
       "typedef int I; extern \"C\" { void f(I); void g(I); }",
       "typedef long I; extern \"C\" { void f(I); void g(I); }",
       "f(1);",
       {"api-changed I silent"}},
      {"an operator moves out of its class",
       "struct S { int operator+(S) const; };",
       "struct S {}; int operator+(S, S);",
       "S() + S();",
       {}},
      {"it gains methods and a constructor beside the default one",
       "struct S { S(); int m(); };",
       "struct S { S(); explicit S(int); int m() const; static int n(); };",
       "S s; S t = s; t.m();",
       {}},
      {"its bases swap",
       "struct A { int a; }; struct B { int b; }; struct S : A, B {};",
       "struct A { int a; }; struct B { int b; }; struct S : B, A {};",
       "S().a;",
       {"api-changed S silent"}},
      {"its typedef is aligned",
       "struct S { int a; }; typedef S T;",
       "struct S { int a; }; typedef S T __attribute__((aligned(16)));",
       "T t;",
       {"api-changed T silent"}},
      {"a callback takes more",
       "typedef void (*C)(int);",
       "typedef void (*C)(int, int);",
       "C c = [](int) {};",
       {"api-changed C source"}},
  })));
}

TEST_CASE("a constant's change is breaking when it is lost or has another value") {
  check_edit(GENERATE(values<HeaderEdit>({
      {"an enumerator is inserted",
       "enum E { A, B };",
       "enum E { A, X, B };",
       "B;",
       {"api-changed B silent"}},
      {"an enumerator is gone", "enum E { A, B };", "enum E { A };", "B;", {"api-removed B source"}},
      {"the end marker grows", "enum E { A, E_COUNT };", "enum E { A, B, E_COUNT };", "E_COUNT;", {}},
      {"HIP's end marker grows", "enum E { A, eRange };", "enum E { A, B, eRange };", "eRange;", {}},
      {"one that only looks like an end marker moves",
       "enum E { CU_COUNT, Z = 5 };",
       "enum E { A, CU_COUNT, Z = 5 };",
       "CU_COUNT;",
       {"api-changed CU_COUNT silent"}},
      {"a flag only becomes unsigned", "enum { F = 1 << 31 };", "enum { F = 1U << 31 };", "F;", {}},
      {"a macro has another value",
       "#define N (1 << 2)",
       "#define N (1 << 3)",
       "N;",
       {"api-changed N silent"}},
      {"a pointer macro has another value",
       "#define P ((void*)1)",
       "#define P ((void*)2)",
       "P;",
       {"api-changed P silent"}},
      {"a macro is spelled another way", "#define N 4", "#define N (1 << 2)", "N;", {}},
      {"a macro becomes an enumerator", "#define N 4", "enum { N = 4 };", "N;", {}},
      {"a macro is gone", "#define N 4", "", "N;", {"api-removed N source"}},
      {"a macro takes more", "#define M(a) a", "#define M(a, b) a", "M(1);", {"api-changed M source"}},
      {"a helper macro was undefined anyway", "#define T 1\n#undef T", "", "", {}},
      {"guards and versions change",
       "#ifndef OLD\n#define OLD\n#define LIB_VERSION 1\n#endif",
       "#ifndef NEW\n#define NEW\n#define LIB_VERSION 2\n#endif",
       "LIB_VERSION;",
       {}},
      {"a macro holds its line number",
       "#define HERE __LINE__",
       "#define A 1\n#define HERE __LINE__",
       "HERE;",
       {}},
  })));
}

TEST_CASE("a grown struct needs only a rebuild after a new SONAME but a new value stays silent") {
  const Releases box;
  box.write_both("include/a/a.h", "struct S { int a; }; enum E { X = 1 }; extern \"C\" int anchor(S*, E);",
                 "struct S { int a, b; }; enum E { X = 2 }; extern \"C\" int anchor(S*, E);");
  box.library("old/lib/libanchor.so.1");
  box.library("new/lib/libanchor.so.2");
  const Run run = box.diff();
  CHECK(breaks_in(run) ==
        Strings{"api-changed S rebuild", "api-changed X silent", "soname-changed libanchor.so rebuild"});
  CHECK(run.changed("api-changed", "library") == Strings{"libanchor.so", "libanchor.so"});
}

TEST_CASE("a header that only C can compile is compared") {
  const Releases box;
  box.write_both("include/c.h", "struct S { int class; };", "struct S { int class, new; };");
  const Run run = box.diff();
  CHECK(breaks_in(run) == Strings{"api-changed S silent"});
  CHECK(check_in(run, "api")["status"] == "passed");
}

TEST_CASE("a name that moves is lost only if its old header no longer leads to it") {
  const Releases box;
  box.write_both("include/a/a.h", "void stays(); void leaves();", "#include \"types.h\"");
  box.write("new/include/a/types.h", "void stays();");
  box.write("new/include/a/extra.h", "void leaves();");
  const Run run = box.diff();
  CHECK(breaks_in(run) == Strings{"api-removed leaves source"});
  CHECK_HAS(run.changed("api-removed", "summary").at(0), "a/extra.h");
}

TEST_CASE("a platform macro that the headers stop testing is a break") {
  const Releases box;
  box.write_both("include/hip.h",
                 "#if !defined(__HIP_PLATFORM_HCC__) && !defined(__HIP_PLATFORM_AMD__)\n#error\n#endif",
                 "#if !defined(__HIP_PLATFORM_AMD__)\n#error\n#endif");
  CHECK(breaks_in(box.diff()) == Strings{"api-removed __HIP_PLATFORM_HCC__ source"});
}

}  // namespace rocroot
