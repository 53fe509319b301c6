// The one lexer of C and C++. The right answers are g++'s.
#include <random>

#include "formats/headers/source_text.h"
#include "support/sandbox.h"

namespace rocroot {

TEST_CASE("the lexer finds a name just where the preprocessor replaces it") {
  const Strings pieces{"NAME",
                       "// NAME \\\n NAME\n",
                       "/* NAME \" \n*/",
                       "\"NAME \\\" /*\"",
                       "\"\\\\\"",
                       "'\"'",
                       "L'\\''",
                       "1'000",
                       "R\"(\n NAME /* \" )\"",
                       "u8R\"x()\" NAME \\)x\"",
                       "FOUR\"(\"",
                       "\\\n",
                       "\r\n"};
  std::mt19937 random(22);
  std::string text;
  for (int i = 0; i < 2000; ++i) text += pieces[random() % pieces.size()] + " ";
  const Sandbox box;
  box.write("a.cpp", text + "\n");

  Strings lines;
  for_each_token_line(text, [&](const TokenLine& line) {
    for (const std::string_view token : line.tokens) {
      if (token == "NAME") lines.push_back(std::to_string(line.number_of(token)));
    }
  });
  CHECK(lines == words(box.sh("g++ -E -P -w '-DNAME=@ __LINE__' a.cpp | grep -o '@ [0-9]*' | cut -c3-")));
}

TEST_CASE("directives are read outside comments and raw strings") {
  const Directives found = read_directives(R"text(auto s = R"(
#include <in_string.h>
)";
/* */ # include <a//b.h>  // comment
#if defined(__has_include) && __has_include("maybe.h")
#include \
  "c.h"
#define CALL(x) x
#define TBB __has_include(<tbb.h>)
#define SUM (1 + 2)
)text");
  CHECK(found.includes == Strings{"a//b.h", "c.h"});
  CHECK(found.other_searches == Strings{"maybe.h", "tbb.h"});
  CHECK(found.possible_constants == std::set<std::string>{"SUM", "TBB"});
  CHECK_FALSE(found.has_hidden_search);
  for (const char* text : {"#include NAME", "#if __has_include(NAME)", "#define HAS __has_include",
                           "#define HAS __has_include(<DIR/a.h>)"})
    CHECK(read_directives(text).has_hidden_search);
}

}  // namespace rocroot
