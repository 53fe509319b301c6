cmake_minimum_required(VERSION 3.25)
project(rocroot VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "Turns a ROCm release into a reproducible, relocatable, audited sysroot")

option(ROCROOT_TESTS "Build the tests" ON)
option(ROCROOT_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
set(ROCROOT_SANITIZE "" CACHE STRING "The value of -fsanitize=")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# Sources that are compiled together share the work on their headers, so they build and lint several times faster.
# It means that no two files of a library may give one name to different things, even in unnamed namespaces.
option(CMAKE_UNITY_BUILD "Compile many sources as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 40)

# Designated initializers leave fields out on purpose. GCC 12's -Wrestrict misfires on std::string.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# libstdc++ 12's stable_sort calls a function that it has itself deprecated, and only clang says so.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(ROCROOT_SANITIZE)
  add_compile_options(-fsanitize=${ROCROOT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ROCROOT_SANITIZE})
endif()
if(ROCROOT_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(src)
include(cmake/Install.cmake)
if(ROCROOT_TESTS OR ROCROOT_FUZZERS)
  enable_testing()
  add_subdirectory(tests)
endif()
