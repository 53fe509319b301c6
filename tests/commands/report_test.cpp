#include "support/fixtures.h"

namespace rocroot {

TEST_CASE("names from an archive stay text in every format") {
  const Sandbox box;
  const std::string name =
      "lib/a\x1b[2J\n::error::x ##[error] <img src=x> [l](u) `t` | @all \"q\" \xc2\x9b \xe2\x80\xae";
  box.write("given.tar", tar_of({{name, "../../out", '2'}, {name + "2", "../../out", '2'}}));
  CHECK(box.report("audit given.tar").json()["findings"][0]["path"] == name);
  for (const char* format : {"text", "markdown"}) {
    const Run run = box.run(std::string("rocroot audit given.tar --annotations --format ") + format);
    for (const char* raw : {"\x1b", "\xc2\x9b", "\xe2\x80\xae", "\n::error::x"})
      CHECK_LACKS(run.out + run.err, raw);
    CHECK_LACKS(run.out, "##[");
    CHECK(words(run.err, "\n").size() == 1);
  }
  const std::string markdown = box.run("rocroot audit given.tar --format markdown").out;
  for (const char* span : {"`<img`", "`[l](u`", "`` `t` ``", "`@all`"}) CHECK_HAS(markdown, span);
}

TEST_CASE("a quoted command is one code span in Markdown") {
  const Sandbox box;
  box.write("given.tar", tar_of({{"lib/see `rocroot bundle --with`, or `half <b>", "../../out", '2'}}));
  const std::string markdown = box.run("rocroot audit given.tar --format markdown").out;
  CHECK_HAS(markdown, "`` `rocroot bundle --with` ``, or `` `half `` `<b>`");
}

TEST_CASE("a flood of findings fits a screen with the worst first") {
  const Sandbox box;
  box.sh(
      "mkdir -p release/lib; for i in {1..300}; do ln -s absent$i release/lib/dangling$i; done; ln -s . "
      "release/lib/loop");
  const std::string text = box.run("rocroot audit release").out;
  CHECK(split(text, '\n').size() < 24);
  CHECK(text.starts_with("error[link-loop]: lib/loop -> . points at its own folder\n  hint: "));
  CHECK(text.ends_with("FAIL: 1 error, 300 warnings\n"));
  CHECK(split(box.run("rocroot audit release --verbose").out, '\n').size() > 300);
}

TEST_CASE("colour is for terminals and NO_COLOR turns it off") {
  const Sandbox box;
  box.write("release/lib/a", "");
  CHECK_HAS(box.sh("TERM=xterm script -qec 'rocroot audit release' /dev/null"), "\x1b[1;32mPASS");
  CHECK_LACKS(box.sh("TERM=xterm NO_COLOR=1 script -qec 'rocroot audit release' /dev/null"), "\x1b");
}

TEST_CASE("a comparison that could not be made gives its cause and no count of changes") {
  const Sandbox box;
  const std::string command = GENERATE(as<std::string>(), "diff . absent", "bump absent --to 2");
  const Run text = box.run("rocroot " + command);
  CHECK(text.status == 2);
  CHECK(text.out.empty());
  const Run markdown = box.run("rocroot " + command + " --format markdown");
  CHECK_HAS(markdown.out, "cannot open absent");
  CHECK(!has(markdown.out, "change"));
}

TEST_CASE("bad usage exits 2 and says what to do") {
  const Sandbox box;
  for (const auto& [arguments, hint] : {std::pair("", "give a command"),
                                        {"biuld x", "did you mean 'build'?"},
                                        {"build", "RECIPE is required"},
                                        {"audit absent", "No such file"},
                                        {"audit . --format xml", "text, json, markdown"},
                                        {"audit . -j 0", "from 1 to"},
                                        {"audit . --targets ''", "--targets"},
                                        {"probe . --builtin x", "--targets"},
                                        {"explain link-lop", "did you mean 'link-loop'?"},
                                        {"explain >/dev/full", "cannot write the report"}}) {
    const Run run = box.run(std::string("rocroot ") + arguments);
    CHECK(run.status == 2);
    CHECK_HAS(run.err, hint);
  }
}

}  // namespace rocroot
