#include "support/sandbox.h"

#include <unistd.h>

#include <fstream>

#include "base/files.h"
#include "base/process.h"

namespace rocroot {

Strings Run::found(std::string_view check) const {
  Strings findings;
  const Json report = json();
  for (const Json& finding : report.at("findings")) {
    if (finding.at("check") == check)
      findings.emplace_back(
          trim(finding.at("severity").get<std::string>() + " " + finding.at("path").get<std::string>()));
  }
  return findings;
}

Strings Run::changed(std::string_view kind, const char* field) const {
  Strings values;
  const Json report = json();
  for (const Json& change : report.at("changes")) {
    if (change.at("kind") == kind)
      values.push_back(change.at(field).is_string() ? change.at(field).get<std::string>()
                                                    : change.at(field).dump());
  }
  return values;
}

Strings Run::cells(std::string_view builtin) const {
  Strings statuses;
  const Json report = json();
  for (const Json& cell : report.at("probes")) {
    if (cell.at("builtin") == "__builtin_amdgcn_" + std::string(builtin))
      statuses.push_back(cell.at("status"));
  }
  return statuses;
}

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "rocroot-test-XXXXXX";
  if (!mkdtemp(name.data())) fail_errno("create", name);
  root_ = fs::canonical(name);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

Run Sandbox::run(const std::string& script) const {
  // Nothing of the caller's environment, such as a proxy, may reach the product.
  const fs::path program = fs::absolute(environment("ROCROOT_UNDER_TEST").value_or(ROCROOT_PROGRAM));
  const Strings variables{"PATH=" + program.parent_path().native() + ":/usr/bin:/bin",
                          "HOME=" + root_.native(),
                          "ROCROOT_CACHE=" + (root_ / "cache").native(),
                          std::string("SOURCE=") + ROCROOT_SOURCE,
                          "LC_ALL=C",
                          "ASAN_OPTIONS=exitcode=99",
                          "UBSAN_OPTIONS=exitcode=99",
                          "TSAN_OPTIONS=exitcode=99 " + environment("TSAN_OPTIONS").value_or("")};
  const ProcessResult result =
      run_process({{"/bin/bash", "-c", "set -o pipefail; cd \"$HOME\" || exit\n" + script},
                   variables,
                   "",
                   std::chrono::minutes(9)});
  return {result.signal != 0 ? 128 + result.signal : result.status, result.out, result.err};
}

std::string Sandbox::sh(const std::string& script) const {
  const Run result = run("set -e\n" + script);
  INFO(script);
  REQUIRE_EXIT(result, 0);
  return std::string(trim(result.out));
}

void Sandbox::write(const std::string& path, std::string_view text) const {
  fs::create_directories((root_ / path).parent_path());
  std::ofstream(root_ / path, std::ios::binary) << text;
  if (text.starts_with("#!")) fs::permissions(root_ / path, fs::perms(0755));
}

std::string Sandbox::read(const std::string& path) const { return read_file(root_ / path, UINT32_MAX); }

void Sandbox::link(const std::string& path, const std::string& target) const {
  fs::create_directories((root_ / path).parent_path());
  fs::create_symlink(target, root_ / path);
}

void Sandbox::library(const std::string& path, const Library& library) const {
  const std::string soname = library.soname == "same" ? fs::path(path).filename().native() : library.soname;
  Library shared = library;
  shared.flags += " -shared -fPIC" + (soname.empty() ? "" : " -Wl,-soname," + shell_quote(soname));
  program(path, shared);
}

void Sandbox::program(const std::string& path, const Library& program) const {
  fs::create_directories((root_ / path).parent_path());
  const std::string runpath = program.runpath.empty() ? "" : "-Wl,-rpath," + shell_quote(program.runpath);
  sh(fmt::format(
      "cc -w -x c - -x none -o {} -Wl,--no-as-needed,--allow-shlib-undefined {} {} {} <<'END'\n{}\nEND",
      shell_quote(path), join(program.needs, " "), runpath, program.flags, program.source));
}

bool Sandbox::loads(const std::string& path) const {
  if (!exists("dlopen"))
    program("dlopen",
            {.source = "#include <dlfcn.h>\nint main(int n, char** v) { return !dlopen(v[1], RTLD_NOW); }",
             .runpath = ""});
  return run_process({{root_ / "dlopen", root_ / path}, {}}).ok();
}

std::string Sandbox::sha256(const std::string& path) const {
  return sh("sha256sum <" + shell_quote(path)).substr(0, 64);
}

void Sandbox::recipe_for(const std::string& tarball, const std::string& rest) const {
  write("recipe.yaml",
        fmt::format("rocroot: 1\nsource:\n  url: {}\n  sha256: {}\n{}\n", tarball, sha256(tarball), rest));
}

void Sandbox::recipe(const std::string& rest) const {
  sh("tar -C release --sort=name -czf release.tar.gz .");
  recipe_for("release.tar.gz", rest);
}

Run Sandbox::build(const std::string& rest) const {
  recipe(rest);
  return report("build recipe.yaml");
}

std::string sample_tarball() { return ROCROOT_SAMPLE "/therock-dist-linux-sample-5.2.3.tar.gz"; }

}  // namespace rocroot
