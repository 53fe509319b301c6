// Edits a user's files at random, and runs random commands on them while parts of the cache are deleted. Each
// report and output must be the one that an empty cache gives.
#include <random>

#include "base/listing.h"
#include "support/fixtures.h"

namespace rocroot {
namespace {

class RandomWork : public Sandbox {
 public:
  explicit RandomWork(unsigned seed) : random_(seed) {
    for (const std::string release : {"old", "new"}) {
      library(release + "/lib/libsmi.so.1", {.source = "int get(void* info) { return 0; }"});
      wrap_clang(*this, release);
      write(release + "/include/smi.h", header(1));
    }
    program("app", {.source = "int main(void) { return get(0); }", .needs = {"old/lib/libsmi.so.1"}});
    write("config.h", "#define LIMIT 1\n");
    write("src/local.h", "#define COUNT 1\n");
    write("src/main.cpp", "#include <smi.h>\n#include \"local.h\"\nint f(Info i) { return i.a[COUNT]; }\n");
    write("src/compile_commands.json", Json{{{"directory", (*this / "src").native()},
                                             {"file", "main.cpp"},
                                             {"command", "clang++ -I/opt/rocm/include -c main.cpp"}}}
                                           .dump());
    pack();
    sh("rocroot build recipe.yaml -o kept");
  }

  // Several edits keep a file's size, and all follow a run at once, so that neither size nor time shows them.
  std::string edit() {
    switch (below(6)) {
      case 0:
        write("new/include/smi.h", header(1 + below(3)));
        pack();
        return "the new header";
      case 1:
        write("old/include/smi.h", header(1 + below(3)));
        pack();
        return "the old header";
      case 2:
        write("config.h", fmt::format("#define LIMIT {}\n", below(9)));
        return "a file that a step reads";
      case 3:
        write("src/local.h", below(2) == 0 ? "#define COUNT 0\n" : "#define COUNT x\n");
        return "a header of the project";
      case 4:
        sh("rm -f out/sdk/include/smi.h");
        return "the output";
      default:
        return "nothing";
    }
  }

  void damage_cache() {
    for (const Listed& each : list_folder(*this / "cache")) {
      if (S_ISREG(each.status.st_mode) && below(4) == 0) fs::remove(*this / "cache" / each.path);
    }
  }

  std::vector<Strings> commands_in_random_order() {
    std::vector<Strings> kinds{
        {"build recipe.yaml"},
        {"audit recipe.yaml", "audit new.tar", "audit kept/sdk"},
        {"probe recipe.yaml", "probe new --project src", "probe new.tar --project src"},
        {"diff old.tar new.tar", "diff recipe.yaml new", "diff kept/runtime/.rocroot/manifest.json new.tar",
         "diff kept/sdk/.rocroot/manifest.json new --used-by app src"},
        {"bump recipe.yaml --url new.tar",
         "bump recipe.yaml --url new --against kept/sdk/.rocroot/manifest.json"}};
    std::shuffle(kinds.begin(), kinds.end(), random_);
    return kinds;
  }

  size_t below(size_t limit) { return random_() % limit; }

 private:
  static std::string header(size_t length) {
    return fmt::format("struct Info {{ int a[{}]; }};\nextern \"C\" int get(Info*);\n", length);
  }

  void pack() const {
    sh("for release in old new; do tar --mtime=@0 -C $release -cf $release.tar .; done");
    recipe_for("old.tar",
               "steps: [{write: {path: include/config.h, from: config.h}}]\nrequire: {projects: [src]}\n"
               "outputs: {runtime: {used-by: [app]}, sdk: {}}\n");
  }

  std::mt19937 random_;
};

// A report says how much work the cache saved, and names temporary folders in the commands that it quotes.
Json without_what_may_differ(Json report) {
  for (const char* key : {"notes", "outputs"}) report.erase(key);
  for (const auto& [list, key] : {std::pair("projects", "cached"), {"findings", "command"}}) {
    for (Json& each : report[list]) each.erase(key);
  }
  return report;
}

}  // namespace

TEST_CASE("whatever the cache holds a command answers as with an empty one") {
  const unsigned seed = GENERATE(1U, 2U);
  RandomWork box(seed);
  std::string story = fmt::format("seed {}", seed);
  for (int round = 0; round < 3; ++round) {
    for (const Strings& kind : box.commands_in_random_order()) {
      const std::string command = kind[box.below(kind.size())];
      story += fmt::format("\nedit {}, then {}", box.edit(), command);
      INFO(story);
      box.damage_cache();
      const bool builds = command.starts_with("build");
      const Run warm = box.report(command);
      const Run cold = box.run("rm -rf empty cold; ROCROOT_CACHE=$PWD/empty rocroot " + command +
                               (builds ? " -o cold" : "") + " --format json");
      // Every input is at hand, so exit status 2 would be a fault too.
      INFO(warm.err << cold.err);
      REQUIRE(cold.status != 2);
      REQUIRE(without_what_may_differ(warm.json()) == without_what_may_differ(cold.json()));
      if (builds && cold.status == 0)
        box.sh("for name in sdk runtime; do diff -r out/$name cold/$name; done");
    }
  }
}

}  // namespace rocroot
