# In these places, and only these, a target in a path means that the file is for that target alone.
# Headers, bitcode and profiler settings are named after targets too, and every target needs them.
per-target:
  - "**/*.kpack"
  - lib/rocblas/**
  - lib/hipblaslt/**
  - lib/hipsparselt/**
  - lib/libMIOpenCK*
  - lib/rdc/hsaco/**
  - share/miopen/db/**
  - share/hsa-amd-aqlprofile/*.hsaco
  - share/roctracer/*.hsaco

# Data that a library finds from its own folder. Files with no target in their name are shared.
data:
  librocblas.so: {title: Tensile data, folders: [rocblas/library, "rocblas/*/library"]}
  libhipblaslt.so: {title: Tensile data, folders: [hipblaslt/library]}
  libhipsparselt.so: {title: Tensile data, folders: [hipsparselt/library]}
  libMIOpen.so: {title: tuning databases, folders: [../share/miopen/db], optional: true}

# Targets that TheRock does not build a library for. From cmake/therock_amdgpu_targets.cmake at 89553ce.
declared-gaps:
  libhipblaslt.so: [gfx900, gfx906, gfx90c, "gfx101?", "gfx103?"]
  libhipsparselt.so: [gfx900, gfx906, gfx908, gfx90a, gfx90c, "gfx10??", "gfx11??", "gfx120?"]
  libhiptensor.so: [gfx900, gfx906, gfx90c, "gfx101?", "gfx103?"]
  librccl.so: [gfx1103, gfx1150, gfx1152, gfx1153]
