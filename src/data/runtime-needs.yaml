# What a library opens while it runs, which its NEEDED entries do not show. A name is a library that it
# looks for as dlopen does; a path is a glob from the tree's root. Each item has one of these keys:
#   needs     the library fails without it
#   uses      a closure takes it along if the release has it
#   optional  it is large and serves only some calls. A closure takes it if a `used-by` binary imports one of
#             the `calls`, and otherwise leaves it out
# `without` says what stops working if an output lacks it. `only-for` lists the GPUs that it serves.
libamdhip64.so:
  - needs: "libamd_comgr.so.*"
libhiprtc.so:
  - needs: "libamd_comgr.so.*"
  - needs: "libhiprtc-builtins.so.*"
libamd_comgr_loader.so:
  - needs: "libamd_comgr.so.*"
libhsa-runtime64.so:
  - {uses: libhsa-amd-aqlprofile64.so, without: profilers cannot read hardware counters}
  - {uses: librocdxg.so, without: no GPU is found under WSL}
  - uses: libhsa_hotswap_rocjitsu.so
    only-for: [gfx1250]
    without: the runtime does not start on the first revision of gfx1250
libamd_smi.so:
  - uses: "libdrm_amdgpu.so.*"
  - uses: "librocm_sysdeps_drm_amdgpu.so.*"
libhipblas.so:
  - optional: "librocsolver.so.*"
    without: getrf, getrs, getri, geqrf and gels return HIPBLAS_STATUS_NOT_SUPPORTED
    calls: ["hipblas?getr[fsi]*", "hipblas?geqrf*", "hipblas?gels*"]
librocsolver.so:
  - optional: "librocsparse.so.*"
    without: the sparse refactorization functions (csrrf) fail
    calls: ["rocsolver_?csrrf_*", "rocsolver_*_rfinfo*", "hipsolverRf*"]
libhipsolver.so:
  - optional: "librocsparse.so.*"
    without: the hipsolverSp functions fail
    calls: ["hipsolverSp[A-Z]*"]
libhipdnn_backend.so:
  - {uses: "lib/hipdnn_plugins/**", without: hipDNN has no engines}
libMIOpen.so:
  - {uses: "libMIOpenCK*.so", without: the Composable Kernel solvers are not offered}
  # Until early 2026, the kernels that it compiles on first use include these.
  - {uses: "include/rocrand/**", without: "kernels that include rocRAND's headers, such as dropout's, do not compile"}
  - uses: "include/hip/**"
librocfft.so:
  - {uses: "lib/rocfft/**", without: kernels are compiled one at a time on first use}
librccl.so:
  - {uses: "share/rocjitsu/translations/**", only-for: [gfx1250], without: its code is translated at start-up on the first revision of gfx1250}
  - {uses: "share/rccl/**", without: RCCL's tuned algorithms are not used}
  - {uses: libhsa-runtime64.so, without: RCCL cannot ask the runtime about DMA-BUF support}
  - {uses: libamd_smi.so, without: RCCL cannot ask AMD SMI about the GPUs}
librocprofiler-sdk.so:
  - {uses: "share/rocprofiler-sdk/*.yaml", without: no hardware counter is defined}
  - uses: "share/rocprofiler-sdk/*.xml"
libdrm_amdgpu.so:
  - uses: "**/libdrm/amdgpu.ids"
librocm_sysdeps_drm_amdgpu.so:
  - uses: "**/libdrm/amdgpu.ids"
