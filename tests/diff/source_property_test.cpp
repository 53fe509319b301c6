// Changes C++ declarations at random, with a source that uses each in every way that the old header allows.
// Whenever g++ then rejects a use, `diff` must have a breaking change to that declaration.
#include <random>
#include <set>

#include "diff/releases.h"

namespace rocroot {
namespace {

// In a pattern, `@` is the declaration's number, and `[a|b]` is one of a and b. `T` in a choice or a use is
// each of these types.
const Strings value_types{"int",   "unsigned",    "long", "float", "char*", "const char*",
                          "void*", "const void*", "int*", "Color", "Pair",  "Pair*"};
constexpr const char* common_header =
    "enum Color { RED };\nstruct Pair { int a, b; };\nstruct Base { int inherited; };\n";

struct Pattern {
  std::string declaration;
  Strings uses;
};

const std::vector<Pattern> patterns{
    {"[T|void] d@_([T|int&|int&&|const int&] [|, int|, int = 0]) [|= delete];",
     {"T v{}; d@_(v);", "T v{}; d@_(v, 1);", "d@_(1);", "T r = d@_({});"}},
    {"struct d@_ { [|protected:|private:] [T|const int|static int] f; };",
     {"T v = o<d@_>().f;", "T v{}; o<d@_>().f = v;", "T* p = &o<d@_>().f;", "d@_ a{{}};", "d@_ a;",
      "d@_::f = {};", "struct M : d@_ { void m() { (void)f; } };"}},
    {"typedef [T|const int] d@_;", {"T v{}; d@_ a = v; a = v;", "T v = d@_();", "T v{}; d@_* p = &v;"}},
    {"extern [T|const int] d@_;", {"T v = d@_;", "T v{}; d@_ = v;", "T* p = &d@_;"}},
    {"[#define d@_ 4|#define d@_ o<int>()|enum { d@_ = 4 };|enum E@_ { d@_ = 4 };|enum class E@_ { d@_ = 4 "
     "};|"
     "constexpr int d@_ = 4;|extern const int d@_;|int d@_();|struct d@_;|enum E@_ {};\n#define d@_ 4|]",
     {"static_assert(d@_ > 0);", "int v = d@_;", "E@_ e = d@_;", "E@_ e = E@_::d@_;", "d@_();", "d@_* p;"}},
    {"struct d@_ [|final] [|: Base|: private Base] { [|d@_();|d@_(int);|explicit d@_(int);|d@_() = delete;|"
     "d@_(); d@_(const d@_&) = delete;|d@_(); d@_(d@_&&);|d@_& operator=(const d@_&) = delete;|~d@_() = "
     "delete;|"
     "virtual void v() = 0;] int f; };",
     {"d@_ a;", "d@_ a(1);", "d@_ a = 1;", "d@_ a = o<d@_>();", "o<d@_>() = o<d@_>();", "d@_ a{.f = 1};",
      "struct M : d@_ {};", "Base* b = &o<d@_>();", "o<d@_>().inherited = 1;", "delete &o<d@_>();"}},
    {"struct d@_ { [|protected:|private:] [int m();|int m() const;|static int m();|int m(int = 0);|int m;|] "
     "};",
     {"o<d@_>().m();", "o<const d@_>().m();", "d@_::m();", "o<d@_>().m(1);", "o<d@_>().m = 1;",
      "struct M : d@_ { void n() { m(); } };"}},
    {"struct d@_ { [|operator int() const;|operator int();|explicit operator int() const;] "
     "[|int operator+(d@_) const;|int operator+(d@_);|friend int operator+(d@_, d@_);] };",
     {"int v = o<d@_>();", "int v = o<const d@_>();", "(void)int(o<d@_>());", "o<d@_>() + o<d@_>();",
      "o<const d@_>() + o<d@_>();"}},
};

Strings with_each_type(std::string_view text) {
  if (text != "T" && !text.starts_with("T ") && !text.starts_with("T*")) return {std::string(text)};
  Strings all;
  for (const std::string& type : value_types) all.push_back(type + std::string(text.substr(1)));
  return all;
}

// A declaration before and after one of its choices is made again.
std::pair<std::string, std::string> random_edit(std::string_view pattern, std::mt19937& random) {
  std::pair<std::string, std::string> texts;
  const size_t edited = random() % std::ranges::count(pattern, '[');
  for (size_t i = 0; has(pattern, "["); ++i) {
    Strings choices;
    for (const std::string_view choice : split(before(after(pattern, "["), "]"), '|'))
      append(choices, with_each_type(choice));
    const size_t was = random() % choices.size();
    const size_t now = i == edited ? (was + 1 + random() % (choices.size() - 1)) % choices.size() : was;
    texts.first.append(before(pattern, "[")).append(choices[was]);
    texts.second.append(before(pattern, "[")).append(choices[now]);
    pattern = after(pattern, "]");
  }
  return {texts.first.append(pattern), texts.second.append(pattern)};
}

// The lines of use.cpp that g++ rejects.
std::set<size_t> rejected_lines(const Releases& box, const std::string& release) {
  const Run run = box.run("g++ -std=c++20 -fsyntax-only -w -fno-diagnostics-show-caret -I" + release +
                          "/include use.cpp");
  std::set<size_t> lines;
  for (const std::string& line : words(run.err, "\n")) {
    if (line.starts_with("use.cpp:") && has(line, " error: "))
      lines.insert(*parse_number(before(after(line, ":"), ":")));
  }
  return lines;
}

}  // namespace

TEST_CASE("whenever g++ rejects an old use of a random declaration diff has a breaking change") {
  const unsigned seed = GENERATE(1U, 2U);
  std::mt19937 random(seed);
  constexpr size_t declaration_count = 400;
  std::vector<std::pair<std::string, std::string>> edits;
  std::string old_header = std::string(common_header) + "template <class Type> Type& o();\n";
  std::string new_header = old_header;
  Strings source{"", "#include <api.hpp>"};
  std::map<size_t, size_t> declaration_on_line;
  for (size_t i = 0; i < declaration_count; ++i) {
    const Pattern& pattern = patterns[i % patterns.size()];
    edits.push_back(random_edit(replace_all(pattern.declaration, "@", std::to_string(i)), random));
    old_header += edits[i].first + "\n";
    new_header += edits[i].second + "\n";
    for (const std::string& use : pattern.uses) {
      for (const std::string& typed : with_each_type(replace_all(use, "@", std::to_string(i)))) {
        declaration_on_line[source.size()] = i;
        source.push_back(fmt::format("void use{}() {{ {} }}", source.size(), typed));
      }
    }
  }
  const Releases box;
  box.write_both("include/api.hpp", old_header, new_header);
  box.write("use.cpp", join(source, "\n").substr(1));
  const std::set<size_t> never_valid = rejected_lines(box, "old");

  const std::string breaks = join(breaks_in(box.diff()));
  std::set<size_t> broken;
  for (const size_t line : rejected_lines(box, "new")) {
    const size_t i = declaration_on_line.at(line);
    if (never_valid.contains(line) || !broken.insert(i).second) continue;
    INFO("seed " << seed << "\n" << edits[i].first << "\n" << edits[i].second << "\n" << source[line]);
    CHECK((has(breaks, fmt::format("d{}_", i)) || has(breaks, fmt::format("E{}_", i))));
  }
  CHECK(broken.size() > declaration_count / 4);
}

}  // namespace rocroot
