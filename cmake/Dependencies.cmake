find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(CURL 7.85 REQUIRED)
find_package(LibArchive 3.6 REQUIRED)
find_package(LibLZMA 5.4 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(CLI11 REQUIRED)
find_path(MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

# CMake accepts only an LLVM of the very version that is asked for. One before 19 cannot demangle the names that
# today's clang gives to kernels.
set(ROCROOT_LLVM_VERSION 19.1 CACHE STRING "The LLVM to link: 19.1 or a later one")
# Debian keeps each LLVM in a folder of its own, where CMake does not look.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
find_package(LLVM ${ROCROOT_LLVM_VERSION} REQUIRED CONFIG HINTS ${llvm_prefixes})
# Static components, since loading all of libLLVM would take longer than most commands.
llvm_map_components_to_libnames(llvm_libraries object)
