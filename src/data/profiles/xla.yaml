description: XLA's Bazel build, with ROCM_PATH or ROCM_DISTRO_URL
read-from:
  - openxla/xla at 015adb3, third_party/gpus/rocm/BUILD.tpl
  - google-ml-infra/rules_ml_toolchain at b117455, gpu/rocm/find_rocm_config.py and hipcc_configure.bzl
require:
  libraries:
    - lib/libamdhip64.so
    - lib/libhsa-runtime64.so
    - lib/libhsakmt.a
    - lib/libhipblas.so
    - lib/libhipblaslt.so
    - lib/libhipfft.so
    - lib/libhiprand.so
    - lib/libhipsolver.so
    - lib/libhipsparse.so
    - lib/libMIOpen.so
    - lib/librccl.so
    - lib/librocblas.so
    - lib/librocsolver.so
    - lib/librocprofiler-sdk.so
    - lib/librocprofiler-sdk-roctx.so
    - any-of: [lib/libamd_smi.so, lib/librocm_smi64.so]
  files:
    - bin/hipcc
    - bin/rocminfo
    - llvm/bin/clang-offload-bundler
    - lib/llvm/amdgcn/bitcode/ocml.bc
    # Configuring reads a version from each of these.
    - include/rocm-core/rocm_version.h
    - include/hip/hip_version.h
    - include/hipfft/hipfft-version.h
    - include/hipsolver/internal/hipsolver-version.h
    - include/hipsparse/hipsparse-version.h
    - include/miopen/version.h
    - include/rocblas/internal/rocblas-version.h
    - include/rocfft/rocfft-version.h
    - include/rocrand/rocrand_version.h
    - include/rocsolver/rocsolver-version.h
    - include/roctracer/roctracer.h
  smoke: [bin/hipcc]
  # The binaries that reach Bazel's sandbox. XLA's globs pass when they match nothing.
  stages:
    - bin/hipcc
    - bin/rocminfo
    - lib/llvm/bin/*
    - lib/llvm/lib/*.so*
    - lib/host-math/lib/*.so*
    - lib/rocm_sysdeps/lib/*.so*
    - lib/libamd_comgr.so*
    - lib/libamd_comgr_loader.so*
    - lib/libamd_smi.so*
    - lib/libamdhip64.so*
    - lib/libhipblas.so*
    - lib/libhipblaslt.so*
    - lib/libhipfft.so*
    - lib/libhiprand.so*
    - lib/libhiprtc.so*
    - lib/libhiprtc-builtins.so*
    - lib/libhipsolver.so*
    - lib/libhipsparse.so*
    - lib/libhsa-amd-aqlprofile64.so*
    - lib/libhsa-runtime64.so*
    - lib/libMIOpen.so*
    - lib/libMIOpenCKGroupedConv_*.so
    - lib/liborigami.so*
    - lib/librccl.so*
    - lib/librocblas.so*
    - lib/librocfft.so*
    - lib/librocm-core.so*
    - lib/librocm_kpack.so*
    - lib/librocm_smi64.so*
    - lib/librocprofiler-register.so*
    - lib/librocprofiler-sdk*.so*
    - lib/librocrand.so*
    - lib/librocroller.so*
    - lib/librocsolver.so*
    - lib/librocsparse.so*
    - lib/libroctracer64.so*
    - lib/libroctx64.so*
    - lib/libtensilelite-host.so*
