// Passwords and tokens reach the host that they are for, and no other host, log, report or file.
#include <atomic>

#include "base/url.h"
#include "support/remote.h"

namespace rocroot {
namespace {

void check_nothing_holds_the_secret(const Sandbox& box, const Run& run) {
  CHECK_LACKS(run.out + run.err, "hunter2");
  CHECK(box.run("find out cache -type f -exec zstdcat -f {} + | grep -a hunter2").out.empty());
}

}  // namespace

TEST_CASE("a URL is shown without its secrets") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"https://a.org/r.tar", "https://a.org/r.tar"},
      {"https://a.org/rocm@7.1/r.tar", "https://a.org/rocm@7.1/r.tar"},
      {"http://[::1]:8080/r.tar?sig=S", "http://[::1]:8080/r.tar?***"},
      {"https://me:S@a.org/r.tar", "https://***@a.org/r.tar"},
      {"https://me@corp:x@S y@a.org/r.tar", "https://***@a.org/r.tar"},
      {"https://a.org/ROCm 7/r.tar?user=a@b c&sig=S", "https://a.org/ROCm 7/r.tar?***"},
      {"https://me:S/x@a.org/r.tar", "https://***"},
      {"https://me:12#S@a.org/r.tar", "https://***"},
      {"https://base64/S@a.org/r.tar", "https://***"},
      {"folder/who@where?.tar", "folder/who@where?.tar"}};
  for (const auto& [url, shown] : rows) {
    CHECK(redact_url(url) == shown);
    CHECK_LACKS(redact_urls("cannot use " + url + " today"), "S");
    CHECK(redact_urls(shown + ": HTTP 404") == shown + ": HTTP 404");
  }
}

TEST_CASE("credentials in a URL reach the server and nothing else") {
  const Remote box;
  const Server server([&](const HttpRequest& request) {
    // "me:hunter2 '@x"
    const bool is_let_in = request.authorization == "Basic bWU6aHVudGVyMiAnQHg=" &&
                           request.target.ends_with("r.tar?token=hunter2");
    return is_let_in ? HttpReply{box.tarball} : HttpReply{.status = 403};
  });
  const std::vector<std::pair<std::string, int>> rows{
      {server.url("/ROCm 7/r.tar?token=hunter2", "me:hunter2 '@x@"), 0},
      {server.url("/ROCm 7/other.tar?a=b c&token=hunter2", "me:hunter2 '@x@"), 2},
      {server.url("/r.tar", "me:hunter2/x@"), 2},
      {server.url("/r.tar", "me:hunter2#x@"), 2}};
  for (const auto& [url, status] : rows) {
    const Run run = box.build_from(url, "--format json --annotations");
    CHECK(run.status == status);
    check_nothing_holds_the_secret(box, run);
  }
}

TEST_CASE("a mistake on a recipe's line does not show the secrets of its URL") {
  const Sandbox box;
  box.write("recipe.yaml",
            "rocroot: 1\nsource: {url: 'http://me:a hunter2@127.0.0.1/r?b c=hunter2', typo: 1}\n");
  const Run run = box.run("rocroot build recipe.yaml --offline --format json --annotations");
  CHECK_HAS(run.err, "unknown key 'typo'");
  check_nothing_holds_the_secret(box, run);
}

TEST_CASE("a secret goes to its own host and does not follow a redirect to another") {
  const Remote box;
  const Server storage([&](const HttpRequest& request) {
    const bool got_a_secret = !request.authorization.empty() || !request.api_key.empty();
    return got_a_secret ? HttpReply{.status = 400} : HttpReply{box.tarball};
  });
  const Server mirror([&](const HttpRequest& request) {
    const bool is_let_in = request.authorization == "Bearer hunter2" || request.api_key == "hunter2" ||
                           request.authorization == "Basic bWU6aHVudGVyMg==";
    if (!is_let_in) return HttpReply{.status = 401};
    const std::string next = request.target == "/r.tar" ? "/moved" : storage.url("/signed");
    return HttpReply{.status = 302, .headers = {{"Location", next}}};
  });
  std::string variable;
  std::string login;
  SECTION("a token") { variable = "other.invalid unused\n" + mirror.url("") + " hunter2"; }
  SECTION("a header") { variable = mirror.url("/") + " X-Api-Key: hunter2"; }
  SECTION("a password in the URL") { login = "me:hunter2@"; }
  box.pin_to(mirror.url("/r.tar", login));
  const Run run = box.run("ROCROOT_CREDENTIALS='" + variable + "' rocroot build recipe.yaml --format json");
  REQUIRE_EXIT(run, 0);
  check_nothing_holds_the_secret(box, run);
}

TEST_CASE("a token for a bare host name is not sent over plain http") {
  const Remote box;
  const Server server([&](const HttpRequest& request) {
    return request.authorization.empty() ? HttpReply{box.tarball} : HttpReply{.status = 400};
  });
  box.pin_to(server.url("/r.tar"));
  const std::string host(after(server.url(""), "://"));
  REQUIRE_EXIT(box.run("ROCROOT_CREDENTIALS='" + host + " hunter2' rocroot fetch recipe.yaml"), 0);
}

TEST_CASE("a token with no host is refused without being shown") {
  const Remote box;
  const Server server([&](const HttpRequest& /*request*/) { return HttpReply{box.tarball}; });
  box.pin_to(server.url("/r.tar"));
  const Run run = box.run("ROCROOT_CREDENTIALS=hunter2 rocroot fetch recipe.yaml");
  CHECK_HAS(run.err, "line 1 of ROCROOT_CREDENTIALS");
  check_nothing_holds_the_secret(box, run);
}

TEST_CASE("netrc is used for a host that it names and its default entry for none") {
  const Remote box;
  std::atomic<bool> got_a_login = false;
  const Server server([&](const HttpRequest& request) {
    got_a_login = !request.authorization.empty();
    return HttpReply{box.tarball};
  });
  const std::string entry = GENERATE(as<std::string>(), "machine 127.0.0.1", "default");
  box.write(".netrc", entry + " login me password hunter2\n");
  REQUIRE_EXIT(box.build_from(server.url("/r.tar")), 0);
  CHECK(got_a_login == (entry != "default"));
}

TEST_CASE("the pins hold the archive's URL as it works and without its secrets") {
  const Sandbox box;
  box.write("release/share/x", "x");
  const auto [given, pinned] = GENERATE(table<std::string, std::string>(
      {{"https://a.invalid/download/rocm@7.1", "https://a.invalid/download/rocm@7.1/sdk.tar.gz"},
       {"http://[::1]:8080/dl/", "http://[::1]:8080/dl/sdk.tar.gz"},
       {"https://me:hunter2 x@a.invalid/$(dl)?sig=hunter2", "https://a.invalid/%24%28dl%29/sdk.tar.gz"}}));
  REQUIRE_EXIT(box.build("outputs: {sdk: {archive: tar.gz, archive-url: '" + given + "'}}"), 0);
  CHECK_HAS(box.read("out/sdk.pins"), "ROCM_DISTRO_URL=" + pinned + "\n");
}

TEST_CASE("a login in ~/.netrc is found past comments and macros, and follows no redirect to another port") {
  const Remote box;
  std::string at_other_port = "no request";
  const Server other([&](const HttpRequest& request) {
    at_other_port = request.authorization;
    return HttpReply{box.tarball};
  });
  const Server first([&](const HttpRequest& request) {
    if (request.authorization != "Basic Y2k6bWFkZSB1cA==") return HttpReply{.status = 401};
    return HttpReply{.status = 302, .headers = {{"Location", other.url("/r.tar")}}};
  });
  box.write(".netrc",
            "# our default mirror\nmacdef init\nmachine 127.0.0.1 login no\n\n"
            "machine 127.0.0.1 login ci password \"made up\" # until May\n");
  REQUIRE_EXIT(box.build_from(first.url("/r.tar")), 0);
  CHECK(at_other_port.empty());
}

TEST_CASE("a password that is typed in a URL is used, and is not written into the recipe") {
  const Remote box;
  const std::string next = noise_tarball(2);
  box.write("next.tar", next);
  const Server server([&](const HttpRequest& request) {
    if (request.authorization.empty()) return HttpReply{.status = 401};
    return HttpReply{request.target == "/1%2Bbkc.tar" ? box.tarball : next};
  });
  box.sh("rocroot init -o recipe.yaml " + server.url("/1+bkc.tar", "me:made-up@"));
  CHECK_HAS(box.read("recipe.yaml"), box.pin);
  CHECK_FALSE(has(box.read("recipe.yaml"), "made-up"));
  box.sh(fmt::format("rocroot bump recipe.yaml --write --sha256 {} --url {}", box.sha256("next.tar"),
                     server.url("/2.tar", "me:made-up@")));
  CHECK_HAS(box.read("recipe.yaml"), server.url("/2.tar"));
}

}  // namespace rocroot
