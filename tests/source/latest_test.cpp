// Finding the newest release in a folder's listing.
#include "source/fetch/latest.h"

#include "support/remote.h"

namespace rocroot {
namespace {

// The part of AMD's index.html that holds the listing.
std::string index_page(const Strings& endings) {
  Json files = Json::array();
  for (const std::string& ending : endings)
    files.push_back({{"name", "rocm-" + ending}, {"mtime", 1762160000.5}});
  return "<html><script>const files = " + files.dump() + ";</script></html>";
}

std::string latest_on(const Server& server, const std::string& path, const std::string& current) {
  return latest_version({server.url(replace_all(path, "V", version_placeholder))}, current, {.retries = 0})
      .version;
}

}  // namespace

TEST_CASE("the latest release is the highest version of the same file name") {
  struct Row {
    std::string current;
    Strings listed;
    std::string latest;
  };
  const std::vector<Row> rows{
      {"7.9.0", {"7.9.0.tar.gz", "10.0.0.tar.gz", "7.14.0.tar.gz"}, "10.0.0"},
      {"7.9.0", {"7.10.0.tar.gz", "tests-8.0.0.tar.gz", "9.0.0.tar.gz.sig", "9.0.0.zip"}, "7.10.0"},
      {"7.9.0", {"7.9.0.tar.gz", "7.10.0rc1.tar.gz", "7.10.0a20251103.tar.gz"}, "7.9.0"},
      {"7.10.0rc1", {"7.10.0rc2.tar.gz", "7.10.0.tar.gz"}, "7.10.0"},
      {"7.9.0rc20250901", {"7.10.0rc20251008.tar.gz", "7.10.0a20251103.tar.gz"}, "7.10.0a20251103"},
      {"7.14.0", {"7.14.0.post1.tar.gz", "7.15.0%2Basan.tar.gz"}, "7.14.0.post1"},
      {"10.1.0a20260811+bkc.20260813",
       {"10.1.0a20260811+bkc.20260814.tar.gz", "10.1.0a20260812.tar.gz"},
       "10.1.0a20260811+bkc.20260814"},
      {"10.0.0", {"7.14.0.tar.gz"}, "10.0.0"}};
  for (const Row& row : rows) {
    const Server server([&](const HttpRequest& request) {
      return request.target == "/tarball/index.html" ? HttpReply{index_page(row.listed)}
                                                     : HttpReply{.status = 404};
    });
    CHECK(latest_on(server, "/tarball/rocm-V.tar.gz", row.current) == row.latest);
  }
}

TEST_CASE("a version in a folder's name is found in a web server's own index") {
  const Server server([](const HttpRequest& request) {
    if (request.target != "/dl/") return HttpReply{.status = 404};
    return HttpReply{R"(<a href="7.1.0/">7.1.0/</a> 4096 <a href="/dl/7.2.0/">7.2.0/</a> 12.5 nginx/8.22.1
<a href="https://example.invalid/server/9.1.0">9.1.0</a>)"};
  });
  CHECK(latest_on(server, "/dl/V/rocm-V.tar.gz", "7.1.0") == "7.2.0");
}

TEST_CASE("a wheel is found on its project's page") {
  const Server server([](const HttpRequest& request) {
    if (request.target == "/whl/index.html")
      return HttpReply{R"(<a href="rocm-sdk-core/">rocm-sdk-core</a>)"};
    if (request.target != "/whl/rocm-sdk-core/") return HttpReply{.status = 404};
    return HttpReply{R"(<a href="../rocm_sdk_core-7.14.0-py3.whl#sha256=00">wheel</a>)"};
  });
  CHECK(latest_on(server, "/whl/rocm_sdk_core-V-py3.whl", "7.13.0") == "7.14.0");
}

TEST_CASE("a pin is not called the latest if its family was renamed or its nightlies have stopped") {
  const Sandbox box;
  box.sh("touch rocm-gfx110X-{dgpu-7.9.0,all-7.10.0}.tar rocm-gfx1151-{7.11.0,7.12.0a20200101}.tar");
  const auto doubts = [&](const std::string& family, const std::string& pinned) {
    return join(latest_version({box / fmt::format("rocm-{}-{}.tar", family, version_placeholder)}, pinned, {})
                    .doubts);
  };
  CHECK_HAS(doubts("gfx110X-dgpu", "7.9.0"), "rocm-gfx110X-all-7.10.0.tar is newer");
  CHECK_HAS(doubts("gfx1151", "7.12.0a20200101"), "days old");
  CHECK(doubts("gfx1151", "7.11.0").empty());
}

TEST_CASE("a listing that is cut short or names no such file is an error") {
  const std::string page = GENERATE(as<std::string>(), "<html>Sign in</html>",
                                    "<IsTruncated>true</IsTruncated><Key>rocm-7.2.0.tar.gz</Key>");
  const Server server([&](const HttpRequest& /*request*/) { return HttpReply{page}; });
  CHECK_THROWS_AS(latest_on(server, "/rocm-V.tar.gz", "7.1.0"), Error);
}

TEST_CASE("the latest release is found in a local folder") {
  const Sandbox box;
  box.sh("touch rocm-7.9.tar rocm-7.10.tar");
  CHECK(latest_version({box / fmt::format("rocm-{}.tar", version_placeholder)}, "7.9", {}).version == "7.10");
}

}  // namespace rocroot
