// A source is read once. Later runs use its index, and must give what an empty cache would.
#include <fcntl.h>

#include <cstring>
#include <random>

#include "formats/archive/decompress.h"
#include "support/fixtures.h"
#include "support/server.h"

namespace rocroot {
namespace {

// Text that gzip packs to about three quarters, then noise that it stores, then zeros.
std::string mixed_bytes(size_t size, unsigned seed) {
  std::mt19937_64 random(seed);
  std::string bytes(size, '\0');
  for (size_t i = 0; i + 8 <= size * 9 / 10; i += 8) {
    const uint64_t word = i < size / 2 ? (random() & 0x3f3f3f3f3f3f3f3f) | 0x4040404040404040 : random();
    std::memcpy(&bytes[i], &word, sizeof word);
  }
  return bytes;
}

// release.tar.gz has entry points inside share/big, and small files on both sides of it.
void write_large_release(const Sandbox& box) {
  box.write("release/include/first.h", "first");
  box.write("release/share/big", mixed_bytes(19 << 20, 1));
  box.write("release/share/last", "last");
  box.sh("tar -C release --sort=name -c . | gzip -1 >release.tar.gz");
}

// How many bytes of this file a command reads.
uint64_t bytes_read_from(const Sandbox& box, const std::string& file, const std::string& command) {
  box.sh("rm -f trace.*; ASAN_OPTIONS=detect_leaks=0 strace -ff -qq -o trace -e trace=pread64,read -P " +
         file + " " + command + " >/dev/null 2>&1");
  return *parse_number(box.sh("cat trace.* | awk '/^p?read/ { sum += $NF } END { print sum + 0 }'"));
}

void flip_byte(const Sandbox& box, const std::string& file, size_t offset) {
  std::string bytes = box.read(file);
  bytes.at(offset) ^= 1;
  box.write(file, bytes);
}

}  // namespace

TEST_CASE("a stream unpacked from each of its entry points is what was packed") {
  const Sandbox box;
  const std::string plain = mixed_bytes(9 << 20, 2);
  box.write("plain", plain);
  const std::string pack =
      GENERATE(as<std::string>(), "gzip -1 <plain", "split -b 3M --filter='gzip -1' plain",
               "split -b 1M --filter='zstd -1' plain", "cat plain");
  INFO(pack);
  box.sh(pack + " >packed");
  const File file(box / "packed", O_RDONLY);
  const auto rest_of = [&](const ByteSource& stream) {
    std::string bytes(plain.size() + 1, '\0');
    size_t filled = 0;
    // An odd size, so that steps end anywhere in a block.
    while (const size_t count =
               stream(std::span(bytes).subspan(filled, std::min<size_t>(70'001, bytes.size() - filled))))
      filled += count;
    return bytes.substr(0, filled);
  };

  StreamMap map;
  CHECK((rest_of(decompressed(bytes_of_file(file), &map)) == plain));
  std::mt19937_64 random(1);
  uint64_t last_offset = 0;
  for (const EntryPoint& point : map.entry_points) {
    CHECK(point.plain_offset - std::exchange(last_offset, point.plain_offset) < 4 << 20);
    // Far enough to cross into the next member, from just the packed bytes that the map names.
    std::string bytes(std::min<uint64_t>(random() % (3 << 20), plain.size() - point.plain_offset), '\0');
    const uint64_t end = map.exit_after(point.plain_offset + bytes.size()).packed_offset;
    StretchReader(map, bytes_of_file(file, point.packed_offset, end + 16), point.packed_offset)
        .read_at(point.plain_offset, bytes);
    CHECK((bytes == plain.substr(point.plain_offset, bytes.size())));
  }
  CHECK(last_offset > plain.size() / 2);
}

TEST_CASE("with an index, commands read only the parts of a tarball that they ship") {
  const Sandbox box;
  write_large_release(box);
  const uint64_t size = fs::file_size(box / "release.tar.gz");
  box.recipe_for("release.tar.gz", "outputs: {small: {include: [share/last]}, all: {}}");
  CHECK(bytes_read_from(box, "release.tar.gz", "rocroot fetch recipe.yaml") == size);
  REQUIRE_EXIT(box.run("rocroot audit release.tar.gz"), 0);

  // Telling a tarball from a recipe or a manifest takes its first 256 KiB.
  CHECK(bytes_read_from(box, "release.tar.gz", "rocroot audit release.tar.gz") <= 256 << 10);
  CHECK(bytes_read_from(box, "release.tar.gz", "rocroot init release.tar.gz") == 0);
  CHECK(bytes_read_from(box, "release.tar.gz", "rocroot build recipe.yaml --output small") < size / 2);
  CHECK(box.read("out/small/share/last") == "last");
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml --output all"), 0);
  CHECK(box.sh("diff -r -x .rocroot release out/all").empty());
  CHECK(*parse_number(box.sh("cat cache/indexes/* | wc -c")) < size / 50);

  box.sh("rocroot cache prune");
  CHECK(box.sh("ls cache/indexes").empty());
}

TEST_CASE("a damaged download is fetched again when a file taken from it has the wrong hash") {
  const Sandbox box;
  write_large_release(box);
  const std::string tarball = box.read("release.tar.gz");
  const Server server([&](const HttpRequest& /*request*/) { return HttpReply{tarball}; });
  const std::string pin = box.sha256("release.tar.gz");
  box.write("recipe.yaml",
            fmt::format("rocroot: 1\nsource: {{url: '{}', sha256: {}}}\n", server.url("/r.tar.gz"), pin));
  REQUIRE_EXIT(box.run("rocroot audit recipe.yaml"), 0);

  // In the part that gzip stored, so that nothing but a hash can notice.
  flip_byte(box, "cache/tarballs/" + pin, 10 << 20);
  const Run offline = box.run("rocroot build recipe.yaml --offline");
  CHECK(offline.status == 2);
  CHECK_FALSE(box.exists("out/sysroot"));
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml"), 0);
  CHECK(box.sh("diff -r -x .rocroot release out/sysroot").empty());
  CHECK(server.requests() == 2);
}

TEST_CASE("a local tarball that changes is noticed, even with its size and time kept") {
  const Sandbox box;
  box.write("r.tar", tar_of({{"lib/link", "a", '2'}, {"lib/a", "old"}}));
  box.recipe_for("r.tar");
  REQUIRE_EXIT(box.run("rocroot build recipe.yaml && rocroot audit r.tar --strict"), 0);

  box.write("changed.tar", tar_of({{"lib/link", "b", '2'}, {"lib/a", "new"}}));
  box.sh("touch -r r.tar changed.tar; cp -p changed.tar r.tar");
  CHECK(box.report("audit r.tar").found("link-dangling").size() == 1);
  const Run run = box.run("rocroot build recipe.yaml -o other");
  CHECK(run.status == 2);
  CHECK_HAS(run.err, "sha256 mismatch");
}

TEST_CASE("a damaged index only costs time") {
  const Sandbox box;
  box.library("release/lib/liba.so.1");
  REQUIRE_EXIT(box.build(), 0);
  const std::string damage =
      GENERATE(as<std::string>(), "truncate -s 40 $f", "echo other | zstd >$f",
               "printf x | dd of=$f bs=1 seek=30 conv=notrunc status=none", "rm $f; mkdir $f");
  INFO(damage);
  box.sh("for f in cache/indexes/*; do " + damage + "; done");
  REQUIRE_EXIT(box.run("rocroot audit release.tar.gz && rocroot build recipe.yaml -o again"), 0);
  CHECK(box.sh("diff -r --no-dereference out/sysroot again/sysroot").empty());
}

TEST_CASE("every compression gives the same files through its index, sparse ones too") {
  const Sandbox box;
  box.write("release/share/big", mixed_bytes(1 << 20, 3));
  box.sh(
      "cd release/share; truncate -s 3M sparse; echo middle >>sparse; truncate -s 9M sparse zeros; echo z "
      ">z");
  const std::string pack = GENERATE(as<std::string>(), "cat", "gzip -1", "zstd -1", "xz -0");
  INFO(pack);
  box.sh("tar -C release --sort=name -cS . | " + pack + " >given");
  box.recipe_for("given");
  REQUIRE_EXIT(box.run("rocroot audit given && rocroot build recipe.yaml"), 0);
  CHECK(box.sh("diff -r -x .rocroot release out/sysroot").empty());
}

TEST_CASE("a large library that one recipe excluded is never written, and has its facts for the next") {
  const Sandbox box;
  box.library("gone/libgone.so.1");
  box.library("release/top/lib/libbig.so.1",
              {.source = "char big[3 << 20] = {1};", .needs = {"gone/libgone.so.1"}});
  box.write("release/top/lib/other", "other");
  box.recipe("  exclude: [lib/libbig*]");
  // No file may pass 1 MiB.
  REQUIRE_EXIT(box.run("ulimit -f 1024; rocroot build recipe.yaml"), 0);
  CHECK(bytes_read_from(box, "release.tar.gz", "rocroot init release.tar.gz") == 0);
  CHECK(box.report("audit release.tar.gz").found("needed-missing").size() == 1);
}

}  // namespace rocroot
