# In these places, and only these, a target in a path means that the file is for that target alone.
# Headers, bitcode and profiler settings are named after targets too, and every target needs them.
per-target:
  - "**/*.kpack"
  - "**/rocblas/**/library/**"
  - "**/hipblaslt/**/library/**"
  - "**/hipsparselt/**/library/**"
  - "**/libMIOpenCK*"
  - lib/libdevice_*_operations_gfx*.a
  - lib/cmake/composable_kernel/*_gfx*.cmake
  - "**/hipdnn_plugins/engines/arch_content/**"
  - "**/rocfft/**/rocfft_kernel_cache_gfx*.db"
  - "**/rdc/hsaco/**"
  - "**/share/miopen/db/**"
  - "**/share/rocjitsu/translations/**"
  - share/hsa-amd-aqlprofile/*.hsaco
  - share/roctracer/*.hsaco
# MIOpen falls back on these for any GPU that has no model of its own.
for-every-target: [gfx908.tn.model, gfx908_metadata.tn.model]

# A tarball for one family of GPUs lists all the release's GPUs in its dist_info.json. These files show which
# it is built for.
family-files: [.kpack/*.kpack, lib/rocblas/**, lib/hipblaslt/**]

# Libraries that work without device code of their own, and the GPUs that they have some for.
optional-code:
  libMIOpen.so: [gfx942, gfx950, gfx1250]

# Data that a library finds from its own folder: it takes the first of the folders that is there. A `*` stands for
# the version that the library's own strings name. Files with no target in their name are shared.
data:
  librocblas.so:
    title: Tensile data
    tensile: true
    folders: ["rocblas/*/library", ../../Tensile/library, library, ../rocblas/library, rocblas/library]
  libhipblaslt.so: {title: Tensile data, tensile: true, folders: [hipblaslt/library, ../Tensile/library, library]}
  libhipsparselt.so: {title: Tensile data, tensile: true, folders: [hipsparselt/library]}
  libMIOpen.so: {title: tuning databases, folders: [../share/miopen/db], optional: true}

# Targets that TheRock does not build a library for. From cmake/therock_amdgpu_targets.cmake at 89553ce.
declared-gaps:
  libhipblaslt.so: [gfx900, gfx906, gfx90c, "gfx101?", "gfx103?"]
  libhipsparselt.so: [gfx900, gfx906, gfx908, gfx90a, gfx90c, "gfx10??", "gfx11??", "gfx120?"]
  libhiptensor.so: [gfx900, gfx906, gfx90c, "gfx101?", "gfx103?"]
  librccl.so: [gfx1103, gfx1150, gfx1152, gfx1153]

# The types that a recipe's `gemm` may name, with Tensile's letters for each.
gemm-types:
  f8: [F8, B8]
  f16: [H]
  bf16: [B]
  f32: [S]
  f64: [D]
  c32: [C]
  c64: [Z]
  i8: [I8, 4xi8]
