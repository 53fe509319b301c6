// A temporary folder in which a test runs rocroot and real tools, as a user would.
#pragma once

#include <nlohmann/json.hpp>

#include "base/containers.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "support/catch.h"

namespace rocroot {

using Json = nlohmann::json;

struct Run {
  int status = 0;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
  // "error lib/x" for each finding of a check.
  Strings found(std::string_view check) const;
  // The `field` of each change of a kind.
  Strings changed(std::string_view kind, const char* field = "name") const;
  // "ok", "missing", … for each cell of a builtin.
  Strings cells(std::string_view builtin) const;
};

struct Library {
  std::string source = "int anchor(void) { return 0; }";
  std::string soname = "same";  // as the file's name, or as given; empty for none
  Strings needs;                // files to link against
  std::string runpath = "$ORIGIN";
  std::string flags;
};

class Sandbox {
 public:
  Sandbox();
  ~Sandbox();

  fs::path operator/(const std::string& path) const { return root_ / path; }
  // Runs bash in the sandbox, with rocroot on PATH and a cache of its own.
  Run run(const std::string& script) const;
  // The same, for a script that must succeed. Returns what it printed, trimmed.
  std::string sh(const std::string& script) const;
  // Runs rocroot for a JSON report.
  Run report(const std::string& arguments) const { return run("rocroot " + arguments + " --format json"); }

  void write(const std::string& path, std::string_view text) const;
  std::string read(const std::string& path) const;
  bool exists(const std::string& path) const { return status_of(root_ / path).has_value(); }
  void link(const std::string& path, const std::string& target) const;
  std::string link_target(const std::string& path) const { return fs::read_symlink(root_ / path); }
  void library(const std::string& path, const Library& library = {}) const;
  void program(const std::string& path, const Library& program) const;
  // Whether the real loader can dlopen it, with every symbol bound and an empty environment.
  bool loads(const std::string& path) const;

  std::string sha256(const std::string& path) const;
  // Writes recipe.yaml: the source, then `rest`. Lines of `rest` that are indented continue the source.
  void recipe_for(const std::string& tarball, const std::string& rest = "") const;
  // Packs the folder `release` with tar, and writes a recipe for it.
  void recipe(const std::string& rest = "") const;
  // Then builds it to out/sysroot.
  Run build(const std::string& rest = "") const;

 private:
  fs::path root_;
};

// The tarball that scripts/make-sample makes from Debian's packages.
std::string sample_tarball();

}  // namespace rocroot
