// A kill, a full disk or a second job at the same time leaves each result whole.
#include <random>

#include "product/products.h"
#include "support/server.h"

namespace rocroot {
namespace {

struct Job {
  std::string command;  // $N makes each run differ from the last
  std::string check;
  std::string listing;  // of `out` once a run has ended well
};

}  // namespace

TEST_CASE("bundles and streamed builds survive kills and a full disk and each other") {
  const Sandbox box;
  tiny_rocm(box);
  box.library("one/one/gpu.so", user_of_hip("start"));
  box.sh(
      "head -c 3M /dev/urandom | tee one/one/weights >release/weights; tar -C release -czf release.tar.gz .");
  const std::string wheel = pack_wheel(box, "one");
  const std::string tarball = box.read("release.tar.gz");
  const Server server([&](const HttpRequest& /*request*/) { return HttpReply{tarball}; });
  box.write("recipe.yaml", fmt::format("rocroot: 1\nvars: {{n: 0}}\nsource: {{url: '{}', sha256: {}}}\n",
                                       server.url("/r.tar.gz"), box.sha256("release.tar.gz")));
  const std::string with = " --with release.tar.gz --targets gfx90a --exclude lib$N";
  const Job job =
      std::array{
          Job{"rocroot bundle one -o out/app" + with, "rocroot verify out/app", "app"},
          Job{"rocroot bundle " + wheel + " -o out" + with, "python3 -m zipfile -t out/*.whl",
              "one-1.0-py3-none-manylinux_2_34_x86_64.whl"},
          Job{"rocroot build recipe.yaml --stream --set n=$N", "rocroot verify out/sysroot", "sysroot"},
      }
          .at(GENERATE(0, 1, 2));
  INFO(job.command);

  const auto start = std::chrono::steady_clock::now();
  box.sh("N=0; " + job.command);
  const std::chrono::duration<double> length = std::chrono::steady_clock::now() - start;
  std::mt19937 random(28);
  for (int round = 1; round <= 12; ++round) {
    const double moment = 0.001 + length.count() * static_cast<double>(random() % 1000) / 1000;
    const Run run = box.run(fmt::format("N={}; timeout --foreground --preserve-status -s {} {:.4f} {}", round,
                                        round % 2 == 0 ? "KILL" : "INT", moment, job.command));
    INFO(run.err);
    REQUIRE(contains(std::array{0, 130, 137}, run.status));
    // Only a kill can come between two swaps. Then verify says so, and the next run mends it.
    if (run.status == 137 && has(box.run(job.check).out, "stopped while it published"))
      box.sh("N=0; " + job.command);
    box.sh(job.check);
  }

  // A limit on file size fails a write just as a full disk does, and needs no mount.
  box.sh("mv out kept");
  const Run full = box.run("ulimit -f 1000; N=full; " + job.command);
  CHECK(full.status == 2);
  CHECK_HAS(full.err, "File too large");
  CHECK(box.sh("ls -A out; rmdir out; mv kept out").empty());

  box.sh(fmt::format("seq 20 23 | xargs -P2 -I@ bash -c 'N=@; {}'; {}", job.command, job.check));
  CHECK(box.sh("ls -A out") == job.listing);
}

}  // namespace rocroot
