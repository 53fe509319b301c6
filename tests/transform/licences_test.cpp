// Licence files in outputs, and the SBOM that lists them.
#include "model/package.h"
#include "support/fixtures.h"

namespace rocroot {
namespace {

constexpr const char* debian_copyright =
    R"(Format: https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/

Files: *
License: Expat and BSD-3-clause

Files: tools/*
License: Khronos

Files: debian/*
License: GPL-2+

License: GPL-2+
 Its text.
)";

constexpr const char* zlib_licence = R"(2. Altered source versions must be plainly
   marked as such. 3. This notice may not be removed or altered from any source distribution.)";

// Packs the folder of that name, and returns the line for a recipe's list of sources.
std::string deb_source(const Sandbox& box, const std::string& name) {
  box.write(
      name + "/DEBIAN/control",
      "Package: " + name + "\nVersion: 1:2.3-4\nArchitecture: all\nMaintainer: none\nDescription: none\n");
  const std::string file = name + "_1%3a2.3-4_all.deb";
  box.sh(fmt::format("chmod -R u=rwX,go=rX {0}; dpkg-deb -Zgzip --build {0} {1}", name, file));
  return fmt::format("  - {{url: '{}', sha256: {}}}\n", file, box.sha256(file));
}

Json component_named(const Json& sbom, const std::string& name) {
  const Json* found = first_where(sbom["components"], [&](const Json& each) { return each["name"] == name; });
  REQUIRE(found);
  return *found;
}

}  // namespace

TEST_CASE("an output's summary names the libraries that have no licence file") {
  const Sandbox box;
  for (const char* name : {"librocrand.so.1", "librocfft.so.0", "libbare.so.1"})
    box.library(std::string("release/lib/") + name);
  box.write("release/share/doc/librocrand1/copyright", "as a distribution has it");
  box.write("release/share/doc/rocfft/LICENSE.md", "as TheRock has it");
  const Run run = box.build("outputs: {runtime: {closure: [librocrand.so, librocfft.so, libbare.so]}}");
  CHECK(run.json()["outputs"][0]["unlicensed"] == Json{"lib/libbare.so.1"});
  CHECK_HAS(box.sh("rocroot build recipe.yaml -o again"), "warning: no licence file for lib/libbare.so.1");

  box.write("release/LICENSE", "for the whole release");
  CHECK_FALSE(box.build().json()["outputs"][0].contains("unlicensed"));
}

TEST_CASE("a file ships with the licence of its package, and the SBOM says what each binary is") {
  const Sandbox box;
  box.library("zlib1g/usr/lib/libz.so.1");
  box.write("zlib1g/usr/share/doc/zlib1g/copyright", debian_copyright);
  box.library("linked/usr/lib/libother.so.1");
  box.link("linked/usr/share/doc/linked", "base");
  box.write("base/usr/share/doc/base/copyright",
            std::string("Mostly the GNU General\nPublic License. ") + zlib_licence);
  box.library("bare/usr/lib/libbare.so.1");
  box.library("unused/usr/lib/libunused.so.1");
  box.write("unused/usr/share/doc/unused/copyright", "not shipped");
  box.library("wheel/_rocm_sdk_core/lib/libfromwheel.so.1");
  box.write("wheel/rocm_sdk_core-7.1.dist-info/licenses/LICENSE", zlib_licence);
  const std::string wheel = "rocm_sdk_core-7.1-py3-none-any.whl";
  box.sh("cd wheel; python3 -m zipfile -c ../" + wheel + " *");

  std::string recipe =
      fmt::format("rocroot: 1\nsource:\n  - {{url: {}, sha256: {}}}\n", wheel, box.sha256(wheel));
  for (const char* name : {"zlib1g", "linked", "base", "bare", "unused"}) recipe += deb_source(box, name);
  box.write(
      "recipe.yaml",
      recipe + "outputs: {o: {closure: [libz.so, libother.so, libbare.so, libfromwheel.so], sbom: true}}");
  const Run run = box.report("build recipe.yaml");
  REQUIRE_EXIT(run, 0);
  CHECK(run.json()["outputs"][0]["unlicensed"] == Json{"lib/libbare.so.1"});
  CHECK(box.sh("ls out/o/share/doc") == "base\nlinked\nrocm_sdk_core\nzlib1g");

  const Json sbom = Json::parse(box.read("out/o/rocroot.cdx.json"));
  const Json zlib = component_named(sbom, "libz.so.1");
  CHECK(zlib["version"] == "1:2.3-4");
  CHECK(zlib["hashes"][0]["content"] == box.sha256("out/o/lib/libz.so.1"));
  CHECK(zlib["pedigree"]["ancestors"][0]["hashes"][0]["content"] == box.sha256("zlib1g_1%3a2.3-4_all.deb"));
  CHECK(zlib["licenses"] == Json::parse(R"([{"license": {"id": "MIT"}}, {"license": {"id": "BSD-3-Clause"}},
                                            {"license": {"name": "Khronos"}}])"));
  const Json from_wheel = component_named(sbom, "libfromwheel.so.1");
  CHECK(from_wheel["purl"] == "pkg:pypi/rocm-sdk-core@7.1");
  CHECK(from_wheel["licenses"][0]["license"]["id"] == "Zlib");
  CHECK(component_named(sbom, "libother.so.1")["licenses"] ==
        Json::parse(R"([{"license": {"id": "Zlib"}}, {"license": {"name": "GPL"}},
                        {"license": {"name": "see share/doc/base/copyright"}}])"));
  CHECK(component_named(sbom, "libbare.so.1")["licenses"][0]["license"]["name"] == "NOASSERTION");
  box.sh("rocroot build recipe.yaml -j 1 -o again; cmp {out,again}/o/rocroot.cdx.json");
}

TEST_CASE(
    "a library from the host ships with its package's licence, and the user's licence covers only their "
    "own") {
  const Sandbox box;
  box.library("release/lib/librocrand.so.1");
  box.library("system/usr/lib/libz.so.1");
  box.write("system/var/lib/dpkg/info/zlib1g:amd64.list", "/lib\n/lib/libz.so.1\n");
  box.write("system/var/lib/dpkg/status", "Package: other\nVersion: 9\n\nPackage: zlib1g\nVersion: 1.3-1\n");
  box.write("system/usr/share/doc/zlib1g/copyright", zlib_licence);
  box.library("system/usr/lib/libgomp.so.1");
  box.write("system/usr/share/licenses/libgomp/COPYING", "as an rpm has it");
  box.library("app/libapp.so", {.needs = {"release/lib/librocrand.so.1", "system/usr/lib/libz.so.1",
                                          "system/usr/lib/libgomp.so.1"}});
  box.write("app/LICENSE", "the user's");
  box.recipe("outputs: {o: {add: [app], sbom: true}}");
  const Run run = box.report("build recipe.yaml --host system");
  REQUIRE_EXIT(run, 0);
  CHECK(run.json()["outputs"][0]["unlicensed"] == Json{"lib/librocrand.so.1"});
  CHECK(box.read("out/o/share/doc/libgomp.so.1/COPYING") == "as an rpm has it");
  const Json sbom = Json::parse(box.read("out/o/rocroot.cdx.json"));
  CHECK(component_named(sbom, "libz.so.1")["version"] == "1.3-1");
  CHECK(component_named(sbom, "libz.so.1")["licenses"][0]["license"]["id"] == "Zlib");
  CHECK(component_named(sbom, "libapp.so")["licenses"][0]["license"]["name"] == "see LICENSE");
}

TEST_CASE("a package's name and version are read from its file's name") {
  const auto read = [](std::string_view file) {
    const auto package = package_named(file);
    return package ? package->name + " " + package->version : "a release";
  };
  CHECK(read("hip-runtime-amd-6.4.43482.60400-47.el8.x86_64.rpm") ==
        "hip-runtime-amd 6.4.43482.60400-47.el8");
  CHECK(read("renamed.deb") == "renamed ");
  CHECK(read("blas_lib_gfx94X-dcgpu.tar.xz") == "blas ");
  CHECK(read("therock-dist-linux-gfx1151-10.0.0.tar.gz") == "a release");
}

}  // namespace rocroot
