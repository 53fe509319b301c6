description: Reactant's BinaryBuilder recipe, which builds XLA and then ships a runtime
read-from:
  - EnzymeAD/ReactantBuilder at 84c14a1, R/Reactant/build_tarballs.jl
require:
  profiles: [xla]
  # Beyond XLA's needs, its script installs or loads each of these by name. A release that lacks one
  # fails the script, whether or not anything still needs it.
  libraries:
    - lib/libamd_comgr.so
    - lib/libamd_comgr_loader.so
    - lib/libhiprtc.so
    - lib/libhiprtc-builtins.so
    - lib/libhipsolver_fortran.so
    - lib/libhsa-amd-aqlprofile64.so
    - lib/librocfft.so
    - lib/librocm-core.so
    - lib/librocm_smi64.so
    - lib/librocprofiler-register.so
    - lib/librocroller.so
    - lib/librocsparse.so
    - lib/libroctx64.so
    - lib/host-math/lib/libcholmod.so*
    - lib/host-math/lib/librocm-openblas.so*
    - lib/llvm/lib/libLLVM.so*git
  files:
    - lib/llvm/bin/llvm-link
    - lib/llvm/bin/opt
    - lib/llvm/lib/clang/22/include/cuda_wrappers
