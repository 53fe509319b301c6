// A wheel goes in, and a wheel comes out that pip installs and Python loads.
#include "formats/wheel/metadata.h"
#include "product/products.h"

namespace rocroot {
namespace {

std::string wheel_using_hip(const Sandbox& box, const std::string& name,
                            const std::string& more_metadata = "") {
  box.library(fmt::format("{0}/{0}/native/gpu.so", name), user_of_hip("start"));
  box.write(fmt::format("{0}/{0}/__init__.py", name),
            "import ctypes\ngpu = ctypes.CDLL(__path__[0] + '/native/gpu.so')\n");
  box.write(fmt::format("{0}/{0}/odd, \"name\" é.txt", name), "");
  return pack_wheel(box, name, more_metadata);
}

constexpr const char* pip_install = "python3 -m pip install -q --no-index --no-deps --no-compile ";

}  // namespace

TEST_CASE("two bundled wheels share one HIP runtime in a process") {
  const Sandbox box;
  tiny_rocm(box);
  tiny_rocm(box, "other", 5);
  for (const char* name : {"one", "two"})
    REQUIRE_EXIT(
        box.report("bundle " + wheel_using_hip(box, name) + " --with release --targets gfx90a -o dist"), 0);
  // The test's libraries call dlopen, which moved into libc with glibc 2.34.
  CHECK(box.sh("ls -A dist") ==
        "one-1.0-py3-none-manylinux_2_34_x86_64.whl\ntwo-1.0-py3-none-manylinux_2_34_x86_64.whl");
  // This checks every hash in RECORD.
  box.sh("python3 -m wheel unpack dist/one-* -d unpacked; rocroot audit --strict dist/one-*");
  CHECK_HAS(box.read("unpacked/one-1.0/one-1.0.dist-info/WHEEL"), "Tag: py3-none-manylinux_2_34_x86_64\n");
  box.sh("ls unpacked/one-1.0/one-1.0.dist-info/sboms/*.cdx.json");

  box.sh(std::string(pip_install) + "--target site dist/*; rm -r release");
  box.write("both.py", R"(import one, two
runtimes = {line.split()[-1].split('/site/')[1] for line in open('/proc/self/maps') if 'amdhip' in line}
print(one.gpu.start(), two.gpu.start(), *runtimes))");
  CHECK(box.sh("LD_LIBRARY_PATH=other/lib PYTHONPATH=site python3 -P both.py") ==
        "0 0 one.libs/lib/libamdhip64.so.6");
}

TEST_CASE("a wheel is the same bytes each time and replaces only its own earlier self") {
  const Sandbox box;
  tiny_rocm(box);
  const std::string bundle =
      "rocroot bundle " + wheel_using_hip(box, "one") + " --with release --targets gfx90a";
  box.sh(
      fmt::format("{0} -o a -j1; umask 077; touch release/lib/*; {0} -o b; {0} -o a; cmp a/* b/*", bundle));
  box.sh("for wheel in b/*; do echo mine >$wheel; done");
  CHECK_HAS(box.run(bundle + " -o b").err, "is there already");
  CHECK(box.sh("cat b/*") == "mine");
  CHECK_HAS(box.run("rocroot bundle a/*.whl --targets gfx90a -o a").err, "would replace");
}

TEST_CASE("without a release a wheel is only slimmed") {
  const Sandbox box;
  tiny_rocm(box);
  library_with_bundles(box, "one/one/fat.so", {offload_bundle(box, {"gfx90a", "gfx1030"})},
                       user_of_hip("start", "$ORIGIN/../_rocm_sdk_core/lib"));
  box.library("one/one.libs/lib/libown.so");
  const std::string wheel = wheel_using_hip(box, "one");
  REQUIRE_EXIT(box.report("bundle " + wheel + " --targets gfx90a -o dist"), 0);
  box.sh("python3 -m wheel unpack " + wheel + " -d before; python3 -m wheel unpack dist/" + wheel +
         " -d after");
  CHECK(box.run("diff -rq -x '*.dist-info' before after").out ==
        "Files before/one-1.0/one/fat.so and after/one-1.0/one/fat.so differ\n");
  CHECK(box.report("audit dist/" + wheel + " --targets gfx1030").status == 1);
}

TEST_CASE("a wheel that depends on AMD's wheels points at them") {
  const Sandbox box;
  tiny_rocm(box);
  box.library("one/one/random.so", {.needs = {"release/lib/libhiprand.so.1"}});
  REQUIRE_EXIT(box.report("bundle " +
                          wheel_using_hip(
                              box, "one",
                              "Requires-Dist: rocm==7.10\nRequires-Dist: rocm[libraries]; extra == 'all'\n") +
                          " --with release --targets gfx90a -o dist"),
               0);
  box.sh(std::string(pip_install) + "--target site dist/*; cp -a release site/_rocm_sdk_core");
  CHECK(box.sh("ls site/one.libs/lib") == "libhiprand.so.1");
  CHECK(box.sh("PYTHONPATH=site python3 -P -c 'import one; print(one.gpu.start())'") == "0");
  box.sh("rocroot audit dist/*; rocroot audit --strict site");
}

TEST_CASE("binaries under a wheel's data folder find their libraries where pip puts them") {
  const Sandbox box;
  tiny_rocm(box);
  box.program("one/one-1.0.data/scripts/tool", user_of_hip("main"));
  box.library("one/one-1.0.data/platlib/extra/more.so", user_of_hip("more"));
  REQUIRE_EXIT(
      box.report("bundle " + wheel_using_hip(box, "one") + " --with release --targets gfx90a -o dist"), 0);
  box.sh(std::string(pip_install) + "--target site dist/*; rm -r release");
  CHECK(box.loads("site/extra/more.so"));
  CHECK(box.run("PYTHONPATH=$HOME/site site/bin/tool").status == 0);
}

TEST_CASE("a wheel with a wrong RECORD is refused") {
  const Sandbox box;
  tiny_rocm(box);
  const std::string wheel = wheel_using_hip(box, "one");
  const auto [edit, complaint] = GENERATE(table<std::string, std::string>({
      {"echo >>one/__init__.py", "one/__init__.py is not the file that RECORD lists"},
      {"sed -i s/ctypes/sepytc/ one/__init__.py", "one/__init__.py is not the file that RECORD lists"},
      {"touch one/new.py", "one/new.py is not in RECORD"},
      {"rm one/__init__.py", "one/__init__.py is in RECORD, and not in the wheel"},
      {"rm */RECORD", "it has no one-1.0.dist-info/RECORD"},
  }));
  box.sh(fmt::format("python3 -m zipfile -e {0} edited; cd edited; {1}; python3 -m zipfile -c ../{0} *",
                     wheel, edit));
  const Run run = box.run("rocroot bundle " + wheel + " --targets gfx90a -o dist");
  CHECK(run.status == 2);
  CHECK_HAS(run.err, complaint);
}

TEST_CASE("a wheel whose RECORD gives no hashes gets them") {
  const Sandbox box;
  tiny_rocm(box);
  box.sh(fmt::format(R"(python3 -m zipfile -e {0} edited; cd edited; sed -i 's/sha256=[^,]*//' */RECORD
      python3 -m zipfile -c ../{0} *; cd ..
      rocroot bundle {0} --targets gfx90a -o dist; python3 -m wheel unpack dist/*)",
                     wheel_using_hip(box, "one")));
  CHECK_HAS(box.read("one-1.0/one-1.0.dist-info/RECORD"), "one/__init__.py,sha256=");
}

TEST_CASE("a wheel's platform promises no older system than its files need") {
  const Strings two{"manylinux2014_x86_64", "manylinux_2_28_x86_64"};
  CHECK(platforms_for(two, {{"GLIBC", "2.14"}}) == two);
  CHECK(platforms_for(two, {{"GLIBC", "2.27"}}) == Strings{"manylinux_2_28_x86_64"});
  CHECK(platforms_for(two, {{"GLIBC", "2.17"}, {"GLIBCXX", "3.4.29"}}) == Strings{"manylinux_2_34_x86_64"});
  CHECK(platforms_for({"linux_x86_64"}, {{"GLIBC", "2.43"}}) == Strings{"manylinux_2_43_x86_64"});
  CHECK(platforms_for({"any"}, {}) == Strings{"any"});
  CHECK_THROWS(platforms_for({"musllinux_1_2_x86_64"}, {{"GLIBC", "2.28"}}));
}

}  // namespace rocroot
