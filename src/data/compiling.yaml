# What rocroot knows of compilers' command lines and of ROCm's headers. All entries are shell wildcards.

# Programs that stand before the compiler in a command.
launchers: [ccache, sccache, distcc, icecc, buildcache, env, nice, time]
rocm-compilers: [hipcc, "hipcc.*", "amdclang*"]
cuda-compilers: [nvcc, "nvc++"]

# Flags whose value is the next argument, if it is not joined to them.
takes-value: [-D, -U, -I, -L, -l, -B, -o, -x, -MF, -MT, -MQ, -MJ, -include, -include-pch, -imacros, -isystem, -iquote, -idirafter,
              -isysroot, -iprefix, -iwithprefix, -iwithprefixbefore, -cxx-isystem, -ivfsoverlay, -mllvm, -target, -arch, -z,
              -resource-dir, --sysroot, --param, --config, --serialize-diagnostics, -dumpbase, -dumpbase-ext, -dumpdir,
              -Xclang, -Xlinker, -Xassembler, -Xpreprocessor, "-Xarch_*", "-Xoffload-linker*", "-Xopenmp-target*"]
# Flags whose value is a path that may lie in ROCm.
takes-path: [-isystem, -iquote, -idirafter, -cxx-isystem, -include, -imacros, -I]
names-gpus: ["--offload-arch=*", "--amdgpu-target=*", "--cuda-gpu-arch=*"]
names-rocm: ["--rocm-path=*", "--hip-path=*"]
device-only: [--cuda-device-only, --offload-device-only, --genco]
host-only: [--cuda-host-only, --offload-host-only]

# Flags that are left out. A value in an argument of its own is matched after a space.
dropped:
  # What to make, and where. The check writes nothing into the project.
  - [-c, -S, -E, -emit-llvm, -fsyntax-only, "-o*", "--output=*", "-M*", "-Wp,-M*", -v, -H, -pipe]
  - ["-save-temps*", "--save-temps*", "-save-stats*", "-ftime-trace*", "-fsave-optimization-record*", "-foptimization-record-*"]
  - ["--serialize-diagnostics*", "-fdump-*", "-dump*", "-fopt-info*", "-fcallgraph-info*", -fstack-usage, --coverage]
  - [-ftest-coverage, "-fcrash-diagnostics*", "-fmodules-cache-path=*", "-fmodule-output*", "-fdeps-*", "-fproc-stat-report*"]
  # Debug information, and what differs from file to file without changing a verdict.
  - [-g, "-g[0-3]", "-ggdb*", "-gdwarf*", "-gline*", "-gsplit-dwarf*", "-gz*", "-frandom-seed=*", "-cuid=*", "-fuse-cuid=*"]
  # How messages are printed.
  - ["-fdiagnostics-*", "-f*color-diagnostics", "-fmessage-length=*", "-ferror-limit=*", "-fmax-errors=*", -Wfatal-errors]
  - [-fno-show-source-location, "-Rpass*"]
  # A precompiled header is of the old compiler and the old ROCm.
  - ["-include-pch *", -Winvalid-pch, "-fpch-*"]
  # Linking.
  - ["-l*", "-L*", "-Wl,*", "-Xlinker *", "-Xoffload-linker*", --hip-link]
# Also left out when the release's clang is run: the old ROCm's parts, and what only hipcc or a GCC wrapper takes.
dropped-for-clang: ["--rocm-device-lib-path=*", "--hip-device-lib-path=*", "--hip-version=*", "-resource-dir*",
                    "--no-offload-arch=*", "--hipcc*", "-use-s*lib", -fno-canonical-system-headers]
# These cc1 flags are left out with their value, which follows in another -Xclang.
dropped-cc1: [-include-pch, -dependency-file, -header-include-file, -MT]

# A folder that holds one of these is a ROCm installation.
installation-marks: [include/hip/hip_version.h, .info/version, share/hip/version]
# So is a folder at such a path,
installation-paths: [/opt/rocm, "/opt/rocm-[0-9]*"]
# or one with such a name that does not exist on this machine.
installation-names: [rocm, "rocm-[0-9]*", "core-[0-9]*", rocm_dist, "_rocm_sdk_*", "therock*"]
# A prefix that holds one of these has other software besides ROCm.
shared-prefix-marks: [conda-meta, include/stdio.h, include/zlib.h]
# Compilers search these without being told to.
host-include-folders: [/usr/include, /usr/local/include, /usr/include/x86_64-linux-gnu]

# In such a shared include folder, the files and folders with these names are ROCm's.
rocm-headers: [hip, hsa, "hsakmt*", "amd_comgr*", "amd_smi*", "amd-dbgapi*", "amdsmi*", "hipblas*", hipcub, "hipdnn*", "hipfft*",
               hipfort, "hiprand*", "hipsolver*", "hipsparse*", "hiptensor*", miopen, migraphx, oam, "rccl*", "rocalution*",
               "rocblas*", rocdecode, "rocfft*", rocjpeg, "rocm-core*", "rocm_*", rocprim, "rocprofiler*", "rocrand*",
               "rocsolver*", "rocsparse*", "roctracer*", "roctx*", rocwmma, ck, ck_tile]

# What a HIP program is linked to, in a tree, and the libraries that must not come from the host when it is.
hip-runtime: lib/libamdhip64.so
rocm-libraries: ["libamdhip64.*", "libamd_comgr*", "libhsa*", "libhiprtc*", "librocprofiler-register*"]
