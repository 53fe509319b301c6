# What ReactantBuilder's build_tarballs.jl does to ROCm: an SDK to build with, and a runtime to ship.
# Normalization does its renaming of the suffixed HIP libraries. Parsed, but never run on AMD's tarball.
rocroot: 1
name: reactant
vars: {version: 10.0.0}
source:
  url: https://stable.repo.amd.com/rocm/core/tarball/therock-dist-linux-multiarch-${{ version }}.tar.gz
  sha256: 1c5e807875d26a2470ecc7323daa5b5b9009208a55c3290ac255a909cde15fc6
  other-targets: drop
targets: [gfx942, gfx1030, gfx1100, gfx1200, gfx1201]
steps:
  - link: {path: amdgcn, to: lib/llvm/amdgcn}
require:
  profiles: [xla]
  builtins: [__builtin_amdgcn_global_load_b128]
outputs:
  sdk:
    steps:
      - shim-clang: [22]
      # Device code calls into these two headers of the standard library, which are host-only as shipped.
      - write:
          path: ${{ clang.resource_dir }}/include/cuda_wrappers/type_traits
          text: |
            #pragma once
            #pragma clang force_cuda_host_device begin
            #include_next <type_traits>
            #pragma clang force_cuda_host_device end
      - write:
          path: ${{ clang.resource_dir }}/include/cuda_wrappers/bits/move.h
          text: |
            #pragma once
            #pragma clang force_cuda_host_device begin
            #include_next <bits/move.h>
            #pragma clang force_cuda_host_device end
      - wrap:
          path: bin/hipcc
          prepend:
            - -fuse-cuid=random
            - -isystem${{ root }}/${{ clang.resource_dir }}/include/cuda_wrappers
            - -isystem${{ root }}/${{ clang.resource_dir }}/include
            - -L${{ root }}/lib
          append: ["--rocm-path=${{ root }}", -B, "${{ root }}/lib/llvm/bin"]
          env:
            ROCM_PATH: ${{ root }}
            HIP_CLANG_PATH: ${{ root }}/lib/llvm/bin
            DEVICE_LIB_PATH: ${{ root }}/amdgcn/bitcode
      # BinaryBuilder's compiler wrappers set a library path of their own, which these two must not inherit.
      - wrap: {path: lib/llvm/bin/llvm-link, env: {LD_LIBRARY_PATH: "${{ root }}/lib/llvm/lib"}}
      - wrap: {path: lib/llvm/bin/opt, env: {LD_LIBRARY_PATH: "${{ root }}/lib/llvm/lib"}}
    require:
      smoke: [bin/hipcc]
    archive: tar.gz
  runtime:
    # The libraries that XLA links or opens. All else that the script lists by hand follows from them.
    closure:
      - libamd_smi.so
      - libamdhip64.so
      - libhipblas.so
      - libhipblaslt.so
      - libhipfft.so
      - libhiprand.so
      - libhiprtc.so
      - libhipsolver.so
      - libhipsparse.so
      - libMIOpen.so
      - librccl.so
      - librocblas.so
      - librocprofiler-sdk.so
      - librocprofiler-sdk-roctx.so
      - librocsolver.so
      - librocsparse.so
    include: ["lib/llvm/amdgcn/bitcode/**"]
    steps:
      # BinaryBuilder wants libraries to be executable.
      - chmod: {path: "lib/**/*.so*", mode: 755}
    require: {runs: [libraries]}
    archive: tar.gz
