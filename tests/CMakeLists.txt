if(ROCROOT_FUZZERS)
  foreach(name archive bundle elf kernels kpack manifest recipe slim text)
    add_executable(fuzz-${name} fuzz/main.cpp fuzz/targets.cpp)
    target_compile_definitions(fuzz-${name} PRIVATE FUZZ_TARGET="${name}")
    target_include_directories(fuzz-${name} PRIVATE .)
    target_link_libraries(fuzz-${name} PRIVATE rocroot_commands -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(Catch2 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(Catch)

set(sample ${PROJECT_BINARY_DIR}/sample)
file(GLOB_RECURSE sample_inputs ${PROJECT_SOURCE_DIR}/recipes/sample/*)
add_custom_command(
  OUTPUT ${sample}/recipe.yaml
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/make-sample ${sample}
  DEPENDS ${PROJECT_SOURCE_DIR}/scripts/make-sample ${sample_inputs}
  VERBATIM)
add_custom_target(sample DEPENDS ${sample}/recipe.yaml)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz/main.cpp$")
add_executable(rocroot-tests ${sources})
add_dependencies(rocroot-tests rocroot sample)
# The tests spend their time in other programs, so optimizing them would only slow the build.
target_compile_options(rocroot-tests PRIVATE -O0)
target_include_directories(rocroot-tests PRIVATE .)
target_compile_definitions(rocroot-tests PRIVATE ROCROOT_PROGRAM="$<TARGET_FILE:rocroot>" ROCROOT_SAMPLE="${sample}"
  ROCROOT_SOURCE="${PROJECT_SOURCE_DIR}" ROCROOT_BUILD="${PROJECT_BINARY_DIR}" ROCROOT_FOLDER_USES="${ROCROOT_FOLDER_USES}"
  ROCROOT_SANITIZE="${ROCROOT_SANITIZE}")
target_link_libraries(rocroot-tests PRIVATE rocroot_commands Catch2::Catch2WithMain PkgConfig::httplib
                                            nlohmann_json::nlohmann_json)
catch_discover_tests(rocroot-tests PROPERTIES TIMEOUT 600)
