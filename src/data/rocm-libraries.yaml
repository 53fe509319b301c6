# ROCm's own libraries, as wildcards of their names without a version. They are grouped by the wheel of AMD's
# rocm-sdk that holds them (TheRock's build_python_packages.py).
wheels:
  core: [libamdhip64.so, "libhiprtc*.so", "libamd_comgr*.so", "libhsa-*.so", "libhsa_hotswap*.so", libhsakmt.so, libamd_smi.so,
         librocm_smi64.so, "librocm-*.so", "librocm_kpack.so", "librocm_sysdeps_*.so", "librocprof*.so", libroctracer64.so, libroctx64.so,
         libamdocl64.so, librocdxg.so, "librdc*.so", liboam.so]
  libraries: ["libhipblas*.so", librocblas.so, "libhipfft*.so", librocfft.so, libhiprand.so, librocrand.so, "libhipsolver*.so",
              librocsolver.so, "libhipsparse*.so", librocsparse.so, "libMIOpen*.so", librccl.so, "libhipdnn*.so", libhiptensor.so,
              librocroller.so, liborigami.so, "librocalution*.so", librocdecode.so, librocjpeg.so, "libmigraphx*.so"]

# The folders in site-packages in which each wheel has libraries. The libraries come in one wheel for all GPUs, or
# in one for each family, whose name then stands for FAMILY.
wheel-folders:
  core: [_rocm_sdk_core/lib, _rocm_sdk_core/lib/rocm_sysdeps/lib, _rocm_sdk_core/lib/host-math/lib]
  libraries: [_rocm_sdk_libraries/lib, _rocm_sdk_libraries_FAMILY/lib]

# A library under any other name is one of these if it defines all the functions beside it. Only those that need
# other files at run time have to be recognized.
known-by:
  libamdhip64.so: [hipInit, hipExtLaunchKernel, __hipRegisterFatBinary]
  libhiprtc.so: [hiprtcCompileProgram, hiprtcGetBitcode]
  libamd_comgr.so: [amd_comgr_do_action, amd_comgr_get_version]
  libhsa-runtime64.so: [hsa_init, hsa_amd_memory_pool_allocate]
  librocblas.so: [rocblas_create_handle, rocblas_initialize]
  libhipblas.so: [hipblasCreate, hipblasSgemm]
  libhipblaslt.so: [hipblasLtCreate, hipblasLtMatmul]
  libhipsparselt.so: [hipsparseLtInit, hipsparseLtMatmul]
  librocfft.so: [rocfft_setup, rocfft_execute]
  libMIOpen.so: [miopenCreate, miopenConvolutionForward]
  librccl.so: [ncclCommInitRank, mscclLoadAlgo]

# How the names of their functions start.
symbols: ["hip[A-Z]*", "__hip[A-Z]*", "hipblas*", "hipfft*", "hiprand*", "hiprtc*", "hipsolver*", "hipsparse*", "rocblas_*", "rocfft_*",
          "rocrand_*", "rocsolver_*", "rocsparse_*", "roctx*", "hsa_*", "amd_comgr_*", "amdsmi_*", "rsmi_*", "miopen[A-Z]*"]

# The release that each SONAME of the HIP runtime belongs to. ROCm 10 still has HIP 7.
releases:
  libamdhip64.so.4: ROCm 4
  libamdhip64.so.5: ROCm 5
  libamdhip64.so.6: ROCm 6
  libamdhip64.so.7: ROCm 7 or later
