# How a closure finds the licence files of what it ships.
names: ["licen[sc]e*", "copying*", "copyright*", "notice*"]

# A licence belongs to the libraries named like a folder on its path: share/doc/rocblas to librocblas.
# These are the folders of libraries that are named otherwise.
components:
  libamdhip64.so: [hip, clr, hip-runtime-amd]
  libhiprtc.so: [hip, clr]
  libhiprtc-builtins.so: [hip, clr]
  libhsa-runtime64.so: [rocr, rocr-runtime]
  libhsa-amd-aqlprofile64.so: [aqlprofile]
  libroctx64.so: [roctracer]
  librocm_smi64.so: [rocm-smi-lib]
  libamd_smi.so: [amd-smi-lib]
  libMIOpen.so: [miopen-hip]
  libLLVM.so: [rocm-llvm]
  libclang-cpp.so: [llvm, rocm-llvm]
# What a library's name has beyond its component's.
affixes: [rocm_sysdeps_, lib, "64", .so]
