// A bump of a recipe that has a project, held to what CMake and the linker make of the new release.
#include "diff/releases.h"

namespace rocroot {
namespace {

struct ProjectOnTwoReleases : Releases {
  ProjectOnTwoReleases() {
    for (const std::string release : {"old", "new"}) {
      wrap_clang(*this, release);
      write(release + "/include/hip/hip_version.h", "");
      write(release + "/.info/version", "6.4.0");
      write(release + "/include/hip/hip_runtime.h",
            "enum { hipDevice = 1, hipUnused = 5 };\nextern \"C\" { int hipInit(); int hiprtcVersion(); }");
      write(release + "/lib/cmake/hip/hip-config.cmake",
            R"(get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
        include_directories(SYSTEM ${root}/include)
        link_directories(${root}/lib))");
      library(release + "/lib/libamdhip64.so", {.source = "void hipInit() {} void hiprtcVersion() {}"});
      library(release + "/lib/libhiprtc.so", {.source = "void hiprtcVersion() {}"});
    }
  }

  void write_project(const std::string& libraries, const std::string& call) const {
    write("app/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.21)\nproject(app CXX)\nfind_package(hip REQUIRED)\n"
          "add_executable(app main.cpp)\ntarget_link_libraries(app " +
              libraries + ")");
    write("app/unused/CMakeLists.txt", "find_package(hip 1.0 EXACT REQUIRED)");
    write("app/gpu.h",
          "#include <hip/hip_runtime.h>\ninline int start() {\n" + call + "\nreturn hipInit(); }");
    write("app/main.cpp", "#include \"gpu.h\"\nint main() { return start(); }");
  }

  // The compiler is not tried out first, which would take most of the test's time.
  bool builds_with(const std::string& release, const std::string& generator = "Ninja") const {
    return run(fmt::format("cmake -S app -B build-{0} -G '{1}' -DCMAKE_CXX_COMPILER_FORCED=ON "
                           "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
                           "-Dhip_DIR=$PWD/{0}/lib/cmake/hip -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF "
                           "-DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF -DCMAKE_MAKE_PROGRAM=$(command -v "
                           "{2}) -DCMAKE_CXX_COMPILER=/usr/bin/g++ "
                           "&& cmake --build build-{0}",
                           release, generator, generator == "Ninja" ? "ninja" : "make"))
               .status == 0;
  }

  Run bump(const std::string& options = "") const {
    sh("rm -f r.yaml; rocroot init old -o r.yaml; echo 'require: {projects: [build-old]}' >>r.yaml");
    return run("rocroot bump r.yaml --url new " + options);
  }
};

}  // namespace

TEST_CASE("a bump fails exactly when the project no longer configures or links") {
  struct Story {
    const char* generator;
    const char* libraries;
    const char* call;
    const char* removed;  // from the new release, whose libamdhip64 also lacks hiprtcVersion
    const char* error;
  };
  const Story story = GENERATE(values<Story>({
      {"Ninja", "amdhip64", "hiprtcVersion();", "", "hiprtcVersion is no longer in libamdhip64.so"},
      {"Unix Makefiles", "amdhip64 hiprtc", "hiprtcVersion();", "", ""},
      {"Ninja", "amdhip64", "#if 0\nhiprtcVersion();\n#endif", "", ""},
      {"Unix Makefiles", "amdhip64 hiprtc", "", "new/lib/libhiprtc.so", "links to libhiprtc.so"},
      {"Ninja", "amdhip64", "", "new/lib/cmake", "change app/CMakeLists.txt:3"},
  }));
  INFO(story.libraries << " " << story.call << " " << story.removed);
  const ProjectOnTwoReleases box;
  box.library("new/lib/libamdhip64.so", {.source = "void hipInit() {}"});
  box.sh(std::string("rm -rf ") + story.removed);
  box.write_project(story.libraries, story.call);
  REQUIRE(box.builds_with("old", story.generator));
  const Run run = box.bump();
  REQUIRE_EXIT(run, (box.builds_with("new", story.generator) ? 0 : 1));
  CHECK(run.status == (*story.error ? 1 : 0));
  CHECK_HAS(run.out, story.error);
}

TEST_CASE("a project's report leads with the silent changes that it uses and counts the rest") {
  const ProjectOnTwoReleases box;
  box.write("new/include/hip/hip_runtime.h",
            "enum { hipDevice = 2, hipUnused = 6 };\nextern \"C\" int hipInit();");
  box.write_project("amdhip64", "(void)hipDevice;\n#ifdef OLD_HIP\nhiprtcVersion();\n#endif");
  REQUIRE(box.builds_with("old"));
  const Run run = box.bump();
  REQUIRE_EXIT(run, 0);
  CHECK(words(run.out, "\n").at(1) == "  - hipDevice (1 -> 2): another value, at app/gpu.h:3");
  CHECK_HAS(run.out, "2 other changes (2 breaking)");
  CHECK_LACKS(run.out, "hiprtcVersion");
  CHECK_HAS(box.bump("--verbose").out, "hipUnused");
}

TEST_CASE("a project's report gives the release's warnings one line unless they fail the bump") {
  const ProjectOnTwoReleases box;
  box.sh("ln -s nowhere new/lib/stray");
  box.write_project("amdhip64", "");
  REQUIRE(box.builds_with("old"));
  const Run run = box.bump();
  REQUIRE_EXIT(run, 0);
  CHECK_HAS(run.out, "lesser findings in libamdhip64.so, libhiprtc.so, stray");
  CHECK_LACKS(run.out, "link-dangling");
  CHECK_HAS(box.bump("--verbose").out, "warning[link-dangling]");
  CHECK_HAS(box.bump("--strict").out, "error[link-dangling]");
}

}  // namespace rocroot
