// The scripts of the GitHub action and workflows, run with a real git and a stand-in for gh.
#include "base/yaml.h"
#include "support/remote.h"

namespace rocroot {
namespace {

const std::string action =
    "RUNNER_TEMP=$HOME GITHUB_OUTPUT=outputs GITHUB_STEP_SUMMARY=summary $SOURCE/ci/action/run";

void write_script(const Sandbox& box, const std::string& path, const std::string& body) {
  box.write(path, "#!/bin/bash\n" + body + "\n");
  box.sh("chmod +x " + path);
}

}  // namespace

TEST_CASE("the action cuts a long report to fit a pull request and names its cache after a failure") {
  const Sandbox box;
  write_script(box, "rocroot-program/bin/rocroot", R"([[ $1 != cache ]] || exit 0
    mkdir -p $ROCROOT_CACHE; touch $ROCROOT_CACHE/download
    printf '<details>\n\n```\n'; seq 30000; printf '```\n</details>\n'; exit 1)");
  const Run run = box.run("COMMAND=build RECIPE=r.yaml ARGUMENTS= " + action + " rocroot");
  CHECK(run.status == 1);
  CHECK_HAS(run.out, "\n30000\n");
  CHECK_HAS(box.read("summary"), "\n30000\n");
  CHECK_HAS(box.read("outputs"), "\ncache=");
  const std::string report = box.sh("cat $(sed -n 's/^report=//p' outputs)");
  CHECK(report.size() < 65536);
  CHECK_HAS(report, "\n```\n\n</details>\n\n**The report is cut short");
}

TEST_CASE("the action saves a download only if it is public and ranges would not serve better") {
  struct Row {
    std::string variables;
    std::string outputs;
    bool has_ranges;
    std::string saved;
  };
  const Row row =
      GENERATE(Row{"", "{}", true, "download index"}, Row{"", "{include: [share/small]}", true, "index"},
               Row{"", "{include: [share/small]}", false, "download index"},
               Row{"ROCROOT_CREDENTIALS='mirror.invalid made-up'", "{}", true, ""},
               Row{"ARGUMENTS=--mirror=http://me:made-up@127.0.0.1:$PORT/", "{}", true, ""});
  Remote box;
  box.tarball = tar_of({{"share/small", "small"}, {"share/large", box.tarball}});
  box.write("served.tar", box.tarball);
  const Server server([&](const HttpRequest& /*request*/) {
    return HttpReply{.body = box.tarball, .honours_range = row.has_ranges};
  });
  box.write("r.yaml", fmt::format("rocroot: 1\nsource: {{url: '{}', sha256: {}}}\noutputs: {{o: {}}}",
                                  server.url("/r.tar"), box.sha256("served.tar"), row.outputs));
  box.sh("mkdir -p rocroot-program/bin; ln -s $(command -v rocroot) rocroot-program/bin");
  const std::string step = fmt::format("PORT={}; COMMAND=build RECIPE=r.yaml ARGUMENTS= {} {} rocroot",
                                       after(server.url(""), "1:"), row.variables, action);
  box.sh(step);
  CHECK(box.sh("cd rocroot-cache; echo $(test -e tarballs/" + box.sha256("served.tar") +
               " && echo download; test -d indexes && echo index)") == row.saved);
  CHECK(has(box.read("outputs"), "\ncache=") == !row.saved.empty());
  box.sh("rm -r out; " + step);
  CHECK(server.requests() == 1);
}

TEST_CASE("the action takes a release's download only if its hash matches") {
  const Sandbox box;
  write_script(box, "rocroot-1.2-linux-x86_64/bin/rocroot", "");
  box.sh("tar -czf download.tar.gz rocroot-1.2-linux-x86_64; touch outputs");
  const bool hash_matches = GENERATE(true, false);
  const std::string archive = box.read("download.tar.gz");
  const std::string hash = hash_matches ? box.sha256("download.tar.gz") : std::string(64, '0');
  const Server server([&](const HttpRequest& request) {
    const std::string path = "/owner/rocroot/releases/download/v1.2/rocroot-1.2-linux-x86_64.tar.gz";
    if (request.target == path + ".sha256") return HttpReply{hash + "  rocroot-1.2-linux-x86_64.tar.gz\n"};
    return request.target == path ? HttpReply{archive} : HttpReply{.status = 404};
  });
  box.sh("GITHUB_SERVER_URL=" + server.url("") + " ACTION_REPOSITORY=owner/rocroot ACTION_REF=v1.2 " +
         action + " download");
  CHECK(box.exists("rocroot-program/bin/rocroot") == hash_matches);
  CHECK(box.read("outputs") == (hash_matches ? "done=true\n" : ""));
}

TEST_CASE("the scheduled bump opens one pull request for a release even if the first try fails") {
  const Sandbox box;
  const Yaml workflow = parse_yaml("workflow", box.sh("cat $SOURCE/ci/workflows/scheduled-bump.yml"));
  box.write("step.sh", workflow.at("jobs").at("bump").at("steps").items.back().at("run").text());
  write_script(box, "bin/gh", R"(case "$1 $2" in
    "pr list") cat ~/opened ;;
    "pr create") [[ -e ~/allowed ]] && echo 1 >>~/opened ;;
    esac)");
  box.sh(R"(touch opened; git init -q seed; echo 1 >seed/r.yaml; git -C seed add .
    git -C seed -c user.name=a -c user.email=a@b.invalid commit -qm 1; git clone -q --bare seed origin)");
  const std::string week = R"(rm -rf work; git clone -q origin work; cd work; echo 2 >r.yaml
    PATH=~/bin:$PATH VERSION=latest RECIPE=r.yaml REPORT=/dev/null GITHUB_REF_NAME=main bash -e ../step.sh)";
  CHECK(box.run(week).status != 0);
  box.write("allowed", "");
  REQUIRE_EXIT(box.run(week), 0);
  REQUIRE_EXIT(box.run(week), 0);
  CHECK(box.read("opened") == "1\n");
}

}  // namespace rocroot
