description: CMake's enable_language(HIP) and find_package(hip)
read-from:
  - CMake 3.25.1, Modules/CMakeDetermineHIPCompiler.cmake and CMakeHIPInformation.cmake
  - HIP 5.2.3, hip-config.cmake and hip-lang-config.cmake
require:
  libraries: [libamdhip64.so]
  files:
    - include/hip/hip_runtime.h
    - lib/cmake/hip/hip-config.cmake
    - lib/cmake/hip-lang/hip-lang-config.cmake
    # Those two ask for these.
    - lib/cmake/amd_comgr/amd_comgr-config.cmake
    - any-of: [lib/cmake/AMDDeviceLibs/AMDDeviceLibsConfig.cmake, lib/llvm/lib/cmake/AMDDeviceLibs/AMDDeviceLibsConfig.cmake]
    - any-of: [lib/llvm/bin/clang++, llvm/bin/clang++, bin/clang++]
    - any-of: [lib/llvm/bin/lld, llvm/bin/lld, bin/lld]
    - any-of: [lib/llvm/amdgcn/bitcode/ocml.bc, amdgcn/bitcode/ocml.bc, lib/amdgcn/bitcode/ocml.bc]
  smoke:
    - any-of: [lib/llvm/bin/clang++, llvm/bin/clang++, bin/clang++]
