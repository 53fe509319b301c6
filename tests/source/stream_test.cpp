// --stream keeps no download, and asks a server only for the ranges that a job needs.
#include <mutex>
#include <random>

#include "commands/stages/prepare.h"
#include "source/intake.h"
#include "source/release.h"
#include "support/fixtures.h"
#include "support/packages.h"
#include "support/server.h"

namespace rocroot {
namespace {

// Letters, which gzip packs to half with dynamic codes.
std::string random_letters(size_t size, unsigned seed) {
  std::mt19937_64 random(seed);
  std::string text(size, '\0');
  uint64_t bits = 0;
  for (size_t i = 0; i < size; ++i, bits >>= 4) {
    if (i % 16 == 0) bits = random();
    text[i] = static_cast<char>('a' + (bits & 15));
  }
  return text;
}

// A release of eight files on a server, and a recipe with an output that takes two of them.
class Streamed : public Sandbox {
 public:
  // Changes the answer to a request for a part. It is called for one request at a time.
  std::function<void(const HttpRequest&, HttpReply&)> fault;
  bool has_ranges = true;

  explicit Streamed(const std::string& pack = "tar -C release --sort=name -c . | gzip -1 >packed") {
    for (unsigned i = 0; i < 8; ++i) write(fmt::format("release/share/{}", i), random_letters(1'500'000, i));
    pack == "zip" ? pack_zip(*this, "release", "packed") : void(sh(pack));
    packed_ = read("packed");
    write("recipe.yaml", fmt::format("rocroot: 1\nsource: {{url: '{}', sha256: {}}}\n"
                                     "outputs: {{part: {{include: [share/1, share/6]}}, all: {{}}}}",
                                     server.url("/r"), sha256("packed")));
  }

  // The share of the archive that a command asks for.
  double downloads(const std::string& command) {
    asked_for_ = 0;
    REQUIRE_EXIT(run(command), 0);
    return static_cast<double>(asked_for_) / static_cast<double>(packed_.size());
  }
  bool has_right_part(const std::string& folder = "out") const {
    return run(fmt::format("cmp release/share/1 {0}/part/share/1 && cmp release/share/6 {0}/part/share/6",
                           folder))
               .status == 0;
  }
  bool cache_holds_download() const { return exists("cache/tarballs/" + sha256("packed")); }

 private:
  HttpReply answer(const HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    HttpReply reply{.body = packed_, .honours_range = has_ranges};
    const auto last = parse_number(after(request.range, "-"));
    const uint64_t first = parse_number(before(after(request.range, "="), "-")).value_or(0);
    if (last && fault) fault(request, reply);
    if (reply.status == 200)
      asked_for_ += has_ranges ? last.value_or(packed_.size() - 1) + 1 - first : packed_.size();
    return reply;
  }

  std::string packed_;
  std::mutex mutex_;
  std::atomic<uint64_t> asked_for_ = 0;

 public:
  Server server{[this](const HttpRequest& request) { return answer(request); }};
};

constexpr const char* build_part = "rocroot build recipe.yaml --output part --stream";

}  // namespace

TEST_CASE("a streamed build downloads only what it ships, from a cache that was restored elsewhere") {
  const std::string pack = GENERATE(as<std::string>(), "tar -C release --sort=name -c . | gzip -1 >packed",
                                    "tar -C release --sort=name -cf packed .", "zip");
  INFO(pack);
  Streamed box(pack);
  CHECK(box.downloads("rocroot fetch recipe.yaml --stream") == 1);
  CHECK_FALSE(box.cache_holds_download());
  box.sh("cp -r cache restored; rm -r cache");
  const std::string restored = "ROCROOT_CACHE=restored ";
  CHECK(box.downloads(restored + "rocroot audit recipe.yaml --stream") == 0);
  CHECK(box.downloads(restored + build_part) < 0.5);
  CHECK(box.has_right_part());

  box.sh(restored + "rocroot build recipe.yaml --stream; rocroot build recipe.yaml -o stored");
  CHECK(box.sh("diff -r out stored").empty());
}

TEST_CASE("a first streamed build reads the download once more only in the parts that it ships") {
  Streamed box;
  CHECK(box.downloads(build_part) < 1.5);
  CHECK(box.has_right_part());
  box.sh("rm -r cache out");
  // No file that it writes is as large as the download.
  CHECK(box.downloads("ulimit -f 2048; rocroot build recipe.yaml --output all --stream") == 1);
}

TEST_CASE("a run downloads once what it cannot get by ranges") {
  const bool has_ranges = GENERATE(false, true);
  Streamed box(has_ranges ? "tar -C release -c . | zstd -1 >packed" : "tar -C release -cf packed .");
  box.has_ranges = has_ranges;
  CHECK(box.downloads(build_part) == 1);
  CHECK(box.has_right_part());
  CHECK_FALSE(box.cache_holds_download());
}

TEST_CASE("a server that mishandles ranges only costs time") {
  Streamed box("tar -C release --sort=name -cf packed .");
  box.sh("rocroot fetch recipe.yaml --stream");
  int faults = 0;
  const std::map<std::string, std::function<void(HttpReply&)>> kinds{
      {"ignores them", [](HttpReply& reply) { reply.honours_range = false; }},
      {"refuses them", [](HttpReply& reply) { reply = {.status = 416}; }},
      {"is busy once", [&](HttpReply& reply) { reply.status = faults == 1 ? 503 : 200; }},
      {"drops each connection", [](HttpReply& reply) { reply.drops_after = 600'000; }},
      {"stalls once",
       [&](HttpReply& reply) {
         reply.stalls = faults == 1, reply.drops_after = faults == 1 ? 1000 : SIZE_MAX;
       }},
      {"sends one wrong byte", [](HttpReply& reply) { reply.body[2'000'000] ^= 1; }},
      {"sends another range", [](HttpReply& reply) {
         reply = {"other", 206, {{"Content-Range", "bytes 0-4/5"}}};
       }}};
  for (const auto& kind : kinds) {
    INFO(kind.first);
    faults = 0;
    box.fault = [&](const HttpRequest& /*request*/, HttpReply& reply) { ++faults, kind.second(reply); };
    REQUIRE_EXIT(box.run(std::string("rm -rf out; ") + build_part + " --stall-timeout 1"), 0);
    CHECK(faults > 0);
    CHECK(box.has_right_part());
  }
}

TEST_CASE(
    "a stream goes on from a server that refuses ranges and drops a connection, unless the file changed") {
  const Sandbox box;
  const bool changes = GENERATE(false, true);
  const std::string first = tar_of({{"share/a", random_letters(900'000, 1)}});
  const std::string later = changes ? tar_of({{"share/a", random_letters(900'000, 2)}}) : first;
  const Server server([&](const HttpRequest& request) {
    if (!request.range.empty()) return HttpReply{.status = 416};
    return request.count == 2 ? HttpReply{.body = first, .drops_after = 400'000} : HttpReply{later};
  });
  box.sh("rocroot init --stream -o recipe.yaml " + server.url("/r.tar"));
  box.write("later.tar", later);
  CHECK_HAS(box.read("recipe.yaml"), box.sha256("later.tar"));
}

TEST_CASE("a file that has changed on the server since it was indexed is refused") {
  const Sandbox box;
  std::string served = tar_of({{"share/a", random_letters(900'000, 1)}});
  box.write("r.tar", served);
  const Server server([&](const HttpRequest& /*request*/) { return HttpReply{served}; });
  box.sh("rocroot init --stream -o recipe.yaml " + server.url("/r.tar"));
  served[500'000] ^= 1;
  const Run run = box.run("rocroot build recipe.yaml --stream");
  CHECK(run.status == 2);
  CHECK_HAS(run.err, "sha256 mismatch");
  CHECK_FALSE(box.exists("out/sysroot"));
}

TEST_CASE("ranges come from a mirror, through its redirect, with each host's own credentials") {
  Streamed box;
  box.sh("rocroot fetch recipe.yaml --stream");
  std::atomic<int> leaks = 0;
  box.fault = [&](const HttpRequest& request, HttpReply& /*reply*/) {
    if (!request.authorization.empty() || request.target != "/moved") ++leaks;
  };
  const Server mirror([&](const HttpRequest& request) {
    if (request.authorization != "Bearer made-up") return HttpReply{.status = 401};
    return HttpReply{.status = 302, .headers = {{"Location", box.server.url("/moved")}}};
  });
  CHECK(box.downloads(fmt::format("ROCROOT_CREDENTIALS='{0} made-up' {1} --mirror {0}", mirror.url(""),
                                  build_part)) < 0.5);
  CHECK(leaks == 0);
  CHECK(box.has_right_part());
}

TEST_CASE("automatic streaming marks a download as spare only while ranges would be the smaller way") {
  Streamed box;
  const std::string mark = "cache/tarballs/" + box.sha256("packed") + ".spare";
  const std::string build = "rm -rf out; rocroot build recipe.yaml --auto-stream --output ";
  CHECK(box.downloads(build + "part") == 1);
  CHECK(box.exists(mark));
  box.sh("rm cache/tarballs/" + box.sha256("packed"));
  CHECK(box.downloads(build + "part") < 0.5);
  CHECK(box.downloads(build + "all") == 1);
  CHECK(box.cache_holds_download());
  CHECK_FALSE(box.exists(mark));

  box.has_ranges = false;
  CHECK(box.downloads("rm -r cache; " + build + "part") == 1);
  CHECK_FALSE(box.exists(mark));
}

TEST_CASE("a probe takes clang with the large libraries that it loads, and no others") {
  const Sandbox box;
  const Library large{.source = "char large[2 << 20] = {1};"};
  box.library("release/lib/libLLVM.so.1", large);
  box.library("release/lib/libamd_comgr.so.1", large);
  box.program("release/lib/llvm/bin/clang-21",
              {.source = "int main() {}", .needs = {"release/lib/libLLVM.so.1"}, .runpath = "$ORIGIN/../.."});
  const Tree tree = read_directory(box / "release", {inspector()});
  CHECK(compiler_part_of(tree).find("lib/libLLVM.so.1"));
  CHECK_FALSE(compiler_part_of(tree).find("lib/libamd_comgr.so.1"));
  CHECK(compiler_part_of(tree, true).find("lib/libamd_comgr.so.1"));
}

TEST_CASE("a file opened without some ranges has all its other bytes") {
  const Sandbox box;
  const std::string bytes = random_letters(5'000'000, 7);
  box.write("r.tar", tar_of({{"first", "x"}, {"big", bytes}}));
  box.sh("gzip -1 r.tar");
  setenv("ROCROOT_CACHE", (box / "cache").c_str(), 1);
  const SourceTree source = read_source({box / "r.tar.gz"}, {});
  std::mt19937_64 random(3);
  size_t zeros = 0;
  for (int round = 0; round < 20; ++round) {
    std::vector<ByteRange> unneeded(random() % 5);
    for (ByteRange& range : unneeded) range = {random() % bytes.size(), random() % 2'000'000};
    std::string got(open_content_without(*source.tree.at(TreePath("big")).content, unneeded).bytes());
    for (const ByteRange& range : unneeded) {
      zeros += got.at(range.offset) == 0 || got.at(std::min(range.offset + 400'000, got.size() - 1)) == 0;
      got.replace(range.offset, range.size, bytes, range.offset, range.size);
    }
    CHECK((got == bytes));
  }
  CHECK(zeros > 0);
  unsetenv("ROCROOT_CACHE");
}

}  // namespace rocroot
